"""The papers' study, end to end through DVC."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest

from rotinv.project import init
from tests.pipeline.study import ENVIRONMENT, Study

METRICS = "reports/quick/metrics.json"
IQVAE = "train@quick-mnist360_ood-iqvae"
WEIGHTS = "data/quick/mnist360_ood/models/iqvae/seed0.safetensors"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("finished") / "study")
    init(study.folder)
    study.shrink({"mnist360_ood": ["vae", "iqvae"], "mnist_upright": ["swn_gcn"]})
    study.run("dvc", "repro")
    study.commit()
    return study


@pytest.fixture
def study(finished, tmp_path):
    return Study(shutil.copytree(finished.folder, tmp_path / "copy"))


def test_the_metrics_hold_each_model_and_a_second_run_does_nothing(finished):
    metrics = json.loads((finished.folder / METRICS).read_text())
    assert {"svm", "kmeans_ari", "auroc", "distortion"} <= set(metrics["mnist360_ood"]["iqvae"])
    assert {"accuracy", "accuracy_69_batch_stats"} <= set(metrics["mnist_upright"]["swn_gcn"])
    assert finished.stale() == set()
    assert "up to date" in finished.run("rotinv", "run")
    assert finished.run("git", "status", "--porcelain") == ""


def test_running_it_all_again_side_by_side_gives_the_same_bytes(finished, tmp_path):
    clone = finished.clone(tmp_path / "clone")
    shutil.rmtree(clone.folder / "reports")
    clone.run("rotinv", "run", "--jobs", "2", "--dataset", "mnist_upright")
    assert list(json.loads((clone.folder / METRICS).read_text())) == ["mnist_upright"]
    assert not (clone.folder / "data/quick/mnist360_ood").exists()
    clone.run("rotinv", "run", "--jobs", "2")
    assert (clone.folder / METRICS).read_bytes() == (finished.folder / METRICS).read_bytes()
    assert clone.stale() == set()


def test_the_report_renders_with_an_empty_cache(finished, tmp_path):
    clone = finished.clone(tmp_path / "clone")
    (clone.folder / "reports/quick/README.md").unlink()
    clone.run("dvc", "repro", "--single-item", "report@quick")
    assert clone.run("git", "status", "--porcelain") == ""


def test_a_change_makes_only_what_depends_on_it_stale(study):
    with (study.folder / "src/rotinv/reporting/report.py").open("a") as file:
        file.write("# edited\n")
    with study.params() as params:
        params["hardware"]["threads"] = 2
    stale = {"report@quick"}
    assert study.stale() == stale
    with study.params() as params:
        params["evaluation"]["trees"] += 1
    stale |= {"evaluate@quick-mnist360_ood", "evaluate@quick-mnist_upright"}
    assert study.stale() == stale
    with study.params() as params:
        params["models"]["iqvae"]["isometry_weight"] = 2.0
    assert study.stale() == stale | {"plan@quick", IQVAE}


def test_a_removed_run_leaves_the_results_and_commits_can_be_compared(study):
    with study.params() as params:
        del params["runs"]["quick-mnist360_ood-vae"]
        params["datasets"]["mnist360_ood"]["evaluation"]["svm_c"] = 0.01
    ran = [line for line in study.run("dvc", "repro").splitlines() if line.startswith("Running stage")]
    assert not [line for line in ran if "train" in line or "upright" in line]
    results = json.loads((study.folder / "reports/quick/results/mnist360_ood/results.json").read_text())
    assert list(results["models"]) == ["iqvae"]
    assert [folder.name for folder in (study.folder / WEIGHTS).parents[1].iterdir()] == ["iqvae"]
    assert (study.folder / "data/quick/mnist360_ood/unlisted_models/vae/seed0.safetensors").is_file()
    study.commit()
    assert "mnist360_ood.vae.svm" in study.run("dvc", "metrics", "diff", "HEAD~1", "HEAD")
    assert "svm_c" in study.run("dvc", "params", "diff", "HEAD~1", "HEAD")
    study.run("dvc", "plots", "show")
    assert "reconstruction" in (study.folder / "dvc_plots/index.html").read_text()


def test_a_bad_parameter_stops_the_first_stage(study):
    with study.params() as params:
        params["datasets"]["mnist360_ood"]["data"]["seed"] = 1
        params["evaluation"]["tress"] = 3
    output = study.run("rotinv", "run", succeeds=False)
    assert "evaluation.tress: unknown key" in output and "Traceback" not in output


def test_the_runner_shows_dvcs_own_errors(study):
    with study.params() as params:
        params["local_data"] = "moved_away"
    assert "moved_away" in study.run("rotinv", "run", succeeds=False)


@pytest.mark.parametrize("processes", [1, 2])
def test_training_continues_after_a_kill(study, processes):
    with study.params() as params:
        params["hardware"] |= {"checkpoint_seconds": 0, "processes": processes}
        params["runs"]["quick-mnist360_ood-iqvae"]["training"] = {"steps": 40}
    command, checkpoints = (
        ["dvc", "repro", "--force", "--single-item", IQVAE],
        study.folder / "data/checkpoints",
    )
    study.run(*command)
    unbroken = (study.folder / WEIGHTS).read_bytes()
    with subprocess.Popen(command, cwd=study.folder, env=ENVIRONMENT, start_new_session=True) as process:
        while process.poll() is None and not list(checkpoints.rglob("*.safetensors")):
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGKILL)
    assert not (study.folder / WEIGHTS).exists()
    assert "continuing from step" in study.run(*command)
    assert (study.folder / WEIGHTS).read_bytes() == unbroken
    assert not list(checkpoints.rglob("*.safetensors"))
    record = json.loads((study.folder / WEIGHTS).with_suffix(".json").read_text())
    assert record["hardware"].startswith("2 × ") == (processes == 2) and record["images_seen"] == 40 * 16
