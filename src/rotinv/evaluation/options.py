"""Parameters of the evaluate stage."""

from dataclasses import dataclass

from rotinv.settings import Settings, bounded


@dataclass(frozen=True)
class EvaluationOptions(Settings):
    #: Wider features are projected onto this many principal axes, unscaled, before anything is fitted.
    max_dimensions: int = bounded(64, ge=1)
    #: k-means and the mixture are fitted on at most this many training images.
    cluster_images: int = bounded(60_000, ge=1)
    kmeans_restarts: int = bounded(20, ge=1)
    gmm_restarts: int = bounded(10, ge=1)
    svm_c: float = bounded(1.0, gt=0)
    trees: int = bounded(100, ge=1)

    #: Models that get a UMAP. None means all, and an empty list none.
    umap_models: tuple[str, ...] | None = None
    umap_neighbours: int = bounded(15, ge=2)
    umap_epochs: int = bounded(200, ge=11)

    #: For a user's images: clusters when there are no classes, examples of each, and outliers shown.
    clusters: int = bounded(8, ge=2)
    examples: int = bounded(8, ge=1)
    outliers: int = bounded(16, ge=1)

    seed: int = bounded(0, ge=0, lt=2**32)
