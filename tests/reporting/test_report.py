import csv
import json
import re
import subprocess
import sys

import pytest

from rotinv.errors import RotinvError
from rotinv.reporting.report import write_report
from tests.reporting.synthetic import HOSTILE, dataset, render


def rows(folder, table):
    with (folder / "tables" / f"{table}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def readme(folder):
    return (folder / "README.md").read_text(encoding="utf-8").replace("\N{NO-BREAK SPACE}", " ")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_metrics_are_means_over_the_defined_seeds_without_times(papers):
    text = (papers / "metrics.json").read_text()
    metrics = json.loads(text)
    vae = metrics["mnist360"]["vae"]
    assert (vae["svm"], vae["gmm_ari"]) == (0.85, -0.0123)
    assert "rf" not in vae and "wm38" not in metrics
    assert not re.search("NaN|null|seconds", text)
    assert json.loads((papers / "timings.json").read_text())["mnist360"]["vae"]["train_seconds"] == 61.5


def test_a_row_shows_spread_and_undefined_scores(papers):
    assert "| -1.2 (1 of 2 seeds) | 85.0 ± 7.1 | undefined |" in readme(papers).replace("**", "")
    table = {row["Model"]: row for row in rows(papers, "mnist360_scores")}
    assert [table["VAE"][key] for key in ("GMM ARI", "SVM", "SVM sd", "RF")] == [
        "-1.2",
        "85.0",
        "7.1",
        "undefined",
    ]
    assert list(table)[:8] == ["AE", "VAE", "β-VAE", "CRVAE", "QAE", "FMVAE", "QVAE", "IQVAE"]
    assert list(table)[-1] == "my_model"
    assert not re.search(r"\bnan\b", readme(papers), re.IGNORECASE)


def test_the_opening_says_what_was_run(papers):
    opening = readme(papers).partition("## Isometric")[0]
    for fact in (
        "“quick”",
        "not the papers' runs",
        "Not run yet, and so missing below: wm38",
        "0123456789abcdef",
    ):
        assert fact in opening
    for fact in ("This is a sample.", "64,000", "Some CPU", "torch 2.11", "seed 1: The posterior collapsed."):
        assert fact in opening


def test_every_link_leads_to_a_file_and_every_file_is_linked(papers):
    written = {path.as_posix() for path in contents(papers) if path.parts[0] in ("tables", "figures")}
    assert set(re.findall(r"\]\(((?:tables|figures)/.*?)\)", readme(papers))) == written
    assert set(re.findall(r'href="((?:tables|figures)/.*?)"', (papers / "index.html").read_text())) == written
    for stem in ("samples", "umap", "umap_others", "jacobian_r2", "interpolations_1", "interpolations_2"):
        assert f"figures/mnist360_{stem}.png" in written
    for stem in ("accuracy_polar", "delta", "cprr", "umap"):
        assert f"figures/mnist_upright_{stem}.png" in written


def test_held_out_table_states_the_share_of_positives(papers):
    assert "never saw 7 and 8, which count as positive. They are 20.0%" in readme(papers)


def test_table_s1_has_the_published_rows(papers):
    found = [list(row.values()) for row in rows(papers, "mnist360_table_s1") if row["Source"] == "published"]
    assert [[cell for cell in row if cell][:7] for row in found] == [
        ["exact", "published", "71.7", "70.8", "92.8", "92.4", "3.16"],
        ["approximate", "published", "70.9", "72.9", "92.9", "92.7", "3.05"],
    ]


def test_published_digits_stand_beside_the_merged_accuracy_only(papers):
    assert [(row["Published"], row["Published, 6 = 9"]) for row in rows(papers, "table_1")] == [
        *[("", "90.37"), ("", "91.78"), ("", "")],
        *[("50.31", ""), ("50.51", ""), ("", "")],
    ]


@pytest.mark.parametrize(
    ("table", "column", "expected"),
    [
        ("table_3", "Published 0→60", ["0.876", "0.881", "0.492"]),
        ("table_4", "Published 0.3 S", ["40.2", "36.9"]),
    ],
)
def test_published_figures_stand_only_under_batch_statistics_on_cifar(papers, table, column, expected):
    everything = rows(papers, table)
    assert len({(row["Data set"], row["Statistics"]) for row in everything}) == 4
    found = [(row["Data set"], row["Statistics"], row[column]) for row in everything if row[column]]
    assert found == [("cifar10_upright", "test batch", value) for value in expected]


def test_table_2_sets_our_widths_beside_the_published_ones(papers):
    table = [list(row.values()) for row in rows(papers, "table_2")]
    assert table[0] == ["0", "3 → 64 → 64", "1 → 8 → 8", "3 → 8 → 8"]
    assert table[-1] == ["10, 11, 12", "512 → 512 → 512", "64 → 64 → 64", "64 → 64 → 64"]


def test_comparison_holds_both_kinds_of_model(papers):
    table = {row["Model"]: row for row in rows(papers, "comparison")}
    keys = ("Saw labels", "Saw turned images", "Parameters", "Run")
    assert [table["IQVAE"][key] for key in keys] == ["no", "yes", "123456", "short, subset"]
    assert [table["SWN-GCN"][key] for key in keys] == ["yes", "no", "123456", "short, narrowed, subset"]


def test_own_images_leave_the_papers_out(own):
    text = readme(own)
    assert not re.search("paper|published|supplement|deviations|SWN|Figure S", text, re.IGNORECASE)
    assert "A coin chose each image's part." in text
    assert [row["Model"] for row in rows(own, "images_scores")] == [
        "IQVAE",
        "PCA of pixels",
        "Polar Fourier",
        "DINOv2",
    ]
    assert [row["Image"] for row in rows(own, "images_outliers_pca")][1:3] == [
        f"{HOSTILE[1]}/1.png",
        "'=1+1/2.png",
    ]


def test_without_labels_there_are_clusters_and_no_label_scores(tmp_path):
    render(tmp_path, dataset("images", ["iqvae"], "folder", classes=[]))
    assert not re.search("ARI|SVM|[Aa]ccuracy", readme(tmp_path))
    small = rows(tmp_path, "images_clusters_iqvae")[1]
    assert list(small.values()) == ["2", "1", f"{HOSTILE[3]}/3.png"]


def test_a_validation_run_says_so(tmp_path):
    result = dataset("new_data", ["mine"], source="new_source")
    result.split = "validation"
    assert "> Scores on new_data are for validation images" in readme(render(tmp_path, result))


def test_nothing_run_yet(tmp_path):
    render(tmp_path, not_run=["wm38", "sipakmed"])
    assert "wm38 and sipakmed" in readme(tmp_path)
    assert json.loads((tmp_path / "metrics.json").read_text()) == {}


def test_a_removed_model_leaves_no_trace(tmp_path):
    render(tmp_path, dataset("images", ["iqvae", "pca"], "folder", HOSTILE))
    write_report("images", {"images": ["iqvae"]}, tmp_path)
    assert "pca" not in readme(tmp_path).lower()
    assert not list(tmp_path.glob("*/*pca*"))


def test_a_missing_model_or_damaged_result_is_refused_and_the_old_report_kept(tmp_path):
    before = contents(render(tmp_path, dataset("wm38", ["vae"])))
    with pytest.raises(RotinvError, match=r"lack qvae: .* `dvc repro evaluate@cpu-wm38`"):
        write_report("cpu", {"wm38": ["vae", "qvae"]}, tmp_path)
    assert contents(tmp_path) == before
    (tmp_path / "results/wm38/results.json").write_text("{")
    with pytest.raises(RotinvError, match=r"cannot read the results .* evaluate@cpu-wm38"):
        write_report("cpu", {"wm38": ["vae"]}, tmp_path)


def test_another_process_writes_the_same_bytes_without_torch_or_sklearn(tmp_path):
    before = contents(render(tmp_path, dataset("mnist_upright", ["swn_gcn"], umaps=["swn_gcn"])))
    script = (
        "import sys, pathlib; from rotinv.reporting.report import write_report\n"
        "write_report('quick', {'mnist_upright': ['swn_gcn']}, pathlib.Path(sys.argv[1]))\n"
        "assert not {'torch', 'sklearn'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    assert contents(tmp_path) == before
