"""The SWN-GCN study: the supplement's tables, then each data set by angle."""

from dataclasses import replace

import numpy as np

from rotinv.reporting.document import Block, Cell, Figure, Number, Paragraph, Section, Table
from rotinv.reporting.figures import curves
from rotinv.reporting.names import ABLATED, STATISTICS, model_title
from rotinv.reporting.published import SWN_GCN_PAPER
from rotinv.reporting.render.csv_table import csv_table
from rotinv.reporting.scale import run_label
from rotinv.reporting.scores import mean_over_seeds, score
from rotinv.reporting.sections import common
from rotinv.reporting.sections.swn_tables import supplement_tables
from rotinv.reporting.study import dataset_title
from rotinv.results import DatasetResult


def swn_gcn_study(results: list[DatasetResult]) -> Section:
    introduction = (
        f"After {SWN_GCN_PAPER}. Table numbers are its supplement's. Models train on upright images and are "
        "tested at 0°, 30°, …, 330°. The authors' headline figures normalise with the statistics of each "
        "test batch, which makes an image's result depend on the others in its batch. Where no statistics "
        "are named here, they are the running ones from training."
    )
    sections = [Section(dataset_title(result), _blocks(result)) for result in results]
    return Section("SWN-GCN", [Paragraph(introduction), *supplement_tables(results)], sections)


def _blocks(everything: DatasetResult) -> list[Block]:
    # Six more variants of one network would crowd the figures.
    models = {name: model for name, model in everything.models.items() if name not in ABLATED}
    result = replace(everything, models=models or everything.models)
    remark = "A model that saw labels is scored on images turned by random angles, any other on upright ones."
    return [
        *common.samples(result),
        *_accuracy_by_angle(result),
        *_polar_plot(result),
        *_deltas(result),
        *_cprr(result),
        *_by_batch(result),
        *common.umaps(result),
        *common.latent_scores(everything, remark),
        *common.detection_scores(everything),
    ]


def _curves(result: DatasetResult, key: str, scale: float = 1) -> curves.Curves:
    return {
        model_title(name): scale * mean_over_seeds(model.by_angle[key])
        for name, model in result.models.items()
        if key in model.by_angle
    }


def _accuracy_by_angle(result: DatasetResult) -> list[Table]:
    tables = []
    for key, remark in (("accuracy", ""), ("accuracy_69", ", with 6 and 9 as one class")):
        rows: list[list[Cell]] = []
        for name, model in result.models.items():
            for suffix, statistics in STATISTICS.items():
                if (seeds := model.by_angle.get(key + suffix)) and (model.has_batch_norm or not suffix):
                    means = [replace(Number.over(at, 100), spread=None) for at in zip(*seeds, strict=True)]
                    rows.append(
                        [
                            model_title(name),
                            statistics if model.has_batch_norm else None,
                            *means,
                            score(model, key + suffix),
                        ]
                    )
                    rows[-1].append(run_label(result, model))
        header = ["Model", "Statistics", *(f"{angle:g}°" for angle in result.angles), "Mean", "Run"]
        caption = f"Accuracy on {result.name} by angle{remark}, in percent, as means over the seeds."
        tables.append(Table(f"{result.name}_{key}_by_angle", caption, header, rows))
    return [table.without_empty_columns() for table in tables if table.rows]


def _polar_plot(result: DatasetResult) -> list[Figure]:
    panels = {
        f"{STATISTICS[suffix].capitalize()} statistics": found
        for suffix in ("", "_batch_stats")
        if (found := _curves(result, f"accuracy{suffix}", 100))
    }
    if not panels:
        return []
    files = curves.polar_accuracy(result.angles, panels, [model_title(name) for name in result.models])
    caption = "Accuracy by the angle that the images are turned by. An invariant model draws a circle."
    return [Figure(f"{result.name}_accuracy_polar", caption, files)]


def _deltas(result: DatasetResult) -> list[Figure]:
    panels = {"δ L2 (lower is better)": "delta_l2", "δ cos (higher is better)": "delta_cos"}
    drawn = {title: found for title, key in panels.items() if (found := _curves(result, key))}
    if not drawn:
        return []
    caption = (
        "How far a turn moves the features z, as means over images and seeds: δ L2 is the length of the "
        "change relative to that of z, and δ cos the absolute cosine between z before and after."
    )
    files = curves.by_angle(result.angles, drawn, [model_title(name) for name in result.models])
    return [Figure(f"{result.name}_delta", caption, files)]


def _cprr(result: DatasetResult) -> list[Figure]:
    matrices = {
        model_title(name): mean_over_seeds(model.cprr["cprr"])
        for name, model in result.models.items()
        if "cprr" in model.cprr
    }
    if not matrices:
        return []
    caption = "CPRR for every pair of angles, under running statistics."
    if any(np.isnan(matrix).any() for matrix in matrices.values()):
        caption += " A white row is undefined: no image was correct at its angle."
    files = curves.cprr_matrices(result.angles, matrices) | {"csv": csv_table(_cprr_pairs(result)).encode()}
    return [Figure(f"{result.name}_cprr", caption, files)]


def _cprr_pairs(result: DatasetResult) -> Table:
    """The numbers behind the heat maps, for every kind of statistics."""
    rows: list[list[Cell]] = [
        [
            model_title(name),
            statistics,
            Number(start, 0),
            *(Number.over(pair, digits=3) for pair in zip(*(seed[row] for seed in seeds), strict=True)),
        ]
        for name, model in result.models.items()
        for suffix, statistics in STATISTICS.items()
        if (seeds := model.cprr.get(f"cprr{suffix}"))
        for row, start in enumerate(result.angles)
    ]
    header = ["Model", "Statistics", "From", *(f"To {angle:g}°" for angle in result.angles)]
    return Table(f"{result.name}_cprr", f"CPRR on {result.name} for every pair of angles.", header, rows)


def _by_batch(result: DatasetResult) -> list[Table]:
    orders = [
        (name, order, by_size)
        for name, model in result.models.items()
        for order, by_size in model.by_batch.items()
    ]
    if not orders:
        return []
    sizes = sorted({size for _, _, by_size in orders for size in by_size}, key=int)
    rows: list[list[Cell]] = [
        [
            model_title(name),
            "sorted by class" if order == "sorted" else order,
            *(Number.over(by_size[size], 100) if size in by_size else None for size in sizes),
            score(result.models[name], "accuracy_upright"),
            run_label(result, result.models[name]),
        ]
        for name, order, by_size in orders
    ]
    header = ["Model", "Batches", *(f"Size {size}" for size in sizes), "Running statistics", "Run"]
    caption = (
        f"Upright accuracy on {result.name} in percent under test-batch statistics, by the size and order of "
        "the batches. Under running statistics neither matters, which makes them the ones to deploy."
    )
    return [Table(f"{result.name}_by_batch", caption, header, rows).without_empty_columns()]
