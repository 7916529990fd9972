"""The papers' claims, each as comparisons between our runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from math import inf

from rotinv.reporting import published
from rotinv.reporting.evidence import Comparison, Sample, differences
from rotinv.reporting.names import ABLATION, SCORES, model_title
from rotinv.reporting.scale import is_subset
from rotinv.results import DatasetResult

CLUSTERING, CLASSIFIERS = ("kmeans_ari", "gmm_ari"), ("svm", "rf")
#: In points: how far apart two "comparable" scores may lie, and how far short of one "reaching" it may fall.
ARI_MARGIN, ACCURACY_MARGIN = 5.0, 2.0
#: The accuracy that the second paper reports.
ACCURACY = {"mnist_upright": "accuracy_69", "cifar10_upright": "accuracy"}
BATCH = "_batch_stats"
WITH_NORM, WITHOUT_NORM = ABLATION.values()


class NotRun(Exception):
    """The results lack a score that a claim needs."""


@dataclass
class Runs:
    """Hands out one data set's scores, and remembers which trainings they came from."""

    results: dict[str, DatasetResult]
    dataset: str
    used: list[tuple[str, str]] = field(default_factory=list)

    def sample(self, model: str, key: str, angle: int | None = None, dataset: str | None = None) -> Sample:
        dataset = dataset or self.dataset
        try:
            result = self.results[dataset]
            run = result.models[model]
            if key == "seconds_per_epoch":
                values = [record[key] for record in run.training]
                printed = published.SECONDS_PER_EPOCH.get(dataset, {}).get(model)
            elif angle is None:
                values, printed = run.scores[key], published.published(dataset, model, key)
            else:
                values, printed = [row[result.angles.index(angle)] for row in run.by_angle[key]], None
        except KeyError:
            raise NotRun from None
        self.used.append((dataset, model))
        scale = 1 if key.startswith(("cprr", "jacobian", "seconds")) else 100
        return Sample(model_title(model), [scale * value for value in values if value is not None], printed)

    def compare(self, first: str, second: str, key: str) -> Comparison:
        samples = self.sample(first, key), self.sample(second, key)
        return Comparison(_score_title(key), *samples, digits=3 if "cprr" in key else 1)


Comparisons = Iterator[Comparison]


def _score_title(key: str) -> str:
    key = key.removesuffix(BATCH)
    return SCORES.get(key, "Accuracy (6 = 9)" if key == "accuracy_69" else key)


def _margin(key: str) -> float:
    return ARI_MARGIN if key in CLUSTERING else ACCURACY_MARGIN


def _gain(label: str, after: Sample, before: Sample) -> Sample:
    printed = after.published and before.published and round(after.published - before.published, 2)
    return Sample(label, differences(after.values, before.values), printed)


def _gains_more(first: Sample, second: Sample, paired: bool) -> Comparisons:
    """The first must be a gain, and not only the smaller loss."""
    yield Comparison("Gain in accuracy", first, Sample("none", [0], exact=True), digits=2)
    yield Comparison("Gain in accuracy", first, second, paired=paired, digits=2)


def _reaches(runs: Runs, model: str, key: str, digits: int = 1) -> Comparison:
    ours, result = runs.sample(model, key), runs.results[runs.dataset]
    assert ours.published is not None
    bound = Sample("published", [ours.published], exact=True)
    obstacle = "not the published data" if is_subset(result) or result.split != "test" else ""
    return Comparison(_score_title(key), ours, bound, (-_margin(key), inf), digits=digits, obstacle=obstacle)


def _table_s1(runs: Runs) -> Comparisons:
    return (_reaches(runs, "iqvae", key) for key in CLUSTERING + CLASSIFIERS)


def _quotient(runs: Runs) -> Comparisons:
    twins = [("qae", "ae"), ("qvae", "vae"), ("iqvae", "fmvae")]
    return (runs.compare(one, twin, key) for (one, twin), key in product(twins, CLUSTERING + CLASSIFIERS))


