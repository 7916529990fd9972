"""The files that the extract stage writes and the evaluate stage reads."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from rotinv.data.dataset import DatasetInfo
from rotinv.errors import RotinvError

FORMAT_VERSION = 1

ANGLES = tuple(range(0, 360, 30))
#: The order in which `Features.all_images` joins the parts of a data set.
SPLITS = ("test", "validation", "train")
#: The kinds of BatchNorm statistics, and what each adds to the name of a metric.
STATISTICS = {"running": "", "batch": "_batch_stats", "test": "_test_stats"}


@dataclass
class FeatureIndex:
    """What was extracted. Features always belong to the first rows of a split."""

    #: The ExtractionOptions, as a dict.
    options: dict[str, Any]
    versions: dict[str, str]
    #: For each model, the fields of results.ModelResult that are not measurements.
    models: dict[str, dict[str, Any]]

    def save(self, folder: Path) -> None:
        text = json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, allow_nan=False)
        (folder / "index.json").write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "FeatureIndex":
        if not (folder / "index.json").is_file():
            raise RotinvError(f"{folder} holds no features; run the extract stage first")
        fields = json.loads((folder / "index.json").read_text(encoding="utf-8"))
        version = fields.pop("format_version")
        if version != FORMAT_VERSION:
            raise RotinvError(f"{folder} has format version {version}; this release reads {FORMAT_VERSION}")
        return cls(**fields)


@dataclass
class Features:
    """One seed of one model."""

    train: np.ndarray
    scored: np.ndarray
    #: For a user's images: every image, in the order of SPLITS.
    all_images: np.ndarray | None = None

    #: The scored images, each turned by its own random angle, and a classifier's answers to them.
    random: np.ndarray | None = None
    random_predictions: np.ndarray | None = None
    #: By kind of STATISTICS, (angles, images, D) and (angles, images). Only the ANGLES within the model's
    #: exact period are held: `at_every_angle` repeats them.
    turned: dict[str, np.ndarray] = field(default_factory=dict)
    predictions: dict[str, np.ndarray] = field(default_factory=dict)
    #: Upright predictions under batch statistics, by "shuffled/<size>" and "sorted/<size>".
    by_batch: dict[str, np.ndarray] = field(default_factory=dict)

    #: An autoencoder's G = JᵀJ at some scored codes, (codes, D, D).
    exact_metric: np.ndarray | None = None
    approximate_metric: np.ndarray | None = None
    #: Pairs of classes, and the uint8 images (pairs, steps, C, S, S) decoded between them.
    interpolation_pairs: np.ndarray | None = None
    interpolations: np.ndarray | None = None

    def arrays(self) -> dict[str, Any]:
        flat: dict[str, Any] = {}
        for name, value in vars(self).items():
            if isinstance(value, dict):
                flat |= {f"{name}/{key}": array for key, array in value.items()}
            elif value is not None:
                flat[name] = value
        return flat

    def save(self, folder: Path, model: str, seed: int) -> None:
        (folder / model).mkdir(parents=True, exist_ok=True)
        np.savez(folder / model / f"seed{seed}.npz", **self.arrays())

    @classmethod
    def load(cls, folder: Path, model: str, seed: int) -> "Features":
        fields: dict[str, Any] = {}
        with np.load(folder / model / f"seed{seed}.npz", allow_pickle=False) as arrays:
            for path, array in arrays.items():
                name, _, key = path.partition("/")
                fields[name] = fields.get(name, {}) | {key: array} if key else array
        return cls(**fields)


@dataclass
class Points:
    """The images that every model's UMAP shows. They are stored because turning them takes torch."""

    #: uint8, (points, C, S, S).
    images: np.ndarray
    #: How far each was turned, where the points are those of `Features.random`.
    angles: np.ndarray | None = None

    def save(self, folder: Path) -> None:
        arrays: dict[str, Any] = {name: value for name, value in vars(self).items() if value is not None}
        np.savez(folder / "points.npz", **arrays)

    @classmethod
    def load(cls, folder: Path) -> "Points":
        with np.load(folder / "points.npz", allow_pickle=False) as arrays:
            return cls(**arrays)


def at_every_angle(values: np.ndarray) -> np.ndarray:
    """Repeats values over one exact period until there is one for each of ANGLES."""
    return np.concatenate([values] * (len(ANGLES) // len(values)))


def to_bytes(images: np.ndarray) -> np.ndarray:
    """Images in [0, 1] as uint8."""
    return (images.astype(np.float32).clip(0, 1) * 255).round().astype(np.uint8)


def is_digits(info: DatasetInfo) -> bool:
    return info.classes == list("0123456789")


def is_own(info: DatasetInfo) -> bool:
    """Whether these are a user's own images, among which clusters and outliers are sought."""
    return info.source == "folder"
