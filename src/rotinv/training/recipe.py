"""How long to train, and with which optimiser."""

import math
from dataclasses import dataclass
from typing import Literal

from rotinv.errors import RotinvError
from rotinv.settings import Settings, bounded


@dataclass(frozen=True)
class Recipe(Settings):
    """The defaults are the IQVAE supplement's recipe. Give the budget as `steps` or as `epochs`."""

    steps: int | None = bounded(None, ge=1)
    epochs: float | None = bounded(None, gt=0)
    #: Over all processes together.
    batch_size: int = bounded(1024, ge=2)
    #: With "muon", Adam still updates the first and last layers, the biases and the gains.
    optimizer: Literal["adam", "muon"] = "adam"
    learning_rate: float = bounded(2.5e-4, gt=0)
    adam_beta2: float = bounded(0.999, gt=0, lt=1)
    muon_learning_rate: float = bounded(6e-3, gt=0)
    muon_momentum: float = bounded(0.9, ge=0, lt=1)
    muon_weight_decay: float = bounded(0.0, ge=0)
    #: The shares of the steps over which the rates rise from zero, and fall to it.
    warmup: float = bounded(0.0, ge=0, le=1)
    decay: float = bounded(0.0, ge=0, le=1)
    #: "best" keeps the weights with the lowest validation loss.
    keep: Literal["last", "best"] = "last"
    validations: int = bounded(20, ge=1)
    #: How many validation images each validation uses, or null for all.
    validation_images: int | None = bounded(None, ge=2)

    def __post_init__(self) -> None:
        if (self.steps is None) == (self.epochs is None):
            raise RotinvError("give the budget as either steps or epochs")

    def batch_for(self, images: int) -> int:
        return min(self.batch_size, images)

    def steps_for(self, images: int) -> int:
        return self.steps or math.ceil((self.epochs or 0) * images / self.batch_for(images))

    def rate_factor(self, step: int, steps: int) -> float:
        """What the learning rates are multiplied by at a step, counted from 0."""
        rising = (step + 1) / max(1.0, self.warmup * steps)
        falling = (steps - step) / max(1.0, self.decay * steps)
        return min(1.0, rising, falling)
