"""Extraction and evaluation together, on untrained models."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from rotinv.evaluation.evaluate import evaluate
from rotinv.evaluation.options import EvaluationOptions
from rotinv.extraction.extract import extract
from rotinv.extraction.options import ExtractionOptions
from rotinv.features import Features
from rotinv.results import DatasetResult
from tests.extraction.studies import HARDWARE, SIZE, write_study

DIGITS = list("0123456789")
EXTRACTION = ExtractionOptions(metric_codes=4, interpolation_steps=2, batch_size=8, batch_sizes=(4, 8))
EVALUATION = EvaluationOptions(kmeans_restarts=2, gmm_restarts=1, trees=5, umap_models=(), clusters=2)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(paths, models, seeds=(0,), evaluation=EVALUATION, **extraction):
    extract(
        paths, models, {name: list(seeds) for name in models}, replace(EXTRACTION, **extraction), HARDWARE
    )
    evaluate(paths, evaluation, 1)
    return DatasetResult.load(paths.results)


def test_both_studies_on_digits():
    labels = {"train": list(range(10)) * 4, "validation": [0], "test": list(range(10)) * 2}
    models = ["qvae", "swn_gcn", "swn_no_bn"]
    paths = write_study(labels, DIGITS, models, seeds=(3, 5))
    weights = paths.weights("swn_gcn", 3).read_bytes()
    result = run(paths, models, seeds=(3, 5))
    assert paths.weights("swn_gcn", 3).read_bytes() == weights

    qvae, swn, plain = (result.models[name] for name in models)
    shared = {"kmeans_ari", "gmm_ari", "svm", "rf", "accuracy", "accuracy_69", "cprr_0_30", "delta_l2_random"}
    for model in (qvae, swn, plain):
        assert shared <= model.scores.keys() and {len(values) for values in model.scores.values()} == {2}
        assert model.by_angle["delta_l2"][0][::3] == [0] * 4 and model.by_angle["delta_l2"][0][1] > 0
    assert min(qvae.scores["rf"]) > 0.9 and min(qvae.scores["distortion"]) > 0
    assert qvae.scores["accuracy_upright"] == qvae.scores["svm"]
    assert (
        plain.scores["accuracy"]
        == plain.scores["accuracy_batch_stats"]
        == plain.scores["accuracy_test_stats"]
    )
    assert swn.scores["delta_l2"] != swn.scores["delta_l2_batch_stats"] != swn.scores["delta_l2_test_stats"]
    assert swn.by_batch["shuffled"]["8"] == [row[0] for row in swn.by_angle["accuracy_batch_stats"]]
    assert np.shape(swn.cprr["cprr_batch_stats"]) == (2, 12, 12)
    assert (qvae.saw_turned_images, qvae.uses_labels, swn.saw_turned_images, swn.uses_labels) == (1, 0, 0, 1)
    assert result.arrays["interpolations/qvae"].shape == (45, 2, 1, SIZE, SIZE)
    assert result.arrays["points/angles"].shape == result.arrays["points/labels"].shape == (20,)

    first = {path: path.read_bytes() for path in paths.results.iterdir()}
    evaluate(paths, EVALUATION, 2)
    assert {path: path.read_bytes() for path in paths.results.iterdir()} == first


def test_a_classifier_is_scored_on_turned_images():
    paths = write_study({"train": [0, 1] * 5, "validation": [], "test": [0, 1] * 3}, ["a", "b"], ["cnn"])
    assert run(paths, ["cnn"]).models["cnn"].scores["rf"] != [0]
    features = Features.load(paths.features, "cnn", 0)
    replace(features, random=features.train[1:7]).save(paths.features, "cnn", 0)
    evaluate(paths, EVALUATION, 1)
    assert DatasetResult.load(paths.results).models["cnn"].scores["rf"] == [0]


def test_held_out_classes(capsys):
    labels = {"train": [0, 1] * 10, "validation": [0, 1], "test": [0, 1, 2, 0] * 2}
    paths = write_study(labels, ["a", "b", "c"], ["vae"], held_out=[2])
    result = run(paths, ["vae"], by_angle=False)
    scores = result.models["vae"].scores
    assert [scores[key] for key in ("auroc", "auprc", "ood_share", "rf")] == [[1], [1], [0.25], [1]]
    assert "accuracy" not in scores and not result.angles

    result = run(paths, ["vae"], by_angle=False, split="validation")
    assert result.models["vae"].scores["auroc"] == [None]
    assert "undefined on the validation part" in result.info["notes"][-1] in capsys.readouterr().err


@pytest.mark.parametrize("classes", [[], ["only"]], ids=["no labels", "one class"])
def test_clusters_and_outliers_cover_every_part(classes):
    def edit(images):
        images[:7] *= 0.2
        images[15, :, :4] = 1

    label = [len(classes) - 1]
    labels = {"train": label * 14, "validation": label * 3, "test": label * 3}
    paths = write_study(labels, classes, ["qvae"], edit=edit, source="folder")
    result = run(paths, ["qvae"], train_images=5)
    scores, arrays = result.models["qvae"].scores, result.arrays
    assert scores["silhouette"][0] > 0.5 and "svm" not in scores and "accuracy" not in scores
    assert arrays["clusters/qvae/sizes"].tolist() == [13, 7]
    assert sorted(arrays["clusters/qvae/names"][1]) == ["", *(f"train/{row}.png" for row in range(7))]
    assert arrays["outliers/qvae/names"][0] == "validation/1.png"
    assert arrays["outliers/qvae/images"][0, 0, 0, 0] == 255 and len(arrays["points/names"]) == 20


@pytest.mark.parametrize("test", [[2], [0, 1, 2]])
def test_a_class_that_is_in_the_test_part_alone_counts_as_wrong(test):
    labels = {"train": [0] * 15 + [1] * 3, "validation": [], "test": test}
    result = run(write_study(labels, ["a", "b", "c"], ["vae", "cnn"], source="folder"), ["vae", "cnn"])
    assert result.models["vae"].scores["rf"] == [(len(test) - 1) / len(test)]
    assert "outliers/cnn/names" in result.arrays and "clusters/cnn/names" not in result.arrays


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classes", [[], ["a", "b"]])
def test_constant_features(classes):
    pair = [0, 1] if classes else [-1, -1]
    labels = {"train": pair * 8, "validation": pair, "test": pair}
    paths = write_study(labels, classes, ["vae"], edit=lambda images: images.fill(0), source="folder")
    result = run(paths, ["vae"])
    scores = result.models["vae"].scores
    assert scores["jacobian_r2"] == [None]
    assert scores["svm"] == [0.5] if classes else scores["silhouette"] == [None]
    assert np.isfinite(result.arrays["outliers/vae/scores"]).all()


@pytest.mark.parametrize(
    ("redistributable", "umap_models", "points", "kept"),
    [
        (True, None, 4, True),
        (False, None, 4, False),
        (True, None, 2, False),
        (True, (), 4, False),
        (True, ("qvae",), 4, False),
    ],
)
def test_points_keep_their_images_only_for_a_umap_of_images_that_may_be_shared(
    redistributable, umap_models, points, kept
):
    labels = {"train": [0, 1] * 5, "validation": [], "test": [0, 1] * (points // 2)}
    paths = write_study(labels, ["a", "b"], ["vae"], redistributable=redistributable)
    arrays = run(paths, ["vae"], evaluation=replace(EVALUATION, umap_models=umap_models)).arrays
    assert ("points/images" in arrays) == kept


def test_umap_keeps_classes_apart_and_survives_collapse():
    from rotinv.evaluation.umap_layout import umap_layout

    paths = write_study(
        {"train": [0, 1] * 5, "validation": [], "test": [0, 1] * 20}, ["a", "b"], ["vae", "cnn"]
    )
    evaluation = replace(EVALUATION, umap_models=("vae",))
    arrays = run(paths, ["vae", "cnn"], evaluation=evaluation, by_angle=False).arrays
    distances = np.linalg.norm(arrays["umap/vae"][:, None] - arrays["umap/vae"], axis=2) + 1e9 * np.eye(40)
    assert (distances.argmin(axis=1) % 2 == arrays["points/labels"]).all() and "umap/cnn" not in arrays
    np.testing.assert_array_equal(
        umap_layout(Features.load(paths.features, "vae", 0).scored, evaluation), arrays["umap/vae"]
    )
    for features in (np.ones((20, 3)), np.arange(4.0)[:, None]):
        assert np.isfinite(umap_layout(features, evaluation)).all()


def test_evaluation_loads_neither_torch_nor_umap():
    code = "import sys, rotinv.evaluation.evaluate; print({'torch', 'umap'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