def _isometry(*keys: str) -> Callable[[Runs], Comparisons]:
    return lambda runs: (runs.compare("iqvae", "qvae", key) for key in keys)


def _comparable(other: str) -> Callable[[Runs], Comparisons]:
    return lambda runs: (
        replace(runs.compare("iqvae", other, key), claimed=(-_margin(key), _margin(key)))
        for key in CLUSTERING + CLASSIFIERS
    )


def _jacobian_matches(runs: Runs) -> Comparisons:
    bound = published.JACOBIAN_R2[runs.dataset]
    yield Comparison(
        "R²", runs.sample("iqvae", "jacobian_r2"), Sample("bound", [bound], bound, True), digits=3
    )


def _jacobian_is_cheaper(runs: Runs) -> Comparisons:
    names = ("iqvae_exact", "iqvae")
    exact, approximate = (runs.sample(name, "seconds_per_epoch") for name in names)
    models = [runs.results[runs.dataset].models[name] for name in names]
    machines = {(record["hardware"], record["precision"]) for model in models for record in model.training}
    obstacle = "" if len(machines) == 1 and models[0].recipe == models[1].recipe else "not timed alike"
    yield Comparison("Seconds an epoch", exact, approximate, digits=2, obstacle=obstacle)


def _table_1(runs: Runs) -> Comparisons:
    yield _reaches(runs, "swn_gcn", ACCURACY[runs.dataset] + BATCH, digits=2)


def _statistics(runs: Runs, dataset: str) -> list[Sample]:
    return [
        replace(runs.sample("swn_gcn", ACCURACY[dataset] + suffix, dataset=dataset), label=mode)
        for mode, suffix in [("test batch", BATCH), ("running", "")]
    ]


def _batch_statistics_help(runs: Runs) -> Comparisons:
    batch, running = _statistics(runs, runs.dataset)
    yield Comparison(_score_title(ACCURACY[runs.dataset]), batch, running, paired=True, digits=2)


def _mnist_gains_more(runs: Runs) -> Comparisons:
    mnist, cifar = (_gain(dataset, *_statistics(runs, dataset)) for dataset in ACCURACY)
    return _gains_more(mnist, cifar, paired=False)


def _beats_tigranet(runs: Runs) -> Comparisons:
    key = ACCURACY[runs.dataset] + BATCH
    # Both models ignore quarter turns, so the other nine angles repeat these.
    for angle in (0, 30, 60):
        swn_gcn, tigranet = (runs.sample(model, key, angle) for model in ("swn_gcn", "tigranet"))
        yield Comparison(f"{_score_title(key)} at {angle}°", swn_gcn, tigranet)


def _cprr_exceeds(baseline: str) -> Callable[[Runs], Comparisons]:
    def comparisons(runs: Runs) -> Comparisons:
        for model, pair in product(("swn_gcn", "tigranet"), ("0_30", "0_60", "30_60")):
            comparison = runs.compare(model, baseline, f"cprr_{pair}{BATCH}")
            # A model that always gives one answer has a perfect CPRR.
            chance = 100 / len(runs.results[runs.dataset].info["classes"])
            worst = min(v for name in (model, baseline) for v in runs.sample(name, "accuracy" + BATCH).values)
            yield (
                comparison if worst > 1.5 * chance else replace(comparison, obstacle="a model is near chance")
            )

    return comparisons


def _batch_norm_helps(runs: Runs) -> Comparisons:
    return (runs.compare(WITH_NORM[size], WITHOUT_NORM[size], "accuracy" + BATCH) for size in WITH_NORM)


def _batch_norm_helps_the_large_more(runs: Runs) -> Comparisons:
    large, small = (
        _gain(f"at {size}", *(runs.sample(row[size], "accuracy" + BATCH) for row in ABLATION.values()))
        for size in ("1.5 S", "0.3 S")
    )
    return _gains_more(large, small, paired=False)


def _size_helps(runs: Runs) -> Comparisons:
    return (runs.compare(row["S"], row["0.3 S"], "accuracy" + BATCH) for row in ABLATION.values())


