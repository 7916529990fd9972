import numpy as np
import pytest
import torch

from rotinv.errors import RotinvError
from rotinv.extraction import angles
from rotinv.extraction.extract import extract
from rotinv.extraction.options import ExtractionOptions
from rotinv.features import Features, at_every_angle
from rotinv.settings import validate
from rotinv.training.weights import load_model, save_model
from tests.extraction.studies import DEVICE, HARDWARE, SIZE, tiny_model, write_study

IMAGES = np.random.default_rng(0).random((6, 1, SIZE, SIZE)).astype(np.float16)
LABELS = {"train": [0, 1] * 3, "validation": [0, 1], "test": [0, 1] * 2}


def turned(model, options):
    upright = angles.run(model, IMAGES, DEVICE)
    features = Features(upright.features, upright.features)
    angles.add_turned(features, "model", model, IMAGES, upright, options, DEVICE)
    return features


@pytest.mark.parametrize("interpolation", ["bilinear", "nearest"])
@pytest.mark.parametrize(("name", "stored"), [("swn_gcn", 3), ("orbit_cnn", 6), ("qvae", 3)])
def test_the_exact_period_gives_what_all_twelve_angles_give(name, stored, interpolation, monkeypatch):
    model = tiny_model(name)
    options = ExtractionOptions(interpolation=interpolation, batch_size=4, test_stats_models=("model",))
    short = turned(model, options)
    monkeypatch.setattr(type(model), "exact_period", 360)
    long = turned(model, options)
    assert (len(short.turned["running"]), len(long.turned["running"])) == (stored, 12)
    for statistics, features in long.turned.items():
        np.testing.assert_allclose(at_every_angle(short.turned[statistics]), features, atol=1e-4)
        assert np.abs(features[1] - features[0]).max() > 2e-4
    for statistics, predictions in long.predictions.items():
        np.testing.assert_array_equal(at_every_angle(short.predictions[statistics]), predictions)


@pytest.mark.parametrize("size", [28, 29, 32, 52])
def test_nearest_neighbour_breaks_its_ties_alike_a_quarter_turn_later(size):
    images = np.random.default_rng(0).random((1, 1, size, size)).astype(np.float16)
    options = ExtractionOptions(interpolation="nearest")
    for degrees in range(90, 360, 30):
        expected = torch.rot90(angles.turn(images, degrees % 90, options), degrees // 90, (2, 3))
        assert torch.equal(angles.turn(images, degrees, options), expected)


def test_each_image_is_turned_by_its_own_angle(monkeypatch):
    monkeypatch.setattr(angles, "TURN_CHUNK", 4)
    found = angles.turn(IMAGES, 90.0 * np.arange(6), ExtractionOptions())
    for row, image in enumerate(IMAGES):
        np.testing.assert_allclose(found[row], np.rot90(image, row, (1, 2)), atol=1e-3)


def test_options_limit_what_is_stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = write_study(LABELS, ["a", "b"], ["cnn"])
    options = ExtractionOptions(train_images=5, angle_images=3, delta_images=2, batch_stats_models=())
    extract(paths, ["cnn"], {"cnn": [0]}, options, HARDWARE)
    shapes = {key: array.shape for key, array in Features.load(paths.features, "cnn", 0).arrays().items()}
    assert shapes == {
        "train": (5, 13),
        "scored": (4, 13),
        "random": (3, 13),
        "random_predictions": (3,),
        "turned/running": (12, 2, 13),
        "predictions/running": (12, 3),
    }


def test_a_missing_or_broken_model_is_named_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = write_study(LABELS, ["a", "b"], ["cnn"])
    with pytest.raises(RotinvError, match=r"seed1\.safetensors is missing"):
        extract(paths, ["cnn"], {"cnn": [0, 1]}, ExtractionOptions(), HARDWARE)
    stored = load_model(paths.weights("cnn", 0))
    stored.model.std.fill_(torch.nan)
    save_model(paths.weights("cnn", 0), stored)
    with pytest.raises(RotinvError, match=r"seed0\.safetensors gives features that are not finite"):
        extract(paths, ["cnn"], {"cnn": [0]}, ExtractionOptions(by_angle=False), HARDWARE)
    assert not list(paths.features.parent.glob("features*"))


@pytest.mark.parametrize("values", [{"train_images": 0}, {"batch_sizes": [0]}, {"split": "train"}])
def test_a_bad_option_is_named(values):
    with pytest.raises(RotinvError, match=next(iter(values))):
        validate(ExtractionOptions, values)
