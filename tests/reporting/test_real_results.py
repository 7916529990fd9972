"""The report reads what the extract and evaluate stages really write."""

from rotinv.evaluation.evaluate import evaluate
from rotinv.evaluation.options import EvaluationOptions
from rotinv.extraction.extract import extract
from rotinv.extraction.options import ExtractionOptions
from rotinv.layout import report_folder
from rotinv.reporting.names import SCORES
from rotinv.reporting.report import write_report
from rotinv.results import DatasetResult
from tests.extraction.studies import HARDWARE, write_study
from tests.reporting.synthetic import DIGITS


def report(labels, classes, models, **info):
    paths = write_study(labels, classes, models, **info)
    extraction = ExtractionOptions(metric_codes=4, interpolation_steps=2, batch_size=8, batch_sizes=(4,))
    extract(paths, models, {name: [0] for name in models}, extraction, HARDWARE)
    evaluate(paths, EvaluationOptions(kmeans_restarts=1, gmm_restarts=1, trees=2, umap_models=()), 1)
    folder = report_folder(paths.profile)
    write_report(paths.profile, {paths.dataset: models}, folder)
    return DatasetResult.load(paths.results), (folder / "README.md").read_text(encoding="utf-8")


def test_every_score_that_the_report_names_is_measured(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = {"train": list(range(9)) * 3, "validation": [0], "test": list(range(10)) * 2}
    result, text = report(labels, DIGITS, ["qvae", "swn_gcn"], held_out=[9])
    assert SCORES.keys() <= result.models["qvae"].scores.keys()
    for expected in (
        "| whole test set |",
        "| 1 → 4 → 4 |",
        "sorted by class",
        "They are 10.0%",
        "GMM match",
    ):
        assert expected in text


def test_a_flat_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = {"train": [-1] * 12, "validation": [-1] * 2, "test": [-1] * 3}
    _, text = report(labels, [], ["qvae"], source="folder")
    assert "## Clusters" in text and "## Outliers" in text and "train/0.png" in text
