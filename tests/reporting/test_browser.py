"""index.html in headless Chromium."""

import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from rotinv.results import DatasetResult
from tests.reporting.synthetic import HOSTILE

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1200,1000"
)
# Where a point lies in the window, once the plot has been drawn.
LOCATE = """
const [point] = arguments;
const plots = [...Bokeh.index].filter((view) => view.model instanceof Bokeh.Plot);
if (plots.length !== 1 || !plots[0].is_idle) return null;
const [plot] = plots;
plot.el.scrollIntoView();
const { data } = plot.model.renderers.map((r) => r.data_source).find((s) => s.data.point.includes(point));
const [row, box] = [data.point.indexOf(point), plot.el.getBoundingClientRect()];
const { x_scale, y_scale } = plot.frame;
return [box.left + x_scale.compute(data.x[row]), box.top + y_scale.compute(data.y[row])];
"""
# Bokeh draws its tooltips and legends inside shadow roots.
FIND = """
const find = (root) => [...root.querySelectorAll(arguments[0]),
  ...[...root.querySelectorAll("*")].filter((e) => e.shadowRoot).flatMap((e) => find(e.shadowRoot))];
return find(document);
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in [*FLAGS.split(), f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


def wait(browser, script, argument):
    return WebDriverWait(browser, 30, 0.05).until(lambda _: browser.execute_script(script, argument))


def hover(browser, point):
    x, y = wait(browser, LOCATE, point)
    actions = ActionChains(browser, duration=0)
    actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
    actions.perform()
    return wait(browser, FIND, ".explorer-tooltip")[0]


def loneliest(result, model):
    points = result.arrays[f"umap/{model}"]
    return int(np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1].argmax())


def choose(browser, menu, text):
    Select(browser.find_element(By.ID, f"explorer-{menu}")).select_by_visible_text(text)


@pytest.mark.parametrize(("model", "title"), [("iqvae", "IQVAE"), ("pca", "PCA of pixels")])
def test_the_pointer_shows_the_image_and_name_under_it(browser, own, model, title):
    result = DatasetResult.load(own / "results" / "images")
    point = loneliest(result, model)
    browser.get((own / "index.html").as_uri())
    choose(browser, "model", title)
    tooltip = hover(browser, point)
    assert result.arrays["points/names"][point] in tooltip.get_property("textContent")

    def shows_the_image(_):
        shot = Image.open(io.BytesIO(tooltip.find_element(By.TAG_NAME, "div").screenshot_as_png))
        seen = np.asarray(shot.convert("RGB").resize((32, 32)), float).transpose(2, 0, 1)
        return np.abs(result.arrays["points/images"] - seen).mean(axis=(1, 2, 3)).argmin() == point

    assert WebDriverWait(browser, 10, 0.1).until(shows_the_image)
    legend = [entry.get_property("textContent") for entry in wait(browser, FIND, ".bk-label")]
    assert legend == HOSTILE
    assert browser.title == "Rotation-invariant embeddings: results"
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_without_images_it_shows_class_and_name_and_fetches_nothing(browser, papers):
    point = loneliest(DatasetResult.load(papers / "results" / "mnist360_ood"), "iqvae")
    browser.get((papers / "index.html").as_uri())
    choose(browser, "dataset", "mnist360_ood: MNIST_SAMPLE")
    tooltip = hover(browser, point)
    assert tooltip.get_property("innerHTML") == f"class {point % 10}\ntest/{point}.png"
    assert browser.execute_script("return [...document.images].every((image) => image.naturalWidth > 0)")
    fetched = browser.execute_script("return performance.getEntriesByType('resource').map((e) => e.name)")
    assert [address for address in fetched if not address.startswith(("file:", "blob:", "data:"))] == []
