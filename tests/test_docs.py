import json
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
#: The README's tables, by their first heading.
TABLES = {
    "Without labels": ("mnist360", ["kmeans_ari", "svm"]),
    "Trained on upright digits": ("mnist_upright", ["accuracy"]),
}


def committed(path):
    """On another machine, `make` rewrites the working copy's metrics with slightly different ones."""
    return subprocess.check_output(["git", "show", f"HEAD:{path}"], cwd=ROOT, encoding="utf-8")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
@pytest.mark.parametrize("heading", TABLES)
def test_the_readmes_numbers_are_the_committed_metrics(heading):
    dataset, keys = TABLES[heading]
    metrics = json.loads(committed("reports/quick/metrics.json"))[dataset]
    table = committed("README.md").split(f"| {heading} |")[1].split("\n\n")[0]
    rows = re.findall(r"\| `(\w+)` \|(.*)\|", table)
    assert rows
    for model, cells in rows:
        expected = [100 * metrics[model][key] for key in keys]
        assert [float(cell) for cell in cells.split("|")] == pytest.approx(expected, abs=0.051), model


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_the_readmes_cifar_scores_and_times_are_the_committed_ones():
    metrics, timings = (
        json.loads(committed(f"reports/cpu/{name}.json"))["cifar10_upright"]
        for name in ("metrics", "timings")
    )
    table = committed("README.md").split("| CIFAR-10, trained upright |")[1].split("\n\n")[0]
    rows = re.findall(r"\| `(\w+)` \|[^|]*\|([^|]*)\| (\d+) minutes", table)
    assert len(rows) == table.count("| `") > 0
    for model, accuracy, minutes in rows:
        assert float(accuracy) == pytest.approx(100 * metrics[model]["accuracy_batch_stats"], abs=0.051), (
            model
        )
        assert int(minutes) == round(timings[model]["train_seconds"] / 60), model


@pytest.mark.parametrize("page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
