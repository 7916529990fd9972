"""A user's images: from a wheel to a report that a colleague pulls."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rotinv.errors import RotinvError
from rotinv.project import init
from tests.digits import digits
from tests.pipeline.study import Study

ROOT = Path(__file__).parents[2]
CLASSES = ["a & <b>", "café, $x$"]


def write_images(folder, count=60, start=0):
    for number, image in enumerate(digits(count, start).images, start):
        path = folder / CLASSES[number % 2] / f"slide {number}.PNG"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((image[0] * 255).astype(np.uint8)).save(path)
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    images = write_images(root / "my $images")
    before = contents(images)
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", root], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(root.glob("*.whl"))) as wheel:
        wheel.extractall(root / "site")
    Study(root).run(
        "python", "-m", "rotinv", "init", "study", "--images", images.name, PYTHONPATH=str(root / "site")
    )
    study = Study(root / "study")
    study.shrink({"images": ["iqvae", "pca"]})
    study.run("dvc", "repro")
    study.commit()
    assert contents(images) == before
    return study


@pytest.fixture
def study(finished, tmp_path):
    return Study(shutil.copytree(finished.folder, tmp_path / "copy"))


def test_the_report_scores_each_model(finished):
    metrics = json.loads((finished.folder / "reports/images/metrics.json").read_text())
    assert {model: "svm" in scores for model, scores in metrics["images"].items()} == {
        "iqvae": True,
        "pca": True,
    }


def test_a_new_image_makes_the_study_stale(finished):
    added = finished.folder.parent / "my $images" / CLASSES[0] / "slide 100.PNG"
    write_images(added.parents[1], count=1, start=100)
    stale = finished.stale()
    added.unlink()
    assert stale == {"download@images-images"}


@pytest.fixture(params=["folder", "s3"])
def remote(request, tmp_path, monkeypatch):
    """The `dvc remote` commands that set it up."""
    if request.param == "folder":
        yield [["add", "--default", "shared", str(tmp_path / "remote")]]
        return
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    settings = {
        "endpointurl": "http://{}:{}".format(*server.get_host_and_port()),
        "access_key_id": "test",
        "secret_access_key": "test",
        "region": "us-east-1",
    }
    client = boto3.client(
        "s3",
        "us-east-1",
        endpoint_url=settings["endpointurl"],
        aws_access_key_id="test",
        aws_secret_access_key="test",
    )
    client.create_bucket(Bucket="results")
    yield [
        ["add", "--default", "shared", "s3://results/study"],
        *(["modify", "shared", *item] for item in settings.items()),
    ]
    server.stop()


def test_a_colleague_pulls_and_has_nothing_to_run(study, remote, tmp_path):
    offline = {"AWS_EC2_METADATA_DISABLED": "true"}
    for command in remote:
        study.run("dvc", "remote", *command)
    study.commit()
    study.run("dvc", "push", **offline)
    clone = study.clone(tmp_path / "elsewhere" / "clone")
    with clone.params() as params:
        params["hardware"]["threads"] = 2
    clone.run("dvc", "pull", **offline)
    assert "Running stage" not in clone.run("dvc", "repro", OMP_NUM_THREADS="2")
    weights = "data/images/images/models/iqvae/seed0.safetensors"
    assert (clone.folder / weights).read_bytes() == (study.folder / weights).read_bytes()


def test_an_experiment_takes_a_rate_in_scientific_notation(study):
    study.run("dvc", "exp", "run", "--name", "slow", "-S", "training.learning_rate=1e-5")
    stored = json.loads((study.folder / "reports/images/results/images/results.json").read_text())
    assert stored["models"]["iqvae"]["recipe"]["learning_rate"] == 1e-5
    table = study.run("dvc", "exp", "show", "--csv")
    assert "slow" in table and "1e-05" in table and "images.iqvae.svm" in table


def test_init_never_overwrites(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    with pytest.raises(RotinvError, match=r"in the way: .*params\.yaml"):
        init(tmp_path)
    assert contents(tmp_path) == {tmp_path / "params.yaml": b"mine"}


@pytest.mark.parametrize(
    ("study", "images", "message"),
    [
        ("images/study", "images", "only ever read"),
        ("images", "images", "only ever read"),
        ("study", "study/data/images", "the study writes to"),
        ("study", "study/data", "the study writes to"),
    ],
)
def test_init_keeps_the_study_and_the_images_apart(tmp_path, study, images, message):
    before = contents(write_images(tmp_path / images, count=2))
    with pytest.raises(RotinvError, match=message):
        init(tmp_path / study, tmp_path / images)
    assert contents(tmp_path) == before


def test_init_names_a_folder_without_images(tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(RotinvError, match="empty holds no images"):
        init(tmp_path / "study", tmp_path / "empty")
    assert not (tmp_path / "study").exists()
