"""Samples, UMAP coordinates and interpolations, from each model's first seed."""

from pathlib import Path

import numpy as np

from rotinv.data.dataset import Split
from rotinv.evaluation.measure import Data
from rotinv.evaluation.options import EvaluationOptions
from rotinv.evaluation.umap_layout import FEWEST_POINTS, umap_layout
from rotinv.features import FeatureIndex, Features, Points, to_bytes

SAMPLES = 40
# Keeps the results small enough for git when the images are large.
POINT_IMAGE_BYTES = 2**22


def figure_arrays(
    folder: Path, index: FeatureIndex, data: Data, options: EvaluationOptions
) -> dict[str, np.ndarray]:
    shown = data.scored if data.everything is None else data.everything
    points = Points.load(folder)
    count = len(points.images)
    arrays = _samples(shown) | {"points/labels": shown.labels[:count], "points/names": shown.names[:count]}
    wanted = index.models if options.umap_models is None else options.umap_models
    laid_out = [name for name in index.models if name in wanted and count >= FEWEST_POINTS]
    if data.info.redistributable and laid_out:
        arrays["points/images"] = _shrink(points.images)
    if points.angles is not None:
        arrays["points/angles"] = points.angles

    for name, model in index.models.items():
        features = Features.load(folder, name, model["seeds"][0])
        if features.interpolations is not None and features.interpolation_pairs is not None:
            arrays["interpolations/pairs"] = features.interpolation_pairs
            arrays[f"interpolations/{name}"] = features.interpolations
        if name in laid_out:
            source = features.all_images if points.angles is None else features.random
            arrays[f"umap/{name}"] = umap_layout(
                (features.scored if source is None else source)[:count], options
            )
    return arrays


def _samples(split: Split) -> dict[str, np.ndarray]:
    """The first images of each class, equally many, in the order of the classes."""
    classes = np.unique(split.labels)[:SAMPLES]
    rows = np.concatenate(
        [np.flatnonzero(split.labels == label)[: SAMPLES // len(classes)] for label in classes]
    )
    return {"samples/images": to_bytes(split.images[rows]), "samples/labels": split.labels[rows]}


def _shrink(images: np.ndarray) -> np.ndarray:
    """Halves the images' side until they fit the limit, but not below 16 pixels."""
    while images.nbytes > POINT_IMAGE_BYTES and (half := images.shape[-1] // 2) >= 16:
        blocks = images[..., : 2 * half, : 2 * half].reshape(*images.shape[:2], half, 2, half, 2)
        images = ((blocks.sum(axis=(3, 5), dtype=np.uint16) + 2) // 4).astype(np.uint8)
    return images
