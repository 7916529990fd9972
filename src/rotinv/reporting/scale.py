"""How a run falls short of its paper's, judged by what was run and never by the profile's name."""

from math import isclose

from rotinv.reporting import published
from rotinv.reporting.study import is_users
from rotinv.results import DatasetResult, ModelResult

#: Removing duplicate wafers loses 3% of the images.
_WHOLE = 0.9

LEGEND = (
    "“Short” marks fewer epochs than the paper's, “narrowed” a smaller network than the full-size one, "
    "“subset” a part of the published data, and “other recipe” another optimiser, rate or batch size."
)


def _source(result: DatasetResult) -> str:
    return result.info["source"].removesuffix("_sample")


def papers_training(result: DatasetResult, model: ModelResult) -> published.Training | None:
    if is_users(result) or not model.training[0]["steps"]:
        return None
    if model.uses_labels:
        return published.CLASSIFIER_TRAINING
    # On data that the paper has no autoencoder for, the digits' schedule is the yardstick.
    return published.AUTOENCODER_TRAINING.get(_source(result), published.AUTOENCODER_TRAINING["mnist"])


def is_subset(result: DatasetResult) -> bool:
    info, full = result.info, published.FULL_SIZES.get(_source(result), 0)
    known = 1 - len(info["held_out"]) / max(1, len(info["classes"]))
    return min(info["source_count"], sum(info["counts"].values()) / known) < _WHOLE * full


def _is_narrowed(model: ModelResult) -> bool:
    full = published.SWN_GCN_WIDTHS
    layers = model.options.get("layers", full) if model.kind == "swn_gcn" else full
    return model.options.get("width", 1) < 1 or sum(layers) < sum(full)


def shortfalls(result: DatasetResult, model: ModelResult) -> list[str]:
    """Those words of LEGEND that apply."""
    if is_users(result):
        return []
    paper, recipe = papers_training(result, model), model.recipe
    applies = {
        "short": paper and model.training[0]["epochs"] < 0.99 * paper.epochs,
        "narrowed": _is_narrowed(model),
        "subset": is_subset(result),
        "other recipe": paper
        and not (
            recipe["optimizer"] == "adam"
            and recipe["batch_size"] == paper.batch_size
            and isclose(recipe["learning_rate"], paper.learning_rate)
        ),
    }
    return [word for word, true in applies.items() if true]


def run_label(result: DatasetResult, *models: ModelResult) -> str:
    """For a table's "Run" column: the shortfalls in scale of any of the models."""
    found = {word for model in models for word in shortfalls(result, model)}
    return ", ".join(word for word in ("short", "narrowed", "subset") if word in found)
