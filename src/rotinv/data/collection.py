"""All the images of a source, before any split: what the download stage hands to the prepare stage."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rotinv.data.dataset import read_versioned, write_versioned

_DESCRIPTION = ("classes", "notes")


@dataclass
class Collection:
    #: uint8 (N, H, W[, C]) as published, or for image files the values of their Frames.
    pixels: np.ndarray
    #: Indices into `classes`, or all -1.
    labels: np.ndarray
    names: np.ndarray
    classes: list[str]
    notes: list[str] = field(default_factory=list)
    #: Marks the publisher's own test part.
    is_test: np.ndarray | None = None
    #: For image files: each one's content hash, and the other fields of their Frames.
    digests: np.ndarray | None = None
    depths: np.ndarray | None = None
    peaks: np.ndarray | None = None
    #: For image files: each one's own height and width.
    shapes: np.ndarray | None = None

    def content_hash(self) -> str:
        """SHA-256 of the decoded images and their labels, whatever files they came in."""
        content = self.pixels if self.digests is None else self.digests
        total = hashlib.sha256(np.ascontiguousarray(content).data)
        total.update(self.labels.astype("<i8").tobytes())
        return total.hexdigest()

    def save(self, folder: Path) -> None:
        arrays = {key: value for key, value in vars(self).items() if isinstance(value, np.ndarray)}
        np.savez(folder / "images.npz", allow_pickle=False, **arrays)
        write_versioned(folder / "source.json", {key: getattr(self, key) for key in _DESCRIPTION})

    @classmethod
    def load(cls, folder: Path) -> "Collection":
        description = read_versioned(folder / "source.json")
        with np.load(folder / "images.npz") as arrays:
            return cls(**arrays, **description)


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `folder` once it is complete."""
    partial = folder.with_name(folder.name + ".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        yield partial
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
