"""Clustering, classifier and out-of-distribution scores: fitted on training features, scored on others."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.mixture import GaussianMixture

from rotinv.evaluation.invariance import mean_or_none
from rotinv.evaluation.mahalanobis import MahalanobisDetector
from rotinv.evaluation.options import EvaluationOptions
from rotinv.evaluation.svm import RbfSvm

Scores = dict[str, float | None]


@dataclass(frozen=True)
class Labelled:
    points: np.ndarray
    labels: np.ndarray


class Projection:
    """Onto the leading principal axes of the training features, unscaled. Narrow features pass unchanged."""

    def __init__(self, train: np.ndarray, dimensions: int) -> None:
        self.axes: np.ndarray | None = None
        if train.shape[1] > dimensions:
            self.axes = np.linalg.eigh(np.cov(train, rowvar=False, bias=True))[1][:, ::-1][:, :dimensions]

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return features.astype(np.float64) if self.axes is None else features @ self.axes


def best_match_accuracy(labels: np.ndarray, clusters: np.ndarray) -> float:
    """Accuracy under the best one-to-one pairing of clusters with classes."""
    counts = metrics.cluster.contingency_matrix(labels, clusters)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels))


def fit_kmeans(points: np.ndarray, clusters: int, options: EvaluationOptions) -> KMeans:
    points = points[: options.cluster_images]
    kmeans = KMeans(min(clusters, len(points)), n_init=options.kmeans_restarts, random_state=options.seed)
    return kmeans.fit(points)


def clustering_scores(train: Labelled, scored: Labelled, options: EvaluationOptions) -> Scores:
    classes = len(np.unique(train.labels))
    points = train.points[: max(options.cluster_images, classes)]
    # The ridge on the mixture's covariances follows the features' scale, so that none is ever singular.
    ridge = 1e-6 * (points.var(axis=0).max() or 1.0) + 1e-12 * np.abs(points).max() ** 2
    mixture = GaussianMixture(
        classes, n_init=options.gmm_restarts, reg_covar=ridge, random_state=options.seed
    )
    scores: Scores = {}
    for name, fitted in (("kmeans", fit_kmeans(points, classes, options)), ("gmm", mixture.fit(points))):
        clusters = fitted.predict(scored.points)
        scores[f"{name}_ari"] = float(metrics.adjusted_rand_score(scored.labels, clusters))
        scores[f"{name}_nmi"] = float(metrics.normalized_mutual_info_score(scored.labels, clusters))
        scores[f"{name}_accuracy"] = best_match_accuracy(scored.labels, clusters)
    return scores


def classifier_scores(train: Labelled, scored: Labelled, svm: RbfSvm, options: EvaluationOptions) -> Scores:
    forest = RandomForestClassifier(options.trees, random_state=options.seed).fit(train.points, train.labels)
    return {
        name: mean_or_none(classifier.predict(scored.points) == scored.labels)
        for name, classifier in (("svm", svm), ("rf", forest))
    }


def detection_scores(train: Labelled, points: np.ndarray, held_out: np.ndarray) -> Scores:
    """How well the Mahalanobis distance finds the `held_out` points, which are the positive class."""
    scores: Scores = {"auroc": None, "auprc": None, "ood_share": mean_or_none(held_out)}
    if held_out.any() and not held_out.all():
        distances = -MahalanobisDetector().fit(train.points, train.labels).score_samples(points)
        scores["auroc"] = float(metrics.roc_auc_score(held_out, distances))
        scores["auprc"] = float(metrics.average_precision_score(held_out, distances))
    return scores
