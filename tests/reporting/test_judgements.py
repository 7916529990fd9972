"""What the report works out for itself: a run's shortfalls, the best score, and advice."""

import pytest
from scipy.stats import binomtest

from rotinv.reporting.scale import shortfalls
from rotinv.reporting.scores import score_column
from rotinv.reporting.sections.advice import wilson_interval, with_labels
from tests.reporting.synthetic import dataset

FULL = {"source_count": 70_000, "counts": {"train": 48_000, "validation": 12_000, "test": 10_000}}


def papers_run(name, epochs, batch_size, learning_rate, **info):
    result = dataset("any", [name], "mnist", **FULL | info)
    model = result.models[name]
    model.options = {}
    model.recipe = {"optimizer": "adam", "batch_size": batch_size, "learning_rate": learning_rate}
    model.training[0]["epochs"] = epochs
    return result, model


def test_only_the_papers_own_scale_goes_unlabelled():
    assert shortfalls(*papers_run("iqvae", 2000, 1024, 2.5e-4)) == []
    assert shortfalls(*papers_run("swn_gcn", 1000, 64, 1e-4)) == []
    assert shortfalls(*papers_run("iqvae", 1000, 1024, 2.5e-4)) == ["short"]
    assert shortfalls(*papers_run("iqvae", 2000, 1024, 1e-3)) == ["other recipe"]


def test_a_cut_data_set_is_a_subset_but_held_out_classes_are_not():
    counts = {"train": 38_400, "validation": 9_600, "test": 10_000}
    assert shortfalls(*papers_run("vae", 2000, 1024, 2.5e-4, counts=counts)) == ["subset"]
    assert shortfalls(*papers_run("vae", 2000, 1024, 2.5e-4, counts=counts, held_out=[7, 8])) == []


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"width": 0.5}, ["narrowed"]), ({"layers": [8, 8]}, ["narrowed"]), ({"size_factor": 0.3}, [])],
)
def test_narrowing_is_read_from_the_options(options, expected):
    result, model = papers_run("swn_gcn", 1000, 64, 1e-4)
    model.options = options
    assert shortfalls(result, model) == expected


@pytest.mark.parametrize(
    ("key", "expected"), [("svm", [False, True, False]), ("delta_l2", [True, False, False])]
)
def test_the_best_score_follows_the_measure(key, expected):
    models = dataset("any", ["a", "b", "c"]).models.values()
    for model, value in zip(models, (0.0, 0.5, None), strict=True):
        model.scores[key] = [value]
    assert [cell.best for cell in score_column(models, key)] == expected


@pytest.mark.parametrize(("correct", "count"), [(0, 5), (5, 5), (17, 20), (700, 810)])
def test_wilson_interval_matches_scipy(correct, count):
    expected = binomtest(correct, count).proportion_ci(method="wilson")
    assert wilson_interval(correct / count, count) == pytest.approx(tuple(expected), abs=1e-4)


def advice(test_images, **accuracies):
    result = dataset("images", list(accuracies), "folder", counts={"test": test_images})
    for name, accuracy in accuracies.items():
        result.models[name].scores["svm"] = [accuracy]
    return with_labels(result)


def test_the_same_gap_is_clear_on_many_images_and_not_on_few():
    many, few = (advice(count, pca=0.7, iqvae=0.9) for count in (1000, 20))
    assert many.startswith("IQVAE") and "clearly ahead of the next, PCA of pixels, at 70.0%" in many
    assert "do not settle" in few and "one image moves an accuracy by 5.0 points" in few
    assert "clearly" not in few and "small" not in many


def test_a_reference_may_win():
    assert advice(1000, polar_fourier=0.9, iqvae=0.7).startswith("Polar Fourier has the highest")


def test_held_out_images_do_not_narrow_the_interval():
    result = dataset("images", ["pca"], "folder", counts={"test": 200})
    result.models["pca"].scores |= {"svm": [0.85], "ood_share": [0.9]}
    assert "85.0% of the 20 test images (95% interval 64% to 95%)" in with_labels(result)
