import csv
import json
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
#: The README's tables, by their first heading: each one's data set.
TABLES = {
    "MNIST, turned at random": "mnist360",
    "MNIST, trained upright": "mnist_upright",
    "CIFAR-10, trained upright": "cifar10_upright",
    "Cells, without labels": "sipakmed",
    "Wafers, without labels": "wm38",
}
#: The metric under each column's heading.
METRICS = {
    "k-means ARI": "kmeans_ari",
    "GMM ARI": "gmm_ari",
    "SVM": "svm",
    "RF": "rf",
    "Ours": "accuracy_batch_stats",
    "Ours, 6 = 9": "accuracy_69_batch_stats",
}
needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")


def committed(path):
    """On another machine, `make` rewrites the working copy's metrics with slightly different ones."""
    return subprocess.check_output(["git", "show", f"HEAD:{path}"], cwd=ROOT, encoding="utf-8")


def readme_rows(heading):
    """Each row's profile and model, and its cells by their column's heading."""
    table = committed("README.md").split(f"| {heading} |")[1].split("\n\n")[0]
    columns = [cell.strip() for cell in table.splitlines()[0].split("|")[:-1]]
    rows = re.findall(r"^\| `(\w+)`(?:, profile `(\w+)`)? \|(.*)\|", table, re.MULTILINE)
    assert len(rows) == table.count("| `") > 0
    for model, profile, cells in rows:
        yield profile or "cpu", model, dict(zip(columns, cells.split("|"), strict=True))


@needs_git
@pytest.mark.parametrize("heading", TABLES)
def test_the_readmes_scores_and_times_are_the_committed_ones(heading):
    for profile, model, row in readme_rows(heading):
        metrics, timings = (
            json.loads(committed(f"reports/{profile}/{name}.json"))[TABLES[heading]]
            for name in ("metrics", "timings")
        )
        cells = {column: cell for column, cell in row.items() if not column.startswith("Published")}
        if training := cells.pop("Training", None):
            assert int(training.split(" minutes")[0]) == round(timings[model]["train_seconds"] / 60), model
        expected = {column: 100 * metrics[model][METRICS[column]] for column in cells}
        assert {column: float(cell) for column, cell in cells.items()} == pytest.approx(
            expected, abs=0.051
        ), model


@needs_git
def test_the_readmes_tally_is_that_of_the_committed_verdicts():
    rows = csv.DictReader(committed("reports/cpu/tables/verdicts.csv").splitlines())
    verdicts = [row["Verdict"].removesuffix(" †") for row in rows]
    readme = " ".join(committed("README.md").split())
    for verdict in set(verdicts):
        assert f" {verdicts.count(verdict)} {verdict}" in readme


@pytest.mark.parametrize("page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
