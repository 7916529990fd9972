"""The data behind the explorer in index.html, which templates/explorer.js draws with BokehJS."""

import base64
import io
from math import ceil, sqrt
from typing import Any

import numpy as np
from bokeh.resources import Resources

from rotinv.reporting.figures.embeddings import by_class
from rotinv.reporting.figures.mosaics import mosaic
from rotinv.reporting.figures.style import MARKERS
from rotinv.reporting.names import model_title
from rotinv.reporting.study import Study, arrays_by_model, dataset_title
from rotinv.results import DatasetResult

_LARGEST_THUMBNAIL = 64


def explorer(study: Study) -> dict[str, Any] | None:
    datasets = [_dataset(result) for result in study.results if arrays_by_model(result, "umap/{}")]
    if not datasets:
        return None
    library = Resources(mode="inline", components=["bokeh", "bokeh-api"], log_level="warn")  # type: ignore[list-item]
    return {"datasets": datasets, "bokeh": library.render_js()}


def _dataset(result: DatasetResult) -> dict[str, Any]:
    embeddings = arrays_by_model(result, "umap/{}")
    count = len(next(iter(embeddings.values())))
    images = result.arrays.get("points/images")
    return {
        "title": dataset_title(result),
        "captions": [_caption(result, point) for point in range(count)],
        "sheet": None if images is None else _sheet(images),
        "groups": [
            {
                "label": group.label,
                "colour": group.look["color"],
                "marker": MARKERS[group.look["marker"]],
                "points": group.points.tolist(),
            }
            for group in by_class(result, count)
        ],
        "models": [{"label": model_title(name), **_whole_numbers(xy)} for name, xy in embeddings.items()],
    }


def _caption(result: DatasetResult, point: int) -> str:
    arrays, classes = result.arrays, result.info["classes"]
    lines = [f"class {classes[arrays['points/labels'][point]]}"] if classes else []
    lines.append(str(arrays["points/names"][point]))
    if "points/angles" in arrays:
        lines.append(f"turned by {arrays['points/angles'][point]:.0f}°")
    return "\n".join(lines)


def _whole_numbers(points: np.ndarray) -> dict[str, list[int]]:
    """UMAP's axes have no units, and four digits keep the page small."""
    points = points.astype(float)
    scaled = (points - points.min(axis=0)) * 9999 / (np.ptp(points, axis=0).max() or 1)
    x, y = scaled.round().astype(int).T.tolist()
    return {"x": x, "y": y}


def _sheet(images: np.ndarray) -> dict[str, Any]:
    """All images as one lossy picture, row by row."""
    columns = ceil(sqrt(len(images)))
    padded = np.pad(images, [(0, -len(images) % columns), (0, 0), (0, 0), (0, 0)])
    picture = mosaic(padded.reshape(-1, columns, *images.shape[1:]))
    side = min(images.shape[-1], _LARGEST_THUMBNAIL)
    file = io.BytesIO()
    picture.resize((columns * side, len(padded) // columns * side)).save(file, "webp", quality=50, method=2)
    return {"webp": base64.b64encode(file.getvalue()).decode(), "columns": columns}
