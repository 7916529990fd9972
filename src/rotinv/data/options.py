"""The parameters of the download and prepare stages."""

import re
from dataclasses import dataclass
from typing import Literal

from rotinv.errors import RotinvError
from rotinv.settings import Settings, bounded

SourceName = Literal["mnist_sample", "mnist", "cifar10", "mixedwm38", "sipakmed", "folder"]
MAX_SIZE = 256


@dataclass(frozen=True)
class DataOptions(Settings):
    source: SourceName = "mnist_sample"
    #: The side of the prepared images.
    size: int = bounded(32, ge=8, le=MAX_SIZE)
    #: Reach that size with a black margin, not by scaling. For sources whose images have one size.
    pad: bool = False
    #: Each image is turned once, by a seeded angle within half of this either way.
    turn_degrees: float = bounded(0.0, ge=0, le=360)
    #: Names of the classes that only the test part holds. For wafers, "mixed" is every mixed pattern.
    held_out: tuple[str | int, ...] = ()
    #: Not used for MNIST and CIFAR-10, which have a test part of their own.
    test_share: float = bounded(0.2, gt=0, lt=1)
    #: The share of the training part that is cut off for validation.
    validation_share: float = bounded(0.2, gt=0, lt=1)
    #: Keeps at most this many images in each part.
    max_images: int | None = bounded(None, ge=1)
    #: For a folder: files whose names give the same match (or the same captured groups) stay in one part.
    group_pattern: str | None = None
    seed: int = bounded(0, ge=0)

    def __post_init__(self) -> None:
        if self.pad and self.source in ("sipakmed", "folder"):
            raise RotinvError(f"pad needs images of one size, which source {self.source} does not promise")
        if self.group_pattern is None:
            return
        if self.source != "folder":
            raise RotinvError(f"group_pattern is for source folder, not {self.source}")
        try:
            re.compile(self.group_pattern)
        except re.error as error:
            raise RotinvError(
                f"group_pattern {self.group_pattern!r} is no regular expression: {error}"
            ) from None
