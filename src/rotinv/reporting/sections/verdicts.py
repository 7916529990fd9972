"""A verdict on each of the papers' claims, and every comparison behind them."""

from rotinv.reporting import scale
from rotinv.reporting.claims import ACCURACY_MARGIN, ARI_MARGIN, CLUSTERING, Finding, findings
from rotinv.reporting.document import Bullets, Cell, Number, Section, Table
from rotinv.reporting.evidence import LEAST_SEEDS, Comparison, weakest
from rotinv.reporting.names import SCORES
from rotinv.results import DatasetResult

RULE = [
    f"A comparison needs {LEAST_SEEDS} seeds a side. It is reproduced if the 95% interval of the difference "
    "lies above zero, and not reproduced if it lies below. The interval is Welch's, or Student's against a "
    "fixed figure and between two scores of the same seeds. It covers the seeds, but neither the choice of "
    "images nor, for times, a change in the machine's load.",
    f"“Comparable” scores differ by less than {ACCURACY_MARGIN:g} points of accuracy or {ARI_MARGIN:g} of "
    "ARI, and a score “reaches” a published one unless it falls short by more than that. The whole interval "
    "must lie on one side of these limits.",
    "A claim is reproduced if all its comparisons are, and not reproduced if one is not. The table shows its "
    "weakest comparison, and “Every comparison” below has the rest.",
    "A verdict holds for the recipe in its row, which need not be the paper's. The second paper's claims are "
    "judged under test-batch statistics, as its figures were.",
    "Sources are in the supplements. “Inferred” marks what we take the main paper, which we have not read, "
    "to conclude from the models and measures in its supplement.",
    "† The supplement does not name its clustering metric. ARI is our guess.",
]
_COLUMNS = ["Compared", "Published", "Ours", "Difference (95% interval)"]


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
    return [Section("Verdicts", [table, Bullets(RULE)])], [Section("Every comparison", [appendix])]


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
    printed = [f"{sample.published:g}" for sample in samples if sample.published is not None]
    return [
        f"{comparison.score}: {' vs '.join(sample.label for sample in ours)}",
        # A lone figure would not say which of two models it belongs to.
        " vs ".join(printed) if len(printed) == len(ours) else None,
        " vs ".join(str(Number.over(sample.values, digits=digits)) for sample in ours),
        difference,
    ]


def _recipe(finding: Finding, results: dict[str, DatasetResult]) -> str:
    def describe(dataset: str, name: str) -> str:
        model = results[dataset].models[name]
        budget = f"{model.training[0]['steps']:,} steps of {model.recipe['batch_size']}"
        parts = [model.recipe["optimizer"].title(), budget, scale.run_label(results[dataset], model)]
        return ", ".join(filter(None, parts))

    return "; ".join(dict.fromkeys(describe(*run) for run in finding.runs))
