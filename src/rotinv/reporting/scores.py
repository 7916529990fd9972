"""Scores as table cells, as curves, and as the JSON files that DVC compares."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from rotinv.reporting.document import Cell, Number, Table
from rotinv.reporting.names import SCORES, model_title
from rotinv.reporting.published import published
from rotinv.reporting.scale import run_label
from rotinv.reporting.study import Study
from rotinv.results import DatasetResult, ModelResult

_NOT_PERCENT = ("cprr", "delta", "distortion", "jacobian", "silhouette")
_LOWER_IS_BETTER = ("delta_l2", "distortion")


def score(model: ModelResult, key: str, digits: int = 1) -> Number | None:
    """None if the score was not measured. `digits` are those of a percentage."""
    if key not in model.scores:
        return None
    if key.startswith(_NOT_PERCENT):
        return Number.over(model.scores[key], digits=3)
    return Number.over(model.scores[key], 100, digits)


def published_score(result: DatasetResult, model: str, key: str) -> Number | None:
    value = published(result.name, model, key)
    return None if value is None else Number(value, digits=len(str(value).partition(".")[2]))


def record(model: ModelResult, key: str, digits: int = 0) -> Number:
    """A field of the training records."""
    return Number.over([seed[key] for seed in model.training], digits=digits)


def score_column(models: Iterable[ModelResult], key: str) -> list[Number | None]:
    """With the best mean marked, if it stands out in the digits shown."""
    cells = [score(model, key) for model in models]
    shown = [None if cell is None or cell.value is None else round(cell.value, cell.digits) for cell in cells]
    values = {value for value in shown if value is not None}
    if len(values) < 2:
        return cells
    best = min(values) if key.startswith(_LOWER_IS_BETTER) else max(values)
    return [cell and replace(cell, best=value == best) for cell, value in zip(cells, shown, strict=True)]


def score_tables(name: str, caption: str, result: DatasetResult, keys: Sequence[str]) -> list[Table]:
    """A table with a row for each model that has one of the scores, or no table if none has."""
    models = {name: model for name, model in result.models.items() if model.scores.keys() & keys}
    columns: list[Sequence[Cell]] = [
        [model_title(name) for name in models],
        *(score_column(models.values(), key) for key in keys),
        ["yes" if model.uses_labels else "" for model in models.values()],
        [run_label(result, model) for model in models.values()],
    ]
    header = ["Model", *(SCORES[key] for key in keys), "Saw labels", "Run"]
    table = Table(f"{result.name}_{name}", caption, header, list(zip(*columns, strict=True)))
    return [table.without_empty_columns()] if models else []


def mean_over_seeds(seeds: Sequence) -> np.ndarray:
    """NaN where no seed has a value."""
    return np.ma.masked_invalid(np.array(seeds, dtype=float)).mean(axis=0).filled(np.nan)


def metrics_json(study: Study) -> str:
    def means(model: ModelResult) -> dict[str, float]:
        values = {key: Number.over(seeds).value for key, seeds in model.scores.items()}
        # Adding zero turns -0.0 into 0.0.
        return {key: round(value, 4) + 0.0 for key, value in values.items() if value is not None}

    return _json({r.name: {name: means(model) for name, model in r.models.items()} for r in study.results})


def timings_json(study: Study) -> str:
    def times(model: ModelResult) -> dict[str, float]:
        return {
            key: round(record(model, key).value or 0, 2) for key in ("train_seconds", "seconds_per_epoch")
        }

    return _json({r.name: {name: times(model) for name, model in r.models.items()} for r in study.results})


def _json(values: dict) -> str:
    return json.dumps(values, indent=2, sort_keys=True, allow_nan=False) + "\n"
