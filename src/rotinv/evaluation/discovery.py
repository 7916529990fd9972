"""Clusters and outliers among all of a user's images."""

import numpy as np
from sklearn.metrics import silhouette_score

from rotinv.data.dataset import Split
from rotinv.evaluation.latent_scores import fit_kmeans
from rotinv.evaluation.mahalanobis import MahalanobisDetector
from rotinv.evaluation.options import EvaluationOptions
from rotinv.features import to_bytes

# The silhouette's cost is quadratic.
SILHOUETTE_IMAGES = 5000


def find_clusters(
    points: np.ndarray, images: Split, options: EvaluationOptions
) -> tuple[dict[str, np.ndarray], float | None]:
    """The k-means clusters, largest first, with the images nearest each centre; and their silhouette.

    A cluster with too few images is padded with black images and empty names.
    """
    order = np.random.default_rng(options.seed).permutation(len(points))
    distances = fit_kmeans(points[order], options.clusters, options).transform(points)
    nearest = distances.argmin(axis=1)
    clusters, sizes = np.unique(nearest, return_counts=True)
    ranks = np.argsort(-sizes, kind="stable")

    shape = (len(clusters), min(options.examples, int(sizes.max())))
    examples, names = (
        np.zeros((*shape, *images.images.shape[1:]), np.uint8),
        np.zeros(shape, images.names.dtype),
    )
    for row, cluster in enumerate(clusters[ranks]):
        members = np.flatnonzero(nearest == cluster)
        chosen = members[np.argsort(distances[members, cluster], kind="stable")[: options.examples]]
        examples[row, : len(chosen)] = to_bytes(images.images[chosen])
        names[row, : len(chosen)] = images.names[chosen]

    sample = order[:SILHOUETTE_IMAGES]
    defined = 1 < len(np.unique(nearest[sample])) < len(sample)
    silhouette = float(silhouette_score(points[sample], nearest[sample])) if defined else None
    return {"images": examples, "names": names, "sizes": sizes[ranks]}, silhouette


def find_outliers(points: np.ndarray, images: Split, count: int) -> dict[str, np.ndarray]:
    """The images farthest from every class mean, with their Mahalanobis distances."""
    # Fitted on every image: a fit on the training part would rank the other parts as more unusual.
    distances = -MahalanobisDetector().fit(points, images.labels).score_samples(points)
    chosen = np.argsort(-distances, kind="stable")[:count]
    return {
        "images": to_bytes(images.images[chosen]),
        "names": images.names[chosen],
        "scores": distances[chosen].astype(np.float32),
    }
