from pathlib import Path

import pandas as pd
import pytest

from rotinv.errors import RotinvError
from tuning import trials
from tuning.__main__ import load_searches, run_searches
from tuning.tables import Results

SEARCHES = Path(trials.__file__).with_name("searches.yaml")
TINY = """
weights:
  profile: quick
  dataset: mnist360
  models: [vae]
  scores: [svm, rf]
  extraction: {by_angle: false, train_images: 60, scored_images: 40, metric_codes: 2, split: test}
  fixed: {training: {steps: 4, batch_size: 16, validations: 1}}
  candidates: [{beta: 1.0}, {beta: 1.0, training: {learning_rate: 0.1}}]
"""


def test_a_search_has_no_test_images_and_reruns_only_what_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "PREPARED", tmp_path / "data")
    file, table = tmp_path / "searches.yaml", tmp_path / "results/weights.csv"
    file.write_text(TINY)
    run_searches(file, [], jobs=1)
    before = pd.read_csv(table)
    assert list(before["tried"]) == ["beta=1.0", "beta=1.0 learning_rate=0.1"]
    assert {path.name for path in tmp_path.rglob("*.npz")} == {"train.npz", "validation.npz"}

    monkeypatch.setattr(trials.Trial, "score", lambda _: {"svm": 100, "rf": 100, "seconds": 0})
    file.write_text(TINY.replace("0.1", "0.2"))
    run_searches(file, [], jobs=1)
    assert list(pd.read_csv(table)["svm"]) == [*before["svm"], 100]
    assert list(Results(load_searches(file)["weights"], table).summary()["best"]) == ["", "*"]


@pytest.fixture
def scored(tmp_path, monkeypatch):
    """The trials that were scored, with no training. A learning rate of 9 diverges."""
    found = []

    def score(trial):
        found.append(trial)
        if trial.run.recipe.learning_rate == 9:
            raise RotinvError("training diverged")
        return {"svm": len(found), "rf": 50}

    monkeypatch.setattr(trials.Trial, "score", score)
    monkeypatch.setattr(trials.Trial, "prepared", lambda _: None)
    return found


@pytest.mark.parametrize("calls", [[[]], [["weights"], ["again"]]], ids=["together", "in turn"])
def test_a_trial_that_two_searches_share_is_trained_once(tmp_path, scored, calls):
    file = tmp_path / "searches.yaml"
    file.write_text(TINY + TINY.replace("weights", "again").replace("mnist360", "[mnist360, mnist360_ood]"))
    for names in calls:
        run_searches(file, names, jobs=1)
    assert [trial.dataset for trial in scored] == ["mnist360"] * 2 + ["mnist360_ood"] * 2
    assert list(pd.read_csv(tmp_path / "results/again.csv")["svm"]) == [1, 2, 3, 4]


def test_a_trial_that_fails_is_named_and_the_others_are_kept(tmp_path, scored):
    file = tmp_path / "searches.yaml"
    file.write_text(TINY.replace("[{beta: 1.0},", "[{training: {learning_rate: 9}},"))
    with pytest.raises(RotinvError, match=r"vae on mnist360 with .*9.*diverged"):
        run_searches(file, [], jobs=1)
    assert list(pd.read_csv(tmp_path / "results/weights.csv")["tried"]) == ["beta=1.0 learning_rate=0.1"]


def test_an_unknown_search_is_named():
    with pytest.raises(RotinvError, match="no search wafers"):
        run_searches(SEARCHES, ["wafers"], jobs=1)


def test_the_committed_tables_are_those_of_todays_parameters():
    for name, search in load_searches(SEARCHES).items():
        table = pd.read_csv(SEARCHES.with_name("results") / f"{name}.csv", dtype={"key": str})
        assert set(table["key"]) >= {trial.key for trial in search.trials()}, name
