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


@pytest.mark.parametrize("page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
