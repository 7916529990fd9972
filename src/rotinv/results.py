"""All that a report needs to know of one data set, in a form small enough for git."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from rotinv.errors import RotinvError

FORMAT_VERSION = 1


@dataclass
class ModelResult:
    kind: str
    options: dict[str, Any]
    recipe: dict[str, Any]
    parameters: int
    uses_labels: bool
    #: In its data, by augmentation, or inside the network.
    saw_turned_images: bool
    seeds: list[int]
    #: One TrainingRecord for each seed, as a dict.
    training: list[dict[str, Any]]
    #: A value for each seed, as a fraction. None where a score is undefined.
    scores: dict[str, list[float | None]] = field(default_factory=dict)
    #: For each seed, a value at each of DatasetResult.angles: accuracy*, delta_l2*, delta_cos*.
    by_angle: dict[str, list[list[float | None]]] = field(default_factory=dict)
    #: For each seed, CPRR from the row's angle to the column's: "cprr" and "cprr_batch_stats".
    cprr: dict[str, list[list[list[float | None]]]] = field(default_factory=dict)
    #: Upright accuracy under batch statistics for each seed: {"shuffled" or "sorted": {batch size: values}}.
    by_batch: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    #: A classifier without BatchNorm has the same scores under every kind of statistics.
    has_batch_norm: bool = False
    #: Each layer's output channels, for a model that works them out from its options.
    layer_widths: list[int] = field(default_factory=list)


@dataclass
class DatasetResult:
    name: str
    #: The data set's DatasetInfo as a dict: classes, counts, hash, how it was split, notes on the copy.
    info: dict[str, Any]
    #: The part that was scored: "test" or "validation".
    split: str
    #: The extraction and evaluation parameters, as {"extraction": ..., "evaluation": ...}.
    settings: dict[str, Any]
    #: Library versions.
    versions: dict[str, str]
    #: Test angles in degrees. Empty if no model was measured by angle.
    angles: list[float]
    models: dict[str, ModelResult]
    #: Figures' data, from each model's first seed. Images are uint8 (..., C, S, S). The keys:
    #:   samples/images, samples/labels
    #:   points/labels, points/names, points/images (absent without UMAP, or if they may not be shared)
    #:   points/angles: with classifiers, how far each point's image was turned
    #:   umap/<model>: (points, 2)
    #:   interpolations/pairs: (pairs, 2) classes; interpolations/<model>: (pairs, steps, C, S, S)
    #:   clusters/<model>/images: (clusters, examples, C, S, S), with /names, /sizes; only without labels
    #:   outliers/<model>/images, with /names, /scores: strongest first; only for a user's images
    #: The points are the first scored images, or for a user's images those of all parts, test part first.
    #: points/images may be shrunk. A single class counts as no labels. A short cluster's row of examples ends
    #: in black images with empty names. An outlier's score is its Mahalanobis distance.
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        fields = {"format_version": FORMAT_VERSION, **asdict(self)}
        arrays = fields.pop("arrays")
        (folder / "results.json").write_text(json.dumps(fields, allow_nan=False) + "\n", encoding="utf-8")
        np.savez_compressed(folder / "arrays.npz", **arrays)

    @classmethod
    def load(cls, folder: Path) -> "DatasetResult":
        fields = json.loads((folder / "results.json").read_text(encoding="utf-8"))
        version = fields.pop("format_version")
        if version != FORMAT_VERSION:
            raise RotinvError(f"{folder} has format version {version}; this release reads {FORMAT_VERSION}")
        models = {name: ModelResult(**model) for name, model in fields.pop("models").items()}
        with np.load(folder / "arrays.npz", allow_pickle=False) as arrays:
            return cls(**fields, models=models, arrays=dict(arrays))
