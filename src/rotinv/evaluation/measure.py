"""Every measure of one seed of one model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rotinv.data.dataset import DatasetInfo, Split, load_info, load_split
from rotinv.evaluation import discovery, latent_scores
from rotinv.evaluation.angle_scores import Measurements, add_accuracies, add_deltas
from rotinv.evaluation.geometry import distortion, jacobian_r2
from rotinv.evaluation.latent_scores import Labelled, Projection
from rotinv.evaluation.options import EvaluationOptions
from rotinv.evaluation.svm import RbfSvm
from rotinv.features import SPLITS, STATISTICS, Features, is_digits, is_own


@dataclass(frozen=True)
class Data:
    info: DatasetInfo
    #: The name of the scored part.
    split: str
    train_labels: np.ndarray
    scored: Split
    #: A user's images, in the order of `Features.all_images`.
    everything: Split | None

    @classmethod
    def load(cls, folder: Path, split: str) -> "Data":
        info = load_info(folder)
        parts = {part: load_split(folder, part) for part in (SPLITS if is_own(info) else ("train", split))}
        everything = None
        if is_own(info):
            columns = zip(*((part.images, part.labels, part.names) for part in parts.values()), strict=True)
            everything = Split(*map(np.concatenate, columns))
        return cls(info, split, parts["train"].labels, parts[split], everything)


def measure(
    features: Features, name: str, model: dict[str, Any], data: Data, options: EvaluationOptions
) -> tuple[Measurements, dict[str, np.ndarray]]:
    """The scores, and the clusters and outliers of a user's images. `model` is its entry in the index."""
    measured, arrays = Measurements(), {}
    if model["uses_labels"] and not model["has_batch_norm"] and features.turned:
        # Such a network has no statistics to change.
        features.turned = dict.fromkeys(STATISTICS, features.turned["running"])
        features.predictions = dict.fromkeys(STATISTICS, features.predictions["running"])

    project = Projection(features.train, options.max_dimensions)
    train = Labelled(project(features.train), data.train_labels[: len(features.train)])
    has_classes = len(np.unique(train.labels)) > 1
    if has_classes:
        _add_label_scores(measured, features, train, project, data, options)
    add_deltas(measured, features)
    if features.exact_metric is not None and features.approximate_metric is not None:
        measured.scores["distortion"] = distortion(features.exact_metric)
        measured.scores["jacobian_r2"] = jacobian_r2(features.exact_metric, features.approximate_metric)

    if data.everything is not None and features.all_images is not None:
        points = Projection(features.all_images, options.max_dimensions)(features.all_images)
        found = {"outliers": discovery.find_outliers(points, data.everything, options.outliers)}
        if not has_classes:
            found["clusters"], measured.scores["silhouette"] = discovery.find_clusters(
                points, data.everything, options
            )
        arrays = {f"{kind}/{name}/{key}": array for kind in found for key, array in found[kind].items()}
    return measured, arrays


def _add_label_scores(
    measured: Measurements,
    features: Features,
    train: Labelled,
    project: Projection,
    data: Data,
    options: EvaluationOptions,
) -> None:
    known = ~np.isin(data.scored.labels, data.info.held_out)
    # A classifier is scored on turned images, as the autoencoders are on mnist360.
    turned = features.random if features.random_predictions is not None else None
    points = project(features.scored if turned is None else turned)
    rows = known[: len(points)]
    scored = Labelled(points[rows], data.scored.labels[: len(points)][rows])

    svm = RbfSvm(train.points, train.labels, options.svm_c)
    if rows.any():
        measured.scores |= latent_scores.clustering_scores(train, scored, options)
        measured.scores |= latent_scores.classifier_scores(train, scored, svm, options)
    if data.info.held_out:
        measured.scores |= latent_scores.detection_scores(train, points, ~rows)

    if features.random is not None and features.random_predictions is None:
        # A model without a head of its own answers through its SVM.
        features.random_predictions = svm.predict(project(features.random))
        for statistics, by_angle in features.turned.items():
            features.predictions[statistics] = np.stack([svm.predict(project(rows)) for rows in by_angle])
    add_accuracies(measured, features, data.scored.labels, known, is_digits(data.info))
