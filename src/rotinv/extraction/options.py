"""Parameters of the extract stage. A count of None means every image."""

from dataclasses import dataclass
from typing import Literal

from rotinv.errors import RotinvError
from rotinv.settings import Settings, bounded


@dataclass(frozen=True)
class ExtractionOptions(Settings):
    #: The part that is scored. Tune on "validation".
    split: Literal["test", "validation"] = "test"
    train_images: int | None = bounded(None, ge=1)
    scored_images: int | None = bounded(None, ge=1)

    #: Whether to measure at twelve angles and at a random angle for each image.
    by_angle: bool = True
    #: How many of the scored images are turned.
    angle_images: int | None = bounded(None, ge=1)
    #: How many of those keep a classifier's features at every angle. All keep their predictions.
    delta_images: int = bounded(1000, ge=1)
    interpolation: Literal["bilinear", "nearest"] = "bilinear"

    #: Models also measured with each test batch's BatchNorm statistics. None means all.
    batch_stats_models: tuple[str, ...] | None = None
    batch_size: int = bounded(64, ge=1)
    #: Models also measured with the whole scored set's statistics.
    test_stats_models: tuple[str, ...] = ("swn_gcn",)
    #: Models also measured at each of `batch_sizes`, with shuffled batches and batches sorted by class.
    by_batch_models: tuple[str, ...] = ("swn_gcn",)
    batch_sizes: tuple[int, ...] = (1, 4, 16, 64, 256)

    #: At how many codes an autoencoder's metric is taken.
    metric_codes: int = bounded(1000, ge=2)
    #: Autoencoders that decode lines between the codes of digits.
    interpolation_models: tuple[str, ...] = ("vae", "qvae", "iqvae")
    interpolation_steps: int = bounded(8, ge=2, le=64)

    #: The most images that a UMAP shows.
    points: int = bounded(2000, ge=1)
    #: Seeds the random angles and the shuffled batches.
    seed: int = bounded(0, ge=0)

    def __post_init__(self) -> None:
        if any(size < 1 for size in self.batch_sizes):
            raise RotinvError(f"batch_sizes must be 1 or more, not {list(self.batch_sizes)}")
