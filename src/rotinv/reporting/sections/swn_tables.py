"""Tables 1 to 4 of the SWN-GCN supplement. Each is left out if none of its models was run."""

from itertools import groupby, pairwise, zip_longest

from rotinv.reporting.document import Cell, Number, Table
from rotinv.reporting.names import ABLATED, ABLATION, SCORES, STATISTICS, model_title
from rotinv.reporting.published import SWN_GCN_WIDTHS
from rotinv.reporting.scale import run_label
from rotinv.reporting.scores import published_score, score
from rotinv.results import DatasetResult, ModelResult

_BOTH_MODES = ("", "_batch_stats")
_PAIRS = ("cprr_0_30", "cprr_0_60", "cprr_30_60")


def supplement_tables(results: list[DatasetResult]) -> list[Table]:
    tables = [_table_1(results), _table_2(results), _table_3(results), _table_4(results), _sizes(results)]
    return [table.without_empty_columns() for table in tables if table.rows]


def _table_1(results: list[DatasetResult]) -> Table:
    rows: list[list[Cell]] = []
    for result in results:
        model = result.models.get("swn_gcn")
        for suffix, statistics in STATISTICS.items():
            if model and f"accuracy{suffix}" in model.scores:
                keys = [f"accuracy{suffix}", f"accuracy_69{suffix}"]
                ours, merged = (score(model, key, digits=2) for key in keys)
                theirs, theirs_merged = (published_score(result, "swn_gcn", key) for key in keys)
                rows.append([result.name, statistics, ours, theirs, merged, theirs_merged])
                rows[-1].append(run_label(result, model))
    header = ["Data set", "Statistics", "Ours", "Published", "Ours, 6 = 9", "Published, 6 = 9", "Run"]
    caption = (
        "As Table 1. SWN-GCN's accuracy in percent, as the mean over twelve angles, by the statistics that "
        "BatchNorm uses. The authors' code scores the digits 6 and 9 as one class (6 = 9)."
    )
    return Table("table_1", caption, header, rows)


def _table_2(results: list[DatasetResult]) -> Table:
    def layers(inputs: int, widths: list[int]) -> list[str]:
        return [f"{before} → {after} → {after}" for before, after in pairwise([inputs, *widths])]

    ours = {
        f"Ours, {result.name}": layers(result.info["channels"], result.models["swn_gcn"].layer_widths)
        for result in results
        if "swn_gcn" in result.models
    }
    rows: list[list[Cell]] = []
    for cells, run in groupby(
        enumerate(zip_longest(layers(3, SWN_GCN_WIDTHS), *ours.values())), lambda x: x[1]
    ):
        rows.append([", ".join(str(index) for index, _ in run), *cells])
    caption = (
        "As Table 2. SWN-GCN's channels in each layer: its input, and the outputs of its two 1×1 "
        "convolutions."
    )
    return Table("table_2", caption, ["Layers", "Published", *ours], rows if ours else [])


def _table_3(results: list[DatasetResult]) -> Table:
    rows: list[list[Cell]] = []
    for result in results:
        for name, model in result.models.items():
            if name in ABLATED or not model.uses_labels or not model.cprr:
                continue
            lead, label = [result.name, model_title(name)], run_label(result, model)
            for suffix in _BOTH_MODES:
                if any(ours := [score(model, key + suffix) for key in _PAIRS]):
                    theirs = [published_score(result, name, key + suffix) for key in _PAIRS]
                    rows.append([*lead, STATISTICS[suffix], *ours, *theirs, label])
    theirs_header = [SCORES[key].replace("CPRR", "Published") for key in _PAIRS]
    header = ["Data set", "Model", "Statistics", *(SCORES[key] for key in _PAIRS), *theirs_header, "Run"]
    caption = (
        "As Table 3. CPRR: of the images classified correctly at the first angle, the share still correct at "
        "the second. The published figures are for CIFAR-10 under test-batch statistics, and stand only "
        "there."
    )
    return Table("table_3", caption, header, rows)


def _table_4(results: list[DatasetResult]) -> Table:
    rows: list[list[Cell]] = []
    for result in results:
        for norm, sizes in ABLATION.items():
            models = [result.models.get(name) for name in sizes.values()]
            label = run_label(result, *filter(None, models))
            for suffix in _BOTH_MODES:
                if any(ours := [score(m, f"accuracy{suffix}") if m else None for m in models]):
                    theirs = [published_score(result, name, f"accuracy{suffix}") for name in sizes.values()]
                    rows.append([result.name, norm, STATISTICS[suffix], *ours, *theirs, label])
    titles = list(ABLATION["with BatchNorm"])
    header = ["Data set", "Network", "Statistics", *titles, *(f"Published {size}" for size in titles), "Run"]
    caption = (
        "As Table 4. Accuracy in percent over twelve angles, by size and BatchNorm. The published figures "
        "are for CIFAR-10 under test-batch statistics, and stand only there. In a narrowed run, S is the "
        "narrower network that the next table gives, not the published one."
    )
    return Table("table_4", caption, header, rows)


def _sizes(results: list[DatasetResult]) -> Table:
    def widths(model: ModelResult) -> str:
        return ", ".join(f"{len(list(run))} × {width}" for width, run in groupby(model.layer_widths))

    rows: list[list[Cell]] = [
        [result.name, ABLATED[name], widths(model), Number(model.parameters, 0)]
        for result in results
        for name, model in result.models.items()
        if name in ABLATED
    ]
    header = ["Data set", "Network", "Layers × channels", "Parameters, with the head"]
    caption = (
        "The networks of Table 4. The supplement does not list its own. The multiples of S count the layers' "
        "parameters without the head, which is a large part of a narrowed network."
    )
    return Table("table_4_networks", caption, header, rows)
