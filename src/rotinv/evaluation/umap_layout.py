"""Seeded UMAP coordinates."""

import warnings

import numpy as np
from sklearn.neighbors import NearestNeighbors

from rotinv.evaluation.latent_scores import Projection
from rotinv.evaluation.options import EvaluationOptions

FEWEST_POINTS = 4


def umap_layout(features: np.ndarray, options: EvaluationOptions) -> np.ndarray:
    """Two float32 coordinates for each row."""
    # The first import on a machine compiles for half a minute.
    from umap import UMAP

    points = features - features.mean(axis=0, dtype=np.float64)
    points /= points.std() or 1.0
    # Exact neighbours are quick at this size, and spare the compilation of UMAP's own search.
    neighbours = min(options.umap_neighbours, len(points) - 1)
    distances, indices = NearestNeighbors(n_neighbors=neighbours).fit(points).kneighbors(points)
    # Starts from the principal axes. The noise parts equal points, which UMAP would rescale to NaN.
    start = np.random.default_rng(options.seed).normal(0, 1e-3, (len(points), 2))
    start[:, : points.shape[1]] += Projection(points, 2)(points)

    umap = UMAP(
        neighbours,
        n_epochs=options.umap_epochs,
        init=start.astype(np.float32),
        precomputed_knn=(indices, distances.astype(np.float32)),
        random_state=options.seed,
        n_jobs=1,
        compatibility_layout=True,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"precomputed_knn\[2\]")
        return umap.fit_transform(points.astype(np.float32))
