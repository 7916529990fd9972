"""Brings images of any shape to one square, and back. Values keep their units."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np

from rotinv.errors import RotinvError

#: An array (N, H, W) or (N, H, W, C), or any number of arrays (H, W) or (H, W, C).
Images = np.ndarray | Iterable[np.ndarray]

_CHUNK_VALUES = 2**20
_FADE_PIXELS = 1.5


class Depth(IntEnum):
    """How an image stored its values. Each depth has its own white."""

    BYTE = 0
    INTEGER = 1
    FLOAT = 2


@dataclass(frozen=True)
class Frames:
    #: float32 (N, C, size, size), in the units of the raw images.
    values: np.ndarray
    depths: np.ndarray
    #: Each raw image's largest value.
    peaks: np.ndarray
    #: The shape of a raw image, if they share one.
    raw_shape: tuple[int, ...] = ()


def chunks(images: Images) -> Iterator[np.ndarray]:
    """Small stacks of images of one shape and type, in order."""
    if isinstance(images, np.ndarray) and images.dtype != object:
        if images.ndim not in (3, 4) or 0 in images.shape[1:]:
            raise RotinvError(f"images must have shape (N, H, W) or (N, H, W, C), not {images.shape}")
        step = max(1, _CHUNK_VALUES // int(np.prod(images.shape[1:])))
        yield from (images[start : start + step] for start in range(0, len(images), step))
        return
    run: list[np.ndarray] = []
    for image in map(np.asarray, images):
        if image.ndim not in (2, 3) or image.size == 0:
            raise RotinvError(f"an image must have shape (H, W) or (H, W, C), not {image.shape}")
        alike = run and (image.shape, image.dtype) == (run[0].shape, run[0].dtype)
        if run and (not alike or len(run) * image.size >= _CHUNK_VALUES):
            yield np.stack(run)
            run = []
        run.append(image)
    if run:
        yield np.stack(run)


def frame(stack: np.ndarray, size: int) -> Frames:
    """Scales the long side of (N, H, W[, C]) to `size`, and fills the rest of the square."""
    if stack.dtype == bool:
        stack = stack * np.uint8(255)
    if stack.dtype.kind not in "uif":
        raise RotinvError(f"images must hold integers or floats, not {stack.dtype}")
    depth = (
        Depth.FLOAT if stack.dtype.kind == "f" else Depth.BYTE if stack.dtype == np.uint8 else Depth.INTEGER
    )
    planes = stack[:, None] if stack.ndim == 3 else stack.transpose(0, 3, 1, 2)
    with np.errstate(over="ignore"):
        planes = np.ascontiguousarray(planes, dtype=np.float32)
    if depth == Depth.FLOAT and not np.isfinite(planes).all():
        raise RotinvError("an image holds NaN or infinite pixels")
    values = _fill(resize(planes, *_content_shape(stack.shape[1], stack.shape[2], size)), size)
    return Frames(values, np.full(len(stack), depth, np.uint8), planes.max(axis=(1, 2, 3)), stack.shape[1:])


def unframe(values: np.ndarray, height: int, width: int) -> np.ndarray:
    """Undoes `frame` as far as it can: (N, C, size, size) to (N, C, height, width)."""
    size = values.shape[-1]
    rows, columns = _content_shape(height, width, size)
    top, left = (size - rows) // 2, (size - columns) // 2
    return resize(values[..., top : top + rows, left : left + columns], height, width)


def resize(planes: np.ndarray, height: int, width: int) -> np.ndarray:
    """Antialiased bilinear scaling of the last two axes. Each plane is a matrix product of its own."""
    if planes.shape[-2] != height:
        planes = _weights(planes.shape[-2], height) @ planes
    if planes.shape[-1] != width:
        planes = planes @ _weights(planes.shape[-1], width).T
    return planes


def ground(planes: np.ndarray) -> np.ndarray:
    """The background of each plane, taken as the median of its border: (N, C)."""
    edges = [planes[..., 0, :], planes[..., -1, :], planes[..., 1:-1, 0], planes[..., 1:-1, -1]]
    border = np.sort(np.concatenate(edges, axis=-1))
    return border[..., border.shape[-1] // 2]


@lru_cache(maxsize=256)
def _weights(old: int, new: int) -> np.ndarray:
    centres = (np.arange(new) + 0.5) * old / new
    distances = np.abs(np.arange(old) + 0.5 - centres[:, None]) / max(old / new, 1)
    weights = np.maximum(1 - distances, 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _content_shape(height: int, width: int, size: int) -> tuple[int, int]:
    """Margins are equal on both sides: half a pixel off centre, a turned image would not match its twin."""
    rows, columns = (size - 2 * round(size * (1 - side / max(height, width)) / 2) for side in (height, width))
    return max(rows, 2 - size % 2), max(columns, 2 - size % 2)


def _fill(planes: np.ndarray, size: int) -> np.ndarray:
    """Fades the edge into the image's own background. A straight step would give the angle away."""
    height, width = planes.shape[2:]
    if height == width:
        return planes
    rows, columns = (np.arange(size) - (size - side) // 2 for side in (height, width))
    inner_rows, inner_columns = rows.clip(0, height - 1), columns.clip(0, width - 1)
    distances = np.abs(rows - inner_rows)[:, None] + np.abs(columns - inner_columns)
    kept = np.exp(-distances / _FADE_PIXELS).astype(np.float32)
    extended = planes[:, :, inner_rows[:, None], inner_columns]
    return kept * extended + (1 - kept) * ground(planes)[..., None, None]
