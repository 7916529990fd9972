"""The IQVAE study: a subsection for each data set."""

import numpy as np

from rotinv.reporting import published
from rotinv.reporting.document import Block, Cell, Figure, Number, Paragraph, Section, Table
from rotinv.reporting.figures import curves, mosaics
from rotinv.reporting.names import SCORES, model_title
from rotinv.reporting.scale import run_label
from rotinv.reporting.scores import published_score, record, score
from rotinv.reporting.sections import common
from rotinv.reporting.study import arrays_by_model, dataset_title
from rotinv.results import DatasetResult

#: The supplement's numbers for a data set's sample figure and its UMAP.
_FIGURES = {
    "mnist120": ("S2", "S5"),
    "mnist360": ("S2", "S6"),
    "wm38": ("S3", "S7"),
    "sipakmed": ("S4", "S8"),
}
_PAIRS_PER_FIGURE = 23


def iqvae_study(results: list[DatasetResult]) -> Section:
    introduction = (
        f"After {published.IQVAE_PAPER}. Figure and table numbers are its supplement's. The only published "
        "scores that we hold are those of Table S1, which does not name its metrics: ARI for clustering and "
        "accuracy for classifiers are our reading."
    )
    sections = [Section(dataset_title(result), _blocks(result)) for result in results]
    return Section("Isometric quotient VAEs", [Paragraph(introduction)], sections)


def _blocks(result: DatasetResult) -> list[Block]:
    if result.info["held_out"]:
        return [*common.detection_scores(result), *common.umaps(result)]
    leads = [f"As Figure {number}. " for number in _FIGURES.get(result.name, ())] or ["", ""]
    return [
        *common.samples(result, leads[0]),
        *common.latent_scores(result),
        *common.umaps(result, leads[1]),
        *_table_s1(result),
        *_figure_s1(result),
        *_interpolations(result),
    ]


def _table_s1(result: DatasetResult) -> list[Table]:
    if not result.models.keys() >= {"iqvae", "iqvae_exact"}:
        return []
    rows: list[list[Cell]] = []
    for jacobian, name in (("exact", "iqvae_exact"), ("approximate", "iqvae")):
        model = result.models[name]
        ours = [score(model, key) for key in common.MAIN_SCORES]
        machine = model.training[0]["hardware"]
        rows.append([jacobian, "ours", *ours, record(model, "seconds_per_epoch", 2), machine])
        rows[-1].append(run_label(result, model))
        if seconds := published.SECONDS_PER_EPOCH.get(result.name, {}).get(name):
            theirs = [published_score(result, name, key) for key in common.MAIN_SCORES]
            rows.append([jacobian, "published", *theirs, Number(seconds, 2), "8 V100 GPUs", None])
    header = ["Jacobian", "Source", *(SCORES[key] for key in common.MAIN_SCORES), "Seconds per epoch"]
    caption = (
        f"As Table S1. IQVAE on {result.name} with the exact and the approximate Jacobian, in percent. "
        f"Our epoch is {result.info['counts']['train']:,} images."
    )
    return [
        Table(f"{result.name}_table_s1", caption, [*header, "Hardware", "Run"], rows).without_empty_columns()
    ]


def _figure_s1(result: DatasetResult) -> list[Figure]:
    if "iqvae" not in result.models or result.name not in published.JACOBIAN_R2:
        return []
    model = result.models["iqvae"]
    histories = [
        np.array(
            [(row["epoch"], row["jacobian_r2"]) for row in seed["history"] if "jacobian_r2" in row], float
        )
        for seed in model.training
    ]
    if not all(map(len, histories)):
        return []
    caption = (
        "As Figure S1. R² between the exact and the approximate pullback metrics, as (N, n²), on validation "
        f"images during training, with the approximation in {model.training[0]['precision']}; "
        "a line for each seed."
    )
    if final := score(model, "jacobian_r2"):
        caption += f" On the {result.split} images the trained model has {final}, in float32."
    files = curves.jacobian_fit({model_title("iqvae"): histories}, published.JACOBIAN_R2[result.name])
    return [Figure(f"{result.name}_jacobian_r2", caption, files)]


def _interpolations(result: DatasetResult) -> list[Figure]:
    strips = arrays_by_model(result, "interpolations/{}")
    if not strips:
        return []
    classes = result.info["classes"]
    pairs = [f"{classes[start]} → {classes[end]}" for start, end in result.arrays["interpolations/pairs"]]
    figures = []
    for page, start in enumerate(range(0, len(pairs), _PAIRS_PER_FIGURE), 1):
        rows = slice(start, start + _PAIRS_PER_FIGURE)
        files = mosaics.interpolations(
            {model_title(name): s[rows] for name, s in strips.items()}, pairs[rows]
        )
        caption = (
            "As Figures S9 and S10. Decoded straight lines between the codes of two digits: pairs "
            f"{start + 1} to {start + len(pairs[rows])} of {len(pairs)}. A quotient model decodes in a pose "
            "of its own."
        )
        figures.append(Figure(f"{result.name}_interpolations_{page}", caption, files))
    return figures
