"""Scores by angle, for each kind of BatchNorm statistics."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rotinv.evaluation.invariance import cprr, delta_cos, delta_l2, mean_or_none, merge_six_and_nine
from rotinv.features import ANGLES, STATISTICS, Features, at_every_angle

CPRR_PAIRS = ((0, 30), (0, 60), (30, 60))
DELTAS = {"delta_l2": delta_l2, "delta_cos": delta_cos}


@dataclass
class Measurements:
    """One seed's share of the fields of the same names in results.ModelResult."""

    scores: dict[str, float | None] = field(default_factory=dict)
    by_angle: dict[str, list[float | None]] = field(default_factory=dict)
    cprr: dict[str, list[list[float | None]]] = field(default_factory=dict)
    by_batch: dict[str, dict[str, Any]] = field(default_factory=dict)


def add_deltas(measured: Measurements, features: Features) -> None:
    for name, delta in DELTAS.items():
        for statistics, turned in features.turned.items():
            key = name + STATISTICS[statistics]
            measured.by_angle[key] = [delta(turned[0], at_angle) for at_angle in at_every_angle(turned)]
            # At 0° there is no change to measure.
            measured.scores[key] = _mean(measured.by_angle[key][1:])
        if features.random is not None:
            measured.scores[f"{name}_random"] = delta(
                features.scored[: len(features.random)], features.random
            )


def add_accuracies(
    measured: Measurements, features: Features, labels: np.ndarray, known: np.ndarray, digits: bool
) -> None:
    """Scores the predictions on the `known` images: those whose class is not held out."""

    def correct(predictions: np.ndarray, merged: bool = False) -> np.ndarray:
        count = predictions.shape[-1]
        answers, truth = predictions[..., known[:count]], labels[:count][known[:count]]
        return merge_six_and_nine(answers) == merge_six_and_nine(truth) if merged else answers == truth

    accuracies = {"accuracy": False, "accuracy_69": True} if digits else {"accuracy": False}
    for statistics, stored in features.predictions.items():
        suffix, predictions = STATISTICS[statistics], at_every_angle(stored)
        for name, merged in accuracies.items():
            measured.by_angle[name + suffix] = [mean_or_none(row) for row in correct(predictions, merged)]
            measured.scores[name + suffix] = _mean(measured.by_angle[name + suffix])
        rows = correct(predictions)
        matrix = measured.cprr["cprr" + suffix] = [[cprr(before, after) for after in rows] for before in rows]
        for start, end in CPRR_PAIRS:
            measured.scores[f"cprr_{start}_{end}{suffix}"] = matrix[ANGLES.index(start)][ANGLES.index(end)]

    if features.random_predictions is not None:
        for name, merged in accuracies.items():
            measured.scores[f"{name}_random"] = mean_or_none(correct(features.random_predictions, merged))
        upright = correct(features.predictions["running"][0])
        measured.scores["accuracy_upright"] = mean_or_none(upright)
        measured.scores["cprr_0_random"] = cprr(upright, correct(features.random_predictions))

    for key, predictions in features.by_batch.items():
        order, size = key.split("/")
        measured.by_batch.setdefault(order, {})[size] = mean_or_none(correct(predictions))


def _mean(values: list[float | None]) -> float | None:
    return mean_or_none(np.array([value for value in values if value is not None]))
