"""A verdict on each of the papers' claims, and every comparison behind them."""

from rotinv.reporting import scale
from rotinv.reporting.claims import CLASSIFIERS, CLUSTERING, MARGINS, Finding, findings
from rotinv.reporting.document import Bullets, Cell, Number, Section, Table
from rotinv.reporting.evidence import LEAST_SEEDS, Comparison, weakest
from rotinv.reporting.names import SCORES
from rotinv.results import DatasetResult

RULE = [
    f"A comparison needs {LEAST_SEEDS} seeds a side. It is reproduced if the 95% interval of the difference "
    "lies above zero, and not reproduced if it lies below. The interval is Welch's, or Student's against a "
    "fixed figure and between two scores of the same seeds. It covers the seeds, not the choice of images.",
    f"“Comparable” means an interval within ±{MARGINS[CLASSIFIERS[0]]:g} points of accuracy, or "
    f"±{MARGINS[CLUSTERING[0]]:g} of ARI. It is not reproduced if the interval lies wholly outside.",
    "A claim is reproduced if all its comparisons are, and not reproduced if one is not. The table shows its "
    "weakest comparison, and “Every comparison” below has the rest.",
    "A verdict holds for the recipe in its row, which need not be the paper's. The second paper's claims are "
    "judged under test-batch statistics, as its figures were.",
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
        head = [finding.claim, ", ".join(dict.fromkeys(dataset for dataset, _ in finding.runs))]
        decisive = weakest(finding.comparisons)
        verdict = decisive.verdict + _guessed(*finding.comparisons)
        summary.append([*head, verdict, *_cells(decisive), _recipe(finding, by_name)])
        details += [[*head, each.verdict + _guessed(each), *_cells(each)] for each in finding.comparisons]
    header = ["Claim", "Data set", "Verdict", *_COLUMNS]
    table = Table(
        "verdicts", "The papers' claims, computed from this run's scores.", [*header, "Recipe"], summary
    )
    appendix = Table("verdict_comparisons", "The comparisons behind the verdicts.", header, details)
    return [Section("Verdicts", [table, Bullets(RULE)])], [Section("Every comparison", [appendix])]


def _guessed(*comparisons: Comparison) -> str:
    return " †" if {SCORES[key] for key in CLUSTERING} & {each.score for each in comparisons} else ""


def _cells(comparison: Comparison) -> list[Cell]:
    samples, digits = (comparison.first, comparison.second), comparison.digits
    ours = [sample for sample in samples if not sample.exact]
    difference = f"{comparison.difference:+.{digits}f}"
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

    # Of two labels that start alike, the longer says all that the shorter does.
    labels = list(dict.fromkeys(describe(*run) for run in finding.runs))
    return "; ".join(a for a in labels if not any(b != a and b.startswith(f"{a},") for b in labels))
