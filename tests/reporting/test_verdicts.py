import csv

import numpy as np
import pytest
from scipy import stats

from rotinv.reporting.claims import CLAIMS, findings
from rotinv.reporting.evidence import NOT_REPRODUCED, REPRODUCED, UNDECIDED, Comparison, Sample, weakest
from tests.reporting.synthetic import ABLATION, CLASSIFIERS, EIGHT, dataset, model, render

NOISE = np.array([-1e-4, 0, 1e-4])


def compare(first, second, **keywords):
    return Comparison("score", Sample("a", first), Sample("b", second), **keywords)


@pytest.mark.parametrize("seed", range(5))
def test_intervals_are_scipys(seed):
    rng = np.random.default_rng(seed)
    a, b, c = rng.normal(0, 1, 3), rng.normal(1, 4, 5), rng.normal(0, 2, 3)
    welch = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert compare(a, b).interval == pytest.approx(welch)
    assert compare(a, c, paired=True).interval == pytest.approx(stats.ttest_rel(a, c).confidence_interval())
    bounded = Comparison("score", Sample("a", a), Sample("bound", [2.0], exact=True))
    assert bounded.interval == pytest.approx(stats.ttest_1samp(a - 2, 0).confidence_interval())


@pytest.mark.parametrize(
    ("first", "second", "margin", "verdict"),
    [
        ([10, 11, 12], [1, 2, 3], None, REPRODUCED),
        ([1, 2, 3], [10, 11, 12], None, NOT_REPRODUCED),
        # The interval is 2 ± 2.27.
        ([3, 4, 5], [1, 2, 3], None, UNDECIDED),
        ([100, 100], [1, 2, 3], None, UNDECIDED),
        ([], [1, 2, 3], None, UNDECIDED),
        ([1, 1, 1], [1, 1, 1], None, UNDECIDED),
        ([1, 2, 3], [1, 2, 3], 2.5, REPRODUCED),
        ([1, 2, 3], [1, 2, 3], 2, UNDECIDED),
        ([1, 2, 3], [6, 7, 8], 2, NOT_REPRODUCED),
    ],
)
def test_the_rule(first, second, margin, verdict):
    claimed = (-margin, margin) if margin else (0, np.inf)
    assert compare(first, second, claimed=claimed).verdict == verdict


def test_a_claim_is_as_good_as_its_weakest_comparison():
    holds, open_, fails = (compare(first, [1, 2, 3]) for first in ([10, 11, 12], [-90, 0, 9], [-7, -6, -5]))
    assert weakest([holds, open_]) is open_
    assert weakest([holds, open_, fails]) is fails


def three_seeds(name, scores, source="mnist", **info):
    """Each model has the given scores, in percent, with next to no spread."""
    whole = {"source_count": 70_000, "counts": {"train": 54_000, "validation": 6000, "test": 10_000}}
    result = dataset(name, [], source, **whole, **info)
    for key, values in scores.items():
        run = result.models[key] = model(key, np.random.default_rng(0), 3, held_out="held_out" in info)
        run.scores |= {score: list(value / 100 + NOISE) for score, value in values.items()}
        run.by_angle |= {score: [[value] * 12 for value in run.scores[score]] for score in run.by_angle}
    return result


def as_the_papers_say(sign=1):
    """With a `sign` of -1, every difference that is claimed runs the other way."""

    def latent(level):
        return dict.fromkeys(["kmeans_ari", "gmm_ari", "svm", "rf", "auroc", "auprc"], 80 + sign * level)

    def upright(accuracy, gain, cprr):
        accuracies = {"": 70 + sign * (accuracy - gain), "_batch_stats": 70 + sign * accuracy}
        scores = {
            key + mode: value for key in ("accuracy", "accuracy_69") for mode, value in accuracies.items()
        }
        return scores | {f"cprr_{pair}_batch_stats": 50 + sign * cprr for pair in ("0_30", "0_60", "30_60")}

    autoencoders = {name: latent(5 if "q" in name else 0) for name in EIGHT}
    autoencoders["iqvae"] = latent(15) | {"jacobian_r2": 96 + sign}
    autoencoders |= dict.fromkeys(["iqvae_exact", "iqvae_max"], latent(15 if sign > 0 else 0))
    digits = three_seeds("mnist360", autoencoders)
    for record, noise in zip(digits.models["iqvae_exact"].training, NOISE, strict=True):
        record["seconds_per_epoch"] += sign + noise
    baselines = {name: upright(0, 0, 40 * (name == "tigranet")) for name in CLASSIFIERS}
    sizes = dict(zip(ABLATION, (upright(level, 0, 0) for level in (4, 14, 16, 0, 9, 10)), strict=True))
    return [
        digits,
        three_seeds("mnist360_ood", autoencoders, held_out=[7, 8]),
        three_seeds("mnist_upright", baselines | {"swn_gcn": upright(25, 2, 40)}),
        three_seeds("cifar10_upright", baselines | sizes | {"swn_gcn": upright(25, 1, 40)}, "cifar10"),
    ]