def _size_helps_ever_less(runs: Runs) -> Comparisons:
    small, medium, large = (runs.sample(model, "accuracy" + BATCH) for model in WITH_NORM.values())
    return _gains_more(_gain("0.3 S to S", medium, small), _gain("S to 1.5 S", large, medium), paired=True)


@dataclass(frozen=True)
class Claim:
    text: str
    #: Where the supplement makes it.
    source: str
    datasets: tuple[str, ...]
    comparisons: Callable[[Runs], Comparisons]


#: The IQVAE supplement shows these models and measures, but leaves the conclusions to the main paper.
INFERRED, OURS = "inferred", "our extension"
DIGITS, PHOTOGRAPHS, UPRIGHT = ("mnist360",), ("cifar10_upright",), tuple(ACCURACY)
FIRST_STUDY = ("mnist120", "mnist360", "wm38", "sipakmed")
HELD_OUT = ("mnist360_ood", "wm38_ood", "sipakmed_ood")
CLAIMS = [
    Claim("IQVAE reaches the published scores", "Table S1", DIGITS, _table_s1),
    Claim("Quotient models beat their plain twins", INFERRED, FIRST_STUDY, _quotient),
    Claim("The isometry term helps clustering", INFERRED, FIRST_STUDY, _isometry(*CLUSTERING)),
    Claim("Isometry helps out-of-distribution detection", INFERRED, HELD_OUT, _isometry("auroc", "auprc")),
    Claim("The approximate Jacobian matches the exact one", "Figure S1", DIGITS, _jacobian_matches),
    Claim("The approximate Jacobian is cheaper", "Table S1", DIGITS, _jacobian_is_cheaper),
    Claim("The two Jacobians give comparable scores", "Table S1", DIGITS, _comparable("iqvae_exact")),
    Claim("Mean and max pooling are comparable", "Section B", DIGITS, _comparable("iqvae_max")),
    Claim("SWN-GCN reaches the published accuracy", "Table 1", UPRIGHT, _table_1),
    Claim("Test-batch statistics help", "Table 1", UPRIGHT, _batch_statistics_help),
    Claim("Test-batch statistics help MNIST more", "Section A", PHOTOGRAPHS, _mnist_gains_more),
    Claim("SWN-GCN is more accurate than TIGraNet at every angle", "Section C", PHOTOGRAPHS, _beats_tigranet),
    Claim("SWN-GCN is more accurate than TIGraNet on digits too", OURS, ("mnist_upright",), _beats_tigranet),
    Claim("SWN-GCN's and TIGraNet's CPRR exceed E(2)-CNN's", "Table 3", PHOTOGRAPHS, _cprr_exceeds("e2cnn")),
    Claim("The same, with E(2)-CNN on the odd grid", OURS, PHOTOGRAPHS, _cprr_exceeds("e2cnn_aligned")),
    Claim("BatchNorm helps at every size", "Table 4", PHOTOGRAPHS, _batch_norm_helps),
    Claim(
        "BatchNorm helps a larger network more", "Section D", PHOTOGRAPHS, _batch_norm_helps_the_large_more
    ),
    Claim("Size S beats 0.3 S", "Table 4", PHOTOGRAPHS, _size_helps),
    Claim("Further size helps less", "Section D", PHOTOGRAPHS, _size_helps_ever_less),
]


@dataclass(frozen=True)
class Finding:
    claim: Claim
    comparisons: list[Comparison]
    #: The data sets and models that it rests on.
    runs: list[tuple[str, str]]


def findings(results: list[DatasetResult]) -> list[Finding]:
    """One for each claim and data set that has all the runs which the claim needs."""
    by_name, found = {result.name: result for result in results}, []
    for claim in CLAIMS:
        for dataset in claim.datasets:
            runs = Runs(by_name, dataset)
            try:
                found.append(Finding(claim, list(claim.comparisons(runs)), runs.used))
            except NotRun:
                continue
    return found
