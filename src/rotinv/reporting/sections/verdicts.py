"""A verdict on each of the papers' claims, and every comparison behind them."""

from collections import Counter
from math import inf

from rotinv.reporting import scale
from rotinv.reporting.claims import ACCURACY_MARGIN, ARI_MARGIN, CLUSTERING, Finding, findings
from rotinv.reporting.document import Bullets, Cell, Number, Paragraph, Section, Table, in_words
from rotinv.reporting.evidence import LEAST_SEEDS, NOT_REPRODUCED, REPRODUCED, UNDECIDED, Comparison, weakest
from rotinv.reporting.names import SCORES
from rotinv.results import DatasetResult

RULE = [
    f"A comparison needs {LEAST_SEEDS} seeds a side. It is reproduced if the 95% interval of the difference "
    "lies inside the claimed range, and not reproduced if it lies outside. The interval is Welch's, or "
    "Student's against a fixed figure and between two scores of the same seeds. It covers the seeds, but "
    "neither the choice of images nor, for times, a change in the machine's load.",
    f"“Comparable” scores differ by less than {ACCURACY_MARGIN:g} points of accuracy or {ARI_MARGIN:g} of "
    "ARI, and a score “reaches” a published one unless it falls short by more than that. To help “more”, a "
    "change must also help at all.",
    "A claim is reproduced if all its comparisons are, and not reproduced if one is not. The table shows its "
    "weakest comparison, and “Every comparison” below has the rest.",
    "A verdict holds for the recipe in its row, which need not be the paper's. The second paper's claims are "
    "judged under test-batch statistics, as its figures were.",
    "Sources are in the supplements. “Inferred” marks what we take the main paper, which we have not read, "
    "to conclude from the models and measures in its supplement.",
    "† The supplement does not name its clustering metric. ARI is our guess.",
]
TERMS = [
    "AE and VAE are the plain and the variational autoencoder. FMVAE is a VAE with an isometry term, which "
    "asks the decoder to keep distances. QAE, QVAE and IQVAE are the quotient twins of these three, and pool "
    "over turned copies of each image. CRVAE is a VAE trained to give such copies like codes.",
    "SWN-GCN is the second paper's graph network, and TIGraNet and E(2)-CNN are its baselines. An odd grid "
    "is one that quarter turns preserve at every stride. S is the middle size in that paper's Table 4.",
    "ARI is the adjusted Rand index of a clustering. SVM and RF are classifiers' accuracies, and “6 = 9” "
    "counts those digits as one class. CPRR is the share of correct images that stay correct when turned.",
    "A recipe names its optimiser first. An “ood” data set has classes held out of training.",
]
_COLUMNS = ["Compared", "Published", "Ours", "Difference (95% interval)", "Claimed range"]


def verdict_sections(results: list[DatasetResult]) -> tuple[list[Section], list[Section]]:
    """The section that opens the report, and its appendix. Both are empty if no claim's runs are there."""
    found, by_name = findings(results), {result.name: result for result in results}
    if not found:
        return [], []
    summary, details = [], []
    for finding in found:
        head = [
            finding.claim.text,
            ", ".join(dict.fromkeys(_data(by_name[name]) for name, _ in finding.runs)),
        ]
        decisive = weakest(finding.comparisons)
        verdict = _verdict(decisive) + _guessed(*finding.comparisons)
        summary.append([*head, verdict, *_cells(decisive), finding.claim.source, _recipe(finding, by_name)])
        details += [[*head, _verdict(each) + _guessed(each), *_cells(each)] for each in finding.comparisons]
    header = ["Claim", "Data set", "Verdict", *_COLUMNS]
    caption = "The papers' claims, judged by this run's scores."
    table = Table("verdicts", caption, [*header, "Source", "Recipe"], summary)
    appendix = Table("verdict_comparisons", "The comparisons behind the verdicts.", header, details)
    parts = [Section("The rule", [Bullets(RULE)]), Section("Terms", [Bullets(TERMS)])]
    return [Section("Verdicts", [_tally(found), table], parts)], [Section("Every comparison", [appendix])]


def _tally(found: list[Finding]) -> Paragraph:
    counts = Counter(weakest(finding.comparisons).verdict for finding in found)
    parts = (f"{counts[verdict]} {verdict}" for verdict in (REPRODUCED, NOT_REPRODUCED, UNDECIDED))
    return Paragraph(f"Each claim is judged on each of its data sets: {in_words(parts)}.")


def _data(result: DatasetResult) -> str:
    return result.name if result.split == "test" else f"{result.name} ({result.split})"


def _verdict(comparison: Comparison) -> str:
    return f"{comparison.verdict} ({comparison.obstacle})" if comparison.obstacle else comparison.verdict


def _guessed(*comparisons: Comparison) -> str:
    return " †" if {SCORES[key] for key in CLUSTERING} & {each.score for each in comparisons} else ""


def _cells(comparison: Comparison) -> list[Cell]:
    samples, digits = (comparison.first, comparison.second), comparison.digits
    ours = [sample for sample in samples if not sample.exact]
    difference = "undefined" if comparison.difference is None else f"{comparison.difference:+.{digits}f}"
    if interval := comparison.interval:
        difference += f" ({interval[0]:+.{digits}f} to {interval[1]:+.{digits}f})"
    least, most = comparison.claimed
    printed = [f"{sample.published:g}" for sample in samples if sample.published is not None]
    return [
        f"{comparison.score}: {' vs '.join(sample.label for sample in ours)}",
        # A lone figure would not say which of two models it belongs to.
        " vs ".join(printed) if len(printed) == len(ours) else None,
        " vs ".join(str(Number.over(sample.values, digits=digits)) for sample in ours),
        difference,
        f"above {least:g}" if most == inf else f"between {least:g} and {most:g}",
    ]


def _recipe(finding: Finding, results: dict[str, DatasetResult]) -> str:
    def describe(dataset: str, name: str) -> str:
        model = results[dataset].models[name]
        budget = f"{model.training[0]['steps']:,} steps of {model.recipe['batch_size']}"
        parts = [model.recipe["optimizer"].title(), budget, scale.run_label(results[dataset], model)]
        return ", ".join(filter(None, parts))

    return "; ".join(dict.fromkeys(describe(*run) for run in finding.runs))
