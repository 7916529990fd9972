"""Readers for the publishers' formats. Each takes the paths of a Source's files, packed or unpacked."""

import gzip
import lzma
import math
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rotinv.data.collection import Collection
from rotinv.data.folder import read_files
from rotinv.data.image_files import find_images
from rotinv.data.sources import CELL_CLASSES
from rotinv.errors import RotinvError

CIFAR_CLASSES = ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]
CIFAR_BATCHES = [*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin"]
DEFECTS = ["Center", "Donut", "Edge-Loc", "Edge-Ring", "Loc", "Near-full", "Scratch", "Random"]
_CIFAR_RECORD = 1 + 3 * 32 * 32
_DAMAGE = (OSError, EOFError, ValueError, KeyError, struct.error, zlib.error, lzma.LZMAError)
_ARCHIVE_DAMAGE = (tarfile.TarError, zipfile.BadZipFile)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Puts the file's name on whatever goes wrong with it."""
    try:
        if path.is_file():
            with path.open("rb") as stream:
                if re.match(rb"(\xef\xbb\xbf)?\s*<(!|html|head|\?xml)", stream.read(256), re.IGNORECASE):
                    raise RotinvError("it is an HTML page, not the data")
        yield
    except RotinvError as error:
        raise RotinvError(f"{path}: {error}") from None
    except (*_DAMAGE, *_ARCHIVE_DAMAGE) as error:
        raise RotinvError(f"{path}: it is truncated, damaged or in another format ({error})") from None


def _with_test_part(pixels: list[np.ndarray], labels: list[np.ndarray], classes: list[str]) -> Collection:
    """The last of the arrays is the publisher's test part."""
    all_labels = np.concatenate(labels).astype(np.int64)
    training = len(all_labels) - len(labels[-1])
    names = [f"train/{row}" for row in range(training)] + [f"test/{row}" for row in range(len(labels[-1]))]
    is_test = np.arange(len(names)) >= training
    return Collection(np.concatenate(pixels), all_labels, np.array(names), classes, is_test=is_test)


def _check_ten_classes(labels: np.ndarray) -> None:
    if labels.max() > 9:
        raise RotinvError(f"it holds the label {labels.max()}, but labels run from 0 to 9")


def read_idx(path: Path, item_shape: tuple[int, ...]) -> np.ndarray:
    with _reading(path):
        raw = path.read_bytes()
        if raw.startswith(b"\x1f\x8b"):  # by content, as browsers unpack a .gz and keep its name
            raw = gzip.decompress(raw)
        axes = 1 + len(item_shape)
        magic, *shape = struct.unpack_from(f">{1 + axes}I", raw)
        if magic != 0x800 + axes:
            raise RotinvError(f"it is no IDX file of bytes with {axes} axes")
        if tuple(shape[1:]) != item_shape or shape[0] == 0:
            raise RotinvError(f"it has shape {tuple(shape)}, but items of shape {item_shape} are expected")
        values = np.frombuffer(raw, np.uint8, offset=4 * (1 + axes))
        if len(values) != math.prod(shape):
            raise RotinvError(f"it is truncated or damaged: {len(values):,} values, not {math.prod(shape):,}")
        return values.reshape(shape)


def read_mnist(paths: list[Path]) -> Collection:
    pixels, labels = [], []
    for image_path, label_path in (paths[:2], paths[2:]):
        pixels.append(read_idx(image_path, (28, 28)))
        labels.append(read_idx(label_path, ()))
        with _reading(label_path):
            _check_ten_classes(labels[-1])
            if len(labels[-1]) != len(pixels[-1]):
                raise RotinvError(f"{len(labels[-1])} labels for {len(pixels[-1])} images in {image_path}")
    return _with_test_part(pixels, labels, list("0123456789"))


def read_cifar10(path: Path) -> Collection:
    with _reading(path):
        contents = _cifar_batches(path)
    pixels, labels = [], []
    for name in CIFAR_BATCHES:
        with _reading(path / name):
            if name not in contents:
                raise RotinvError("it is missing (the binary version of CIFAR-10 is needed)")
            size = len(contents[name])
            if size == 0 or size % _CIFAR_RECORD:
                raise RotinvError(f"it is truncated: {size:,} bytes are no whole number of records")
            records = np.frombuffer(contents[name], np.uint8).reshape(-1, _CIFAR_RECORD)
            _check_ten_classes(records[:, 0])
        labels.append(records[:, 0])
        pixels.append(np.ascontiguousarray(records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)))
    return _with_test_part(pixels, labels, CIFAR_CLASSES)


def _cifar_batches(path: Path) -> dict[str, bytes]:
    if path.is_dir():
        return {name: (path / name).read_bytes() for name in CIFAR_BATCHES if (path / name).exists()}
    with tarfile.open(path) as archive:
        return {
            Path(member.name).name: stream.read()
            for member in archive
            if Path(member.name).name in CIFAR_BATCHES and (stream := archive.extractfile(member))
        }


def read_wafers(path: Path) -> Collection:
    with _reading(path), path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as arrays:
        maps, flags = arrays["arr_0"], arrays["arr_1"]
        if maps.shape[1:] != (52, 52) or flags.shape != (len(maps), len(DEFECTS)) or len(maps) == 0:
            raise RotinvError(
                f"its arrays have shapes {maps.shape} and {flags.shape}, not (N, 52, 52), (N, 8)"
            )
        states = maps.astype(np.uint8)
        if (states != maps).any() or states.max() > 3 or not np.isin(flags, (0, 1)).all():
            raise RotinvError("its maps must hold the integers 0 to 3, and its labels 0 or 1")
    patterns = [tuple(np.flatnonzero(row)) for row in flags]
    ordered = sorted(set(patterns), key=lambda pattern: (len(pattern), pattern))
    classes = ["+".join(DEFECTS[defect] for defect in pattern) or "Normal" for pattern in ordered]
    labels = np.array([ordered.index(pattern) for pattern in patterns], np.int64)
    names = np.array([f"map/{row}" for row in range(len(maps))])
    return Collection(np.minimum(states, 2), labels, names, classes)


def read_cells(paths: list[Path], size: int) -> Collection:
    files: dict[str, Path] = {}
    with ExitStack() as scratch:
        for kind, path in zip(CELL_CLASSES, paths, strict=True):
            with _reading(path):
                folder = path
                if path.is_file():
                    folder = Path(scratch.enter_context(TemporaryDirectory(prefix=f"{path.name}-")))
                    _unpack_cells(path, folder)
                cropped = next(iter(sorted(folder.rglob("CROPPED"))), None)
                if cropped is None:
                    raise RotinvError("it holds no folder CROPPED")
                files |= {f"{kind}/{file.name}": file for file in find_images(cropped)}
        collection = read_files(files, size)
    assert collection.shapes is not None
    long_sides = set(collection.shapes.max(axis=1).tolist())
    # The published cells measure 48 to 553 pixels a side.
    if len(long_sides) == 1 or max(long_sides) <= 128:
        collection.notes.append(f"The cells are reduced copies, at most {max(long_sides)} pixels a side.")
    return collection


def _unpack_cells(path: Path, folder: Path) -> None:
    import py7zr

    try:
        with py7zr.SevenZipFile(path) as archive:
            cells = [name for name in archive.getnames() if re.search(r"CROPPED/.*\.bmp$", name)]
            archive.extract(folder, cells)
    except py7zr.exceptions.ArchiveError as error:
        raise ValueError(error) from None