@pytest.mark.parametrize(("sign", "verdict"), [(1, REPRODUCED), (-1, NOT_REPRODUCED)])
def test_every_claim_points_the_way_that_its_paper_says(sign, verdict):
    found = findings(as_the_papers_say(sign))
    assert {finding.claim for finding in found} == set(CLAIMS)
    assert [f.claim for f in found if weakest(f.comparisons).verdict != verdict] == []


def verdict_on(text, results):
    return next(weakest(f.comparisons).verdict for f in findings(results) if f.claim.text.startswith(text))


@pytest.mark.parametrize(
    ("claim", "index", "name", "score", "values", "verdict"),
    [
        ("IQVAE reaches", 0, "iqvae", "svm", 0.929 + NOISE, REPRODUCED),
        ("IQVAE reaches", 0, "iqvae", "svm", 0.90 + NOISE, NOT_REPRODUCED),
        ("Isometry helps out", 1, "iqvae", "auroc", [None] * 3, UNDECIDED),
        ("SWN-GCN's and", 3, "tigranet", "accuracy_batch_stats", 0.1 + NOISE, UNDECIDED),
        ("Further size", 3, "swn_large", "accuracy_batch_stats", [0.8], UNDECIDED),
    ],
)
def test_one_score_decides(claim, index, name, score, values, verdict):
    results = as_the_papers_say()
    results[index].models[name].scores[score] = list(values)
    assert verdict_on(claim, results) == verdict


def test_a_smaller_loss_is_no_gain():
    results = as_the_papers_say()
    for result, running in zip(results[2:], (0.96, 0.99), strict=True):
        result.models["swn_gcn"].scores |= dict.fromkeys(["accuracy", "accuracy_69"], tuple(running + NOISE))
    assert verdict_on("Test-batch statistics help MNIST", results) == NOT_REPRODUCED


def test_other_data_or_hardware_decides_nothing():
    results = as_the_papers_say()
    results[0].split = "validation"
    results[0].models["iqvae"].training[0]["hardware"] = "Another CPU"
    results[2].info["source_count"] = 12_000
    for claim in ("IQVAE reaches", "The approximate Jacobian is cheaper", "SWN-GCN reaches"):
        assert verdict_on(claim, results) == UNDECIDED


def test_the_table_gives_both_sides_the_recipe_and_the_guess(tmp_path):
    render(tmp_path, *as_the_papers_say()[::2], not_run=["cifar10_upright"])
    with (tmp_path / "tables/verdicts.csv").open(encoding="utf-8-sig") as file:
        rows = {row["Claim"]: row for row in csv.DictReader(file)}
    row = rows["Test-batch statistics help"]
    assert (row["Published"], row["Ours"]) == ("91.78 vs 90.37", "95.00 ± 0.01 vs 93.00 ± 0.01")
    assert row["Recipe"] == "Muon, 500 steps of 128, short, narrowed"
    assert rows["The isometry term helps clustering"]["Verdict"] == "reproduced †"
    assert "Test-batch statistics help MNIST more" not in rows
    ranged = [
        "Test-batch statistics help",
        "SWN-GCN reaches the published accuracy",
        "Mean and max pooling are comparable",
    ]
    assert [rows[claim]["Claimed range"] for claim in ranged] == ["above 0", "above -2", "between -2 and 2"]
    assert rows["SWN-GCN is more accurate than TIGraNet on digits too"]["Compared"].startswith(
        "Accuracy (6 = 9) at"
    )
    assert f"{len(rows)} reproduced, 0 not reproduced and 0 not" in (tmp_path / "README.md").read_text(
        "utf-8"
    )
