"""The papers' claims, each as comparisons between our runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product

from rotinv.reporting import published
from rotinv.reporting.evidence import Comparison, Sample
from rotinv.reporting.names import ABLATION, SCORES, model_title
from rotinv.results import DatasetResult

CLUSTERING, CLASSIFIERS = ("kmeans_ari", "gmm_ari"), ("svm", "rf")
#: The most, in points, by which two scores differ if they are "comparable".
MARGINS = dict.fromkeys(CLUSTERING, 5.0) | dict.fromkeys(CLASSIFIERS, 2.0)
FIRST_STUDY = ("mnist120", "mnist360", "wm38", "sipakmed")
HELD_OUT = ("mnist360_ood", "wm38_ood", "sipakmed_ood")
#: The accuracy that the second paper reports.
ACCURACY = {"mnist_upright": "accuracy_69", "cifar10_upright": "accuracy"}
BATCH = "_batch_stats"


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
        if None in values:
            raise NotRun
        self.used.append((dataset, model))
        scale = 1 if key.startswith(("cprr", "jacobian", "seconds")) else 100
        return Sample(model_title(model), [scale * value for value in values], printed)

    def compare(self, first: str, second: str, key: str, margin: float | None = None) -> Comparison:
        samples, digits = (self.sample(first, key), self.sample(second, key)), 3 if "cprr" in key else 1
        return Comparison(_score_title(key), *samples, margin, digits=digits)


def _score_title(key: str) -> str:
    key = key.removesuffix(BATCH)
    return SCORES.get(key, "Accuracy, 6 and 9 merged" if key == "accuracy_69" else key)


def _gain(label: str, after: Sample, before: Sample) -> Sample:
    if len(after.values) != len(before.values):
        raise NotRun
    printed = after.published and before.published and round(after.published - before.published, 2)
    return Sample(label, [a - b for a, b in zip(after.values, before.values, strict=True)], printed)


def _reaches(runs: Runs, model: str, key: str, digits: int = 1) -> Comparison:
    ours = runs.sample(model, key)
    assert ours.published is not None
    bound = Sample("published", [ours.published], exact=True)
    return Comparison(_score_title(key), ours, bound, digits=digits)


def _table_s1(runs: Runs) -> Iterator[Comparison]:
    return (_reaches(runs, "iqvae", key) for key in MARGINS)


def _quotient(runs: Runs) -> Iterator[Comparison]:
    twins = [("qae", "ae"), ("qvae", "vae"), ("iqvae", "fmvae")]
    return (runs.compare(*pair, key) for pair, key in product(twins, MARGINS))


def _isometry(*keys: str) -> Callable[[Runs], Iterator[Comparison]]:
    return lambda runs: (runs.compare("iqvae", "qvae", key) for key in keys)


def _comparable(other: str) -> Callable[[Runs], Iterator[Comparison]]:
    return lambda runs: (runs.compare("iqvae", other, key, margin) for key, margin in MARGINS.items())


def _jacobian_matches(runs: Runs) -> Iterator[Comparison]:
    bound = published.JACOBIAN_R2[runs.dataset]
    yield Comparison(
        "R²", runs.sample("iqvae", "jacobian_r2"), Sample("bound", [bound], bound, True), digits=3
    )


def _jacobian_is_cheaper(runs: Runs) -> Iterator[Comparison]:
    yield Comparison(
        "Seconds an epoch", *(runs.sample(m, "seconds_per_epoch") for m in ("iqvae_exact", "iqvae"))
    )


def _table_1(runs: Runs) -> Iterator[Comparison]:
    yield _reaches(runs, "swn_gcn", ACCURACY[runs.dataset] + BATCH, digits=2)


def _statistics(runs: Runs, dataset: str) -> list[Sample]:
    modes = {"test batch": BATCH, "running": ""}
    samples = [
        runs.sample("swn_gcn", ACCURACY[dataset] + suffix, dataset=dataset) for suffix in modes.values()
    ]
    return [Sample(mode, s.values, s.published) for mode, s in zip(modes, samples, strict=True)]


def _batch_statistics_help(runs: Runs) -> Iterator[Comparison]:
    batch, running = _statistics(runs, runs.dataset)
    yield Comparison(_score_title(ACCURACY[runs.dataset]), batch, running, paired=True, digits=2)


def _mnist_gains_more(runs: Runs) -> Iterator[Comparison]:
    mnist, cifar = (_gain(dataset, *_statistics(runs, dataset)) for dataset in ACCURACY)
    yield Comparison("Gain in accuracy", mnist, cifar, digits=2)


def _beats_tigranet(runs: Runs) -> Iterator[Comparison]:
    key = ACCURACY[runs.dataset] + BATCH
    # Both models ignore quarter turns, so the other nine angles repeat these.
    for angle in (0, 30, 60):
        swn_gcn, tigranet = (runs.sample(model, key, angle) for model in ("swn_gcn", "tigranet"))
        yield Comparison(f"Accuracy at {angle}°", swn_gcn, tigranet)


def _cprr_exceeds(baseline: str) -> Callable[[Runs], Iterator[Comparison]]:
    cases = list(product(("swn_gcn", "tigranet"), ("0_30", "0_60", "30_60")))
    return lambda runs: (runs.compare(model, baseline, f"cprr_{pair}{BATCH}") for model, pair in cases)


def _batch_norm_helps(runs: Runs) -> Iterator[Comparison]:
    rows = (row.values() for row in ABLATION.values())
    return (runs.compare(*pair, "accuracy" + BATCH) for pair in zip(*rows, strict=True))


def _size_helps(runs: Runs) -> Iterator[Comparison]:
    return (runs.compare(row["S"], row["0.3 S"], "accuracy" + BATCH) for row in ABLATION.values())


def _size_helps_ever_less(runs: Runs) -> Iterator[Comparison]:
    small, medium, large = (runs.sample(m, "accuracy" + BATCH) for m in ABLATION["with BatchNorm"].values())
    gains = _gain("0.3 S to S", medium, small), _gain("S to 1.5 S", large, medium)
    yield Comparison("Gain in accuracy", *gains, paired=True)


@dataclass(frozen=True)
class Claim:
    text: str
    datasets: tuple[str, ...]
    comparisons: Callable[[Runs], Iterator[Comparison]]


DIGITS, PHOTOGRAPHS, UPRIGHT = ("mnist360",), ("cifar10_upright",), tuple(ACCURACY)
CLAIMS = [
    Claim("IQVAE reaches Table S1's scores", DIGITS, _table_s1),
    Claim("Quotient models beat their plain twins", FIRST_STUDY, _quotient),
    Claim("The isometry term helps clustering", FIRST_STUDY, _isometry(*CLUSTERING)),
    Claim("The isometry term helps out-of-distribution detection", HELD_OUT, _isometry("auroc", "auprc")),
    Claim("The approximate Jacobian matches the exact one", DIGITS, _jacobian_matches),
    Claim("The approximate Jacobian is cheaper", DIGITS, _jacobian_is_cheaper),
    Claim("The two Jacobians give comparable scores", DIGITS, _comparable("iqvae_exact")),
    Claim("Mean and max pooling are comparable", DIGITS, _comparable("iqvae_max")),
    Claim("SWN-GCN reaches Table 1's accuracy", UPRIGHT, _table_1),
    Claim("Test-batch statistics help", UPRIGHT, _batch_statistics_help),
    Claim("They help MNIST more than CIFAR-10", PHOTOGRAPHS, _mnist_gains_more),
    Claim("SWN-GCN is more accurate than TIGraNet at every angle", UPRIGHT, _beats_tigranet),
    Claim("SWN-GCN's and TIGraNet's CPRR exceed E(2)-CNN's", UPRIGHT, _cprr_exceeds("e2cnn")),
    Claim("They exceed it on the odd grid too", UPRIGHT, _cprr_exceeds("e2cnn_aligned")),
    Claim("BatchNorm helps at every size", PHOTOGRAPHS, _batch_norm_helps),
    Claim("Size S beats 0.3 S", PHOTOGRAPHS, _size_helps),
    Claim("Further size helps less", PHOTOGRAPHS, _size_helps_ever_less),
]


@dataclass(frozen=True)
class Finding:
    claim: str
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
                found.append(Finding(claim.text, list(claim.comparisons(runs)), runs.used))
            except NotRun:
                continue
    return found
