"""A prepared data set on disk: three parts and a description."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from rotinv.errors import RotinvError

FORMAT_VERSION = 1
Part = Literal["train", "validation", "test"]
PARTS: tuple[Part, ...] = ("train", "validation", "test")


@dataclass(frozen=True)
class Split:
    """Rows are in a seeded random order, so the first n are a fair sample."""

    #: float16 in [0, 1], of shape (N, channels, size, size).
    images: np.ndarray
    #: int64 indices into DatasetInfo.classes, or all -1 without labels.
    labels: np.ndarray
    #: Where each image is in its source.
    names: np.ndarray

    def __len__(self) -> int:
        return len(self.images)


@dataclass(frozen=True)
class DatasetInfo:
    source: str
    title: str
    credit: str
    #: Empty without labels.
    classes: list[str]
    #: Classes that occur in the test part only.
    held_out: list[int]
    #: Classes to colour in a UMAP.
    highlighted: list[int]
    channels: int
    size: int
    #: Each image was turned once, by an angle within half of this either way. 0 is upright.
    turn_degrees: float
    counts: dict[str, int]
    source_count: int
    source_hash: str
    split_method: str
    #: What a report must say about this copy of the data.
    notes: list[str]
    redistributable: bool
    #: The fields of a Preprocessing.
    preprocessing: dict[str, Any]


def save_split(folder: Path, part: Part, split: Split) -> None:
    np.savez(folder / f"{part}.npz", images=split.images, labels=split.labels, names=split.names)


def load_split(folder: Path, part: str) -> Split:
    with np.load(_existing(folder / f"{part}.npz")) as arrays:
        return Split(arrays["images"], arrays["labels"], arrays["names"])


def save_info(folder: Path, info: DatasetInfo) -> None:
    write_versioned(folder / "info.json", asdict(info))


def load_info(folder: Path) -> DatasetInfo:
    return DatasetInfo(**read_versioned(folder / "info.json"))


def write_versioned(path: Path, fields: dict[str, Any]) -> None:
    path.write_text(json.dumps({"format_version": FORMAT_VERSION, **fields}, indent=1) + "\n")


def read_versioned(path: Path) -> dict[str, Any]:
    fields = json.loads(_existing(path).read_text())
    version = fields.pop("format_version", None)
    if version != FORMAT_VERSION:
        raise RotinvError(f"{path} has format version {version}, not {FORMAT_VERSION}: run `dvc repro`")
    return fields


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise RotinvError(f"{path} is missing: run `dvc repro` or `dvc pull`")
    return path
