"""Reads a folder of image files into a Collection, shrinking each image as it comes."""

import hashlib
from pathlib import Path

import numpy as np
from tqdm import tqdm

from rotinv.data.collection import Collection
from rotinv.data.frames import frame
from rotinv.data.image_files import find_files, find_images, is_image, listing, read_image, relative_name
from rotinv.errors import RotinvError

#: Images × size², which keeps the prepare stage within a few gigabytes.
MAX_TOTAL_PIXELS = 2**28


def read_folder(folder: Path, size: int) -> Collection:
    files = {relative_name(path, folder): path for path in find_images(folder)}
    loose = [name for name in files if "/" not in name]
    if 0 < len(loose) < len(files):
        raise RotinvError(
            f"{folder} has class subfolders, but these images are in none. "
            f"Move them into a class, or out of the folder:{listing(loose)}"
        )
    collection = read_files(files, size)
    if others := sum(not is_image(path) for path in find_files(folder)):
        collection.notes.append(f"Files that are not PNG, JPEG, TIFF or BMP were left out ({others:,}).")
    return collection


def read_files(files: dict[str, Path], size: int) -> Collection:
    """Reads files by name, where a name's first folder is its class."""
    count, limit = len(files), MAX_TOTAL_PIXELS // size**2
    if count > limit:
        raise RotinvError(f"{count:,} images are past the limit of {limit:,} at size {size}")
    values = np.zeros((count, 1, size, size), np.float32)
    depths, peaks = np.zeros(count, np.uint8), np.zeros(count, np.float32)
    digests, problems, shapes = [], [], []
    for row, path in enumerate(tqdm(files.values(), desc="reading", unit=" images", disable=None)):
        try:
            image = read_image(path)
        except RotinvError as error:
            problems.append(error)
            continue
        if image.ndim == 3 and values.shape[1] == 1:
            values = values.repeat(3, axis=1)
        frames = frame(image[None], size)
        values[row], depths[row], peaks[row] = frames.values[0], frames.depths[0], frames.peaks[0]
        digests.append(_digest(image))
        shapes.append(image.shape[:2])
    if problems:
        raise RotinvError(f"{len(problems):,} of {count:,} images cannot be used:{listing(problems)}")
    labels, classes = _labels(list(files))
    return Collection(
        values,
        labels,
        np.array(list(files)),
        classes,
        digests=np.array(digests, "S32"),
        depths=depths,
        peaks=peaks,
        shapes=np.array(shapes, np.int64),
    )


def _digest(image: np.ndarray) -> str:
    """Of the pixels, so that a copy is still one in another lossless format, flipped or turned by 90°.

    An invariant model cannot tell those apart, so in the test part they would be training images.
    """
    poses = [np.rot90(mirrored, quarters) for mirrored in (image, image[::-1]) for quarters in range(4)]
    # A sparse sample of the pixels nearly always settles which pose stands for all eight.
    stride = 1 + max(image.shape) // 64
    keys = [(pose.shape, pose[::stride, ::stride].tobytes()) for pose in poses]
    lowest = min(keys)
    digest = hashlib.sha256(f"{lowest[0]}{image.dtype}".encode())
    digest.update(min(pose.tobytes() for pose, key in zip(poses, keys, strict=True) if key == lowest))
    return digest.hexdigest()[:32]


def _labels(names: list[str]) -> tuple[np.ndarray, list[str]]:
    classes, labels = np.unique([name.partition("/")[0] for name in names], return_inverse=True)
    if "/" not in names[0] or len(classes) == 1:
        return np.full(len(names), -1, np.int64), []
    return labels.astype(np.int64), classes.tolist()
