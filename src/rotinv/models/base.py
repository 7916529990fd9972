"""What the training loop, the extraction and the weight files expect of every model."""

from dataclasses import dataclass
from typing import Any, ClassVar

from torch import Tensor, nn

from rotinv.models.batch import Batch

Terms = dict[str, Tensor]


@dataclass(frozen=True)
class Shape:
    """The data that a model is built for: images of (channels, size, size), and a number of classes."""

    channels: int
    size: int
    classes: int = 0


class Model(nn.Module):
    """A network and its loss. Images are float32 in [0, 1], of shape (N, channels, size, size)."""

    #: The Settings dataclass that `options` is an instance of.
    Options: ClassVar[type]
    #: Whether training reads the labels.
    uses_labels: ClassVar[bool] = False
    #: False for a model that `calibrate` alone fits.
    takes_steps: ClassVar[bool] = True
    #: False if a step cannot be recorded as a CUDA graph.
    graphable: ClassVar[bool] = True

    def __init__(self, options: Any, shape: Shape) -> None:
        super().__init__()
        self.options = options
        self.shape = shape

    def forward(self, batch: Batch) -> Terms:
        """Named float32 scalars, each a mean over the batch. Training minimises the one named "loss".

        This is recorded as a CUDA graph, so it must not read a tensor's value on the host.
        """
        raise NotImplementedError

    def embed(self, images: Tensor) -> Tensor:
        """The representation, (N, D) in float32. In eval mode no row depends on another image."""
        raise NotImplementedError

    def calibrate(self, images: Tensor) -> None:
        """Fits what needs no gradient, once, on all the training images (float16, on the model's device)."""

    def advance(self, progress: float) -> bool:
        """Learns the share of training done before each step. Returns True if the loss changes its form."""
        return False

    def diagnose(self, images: Tensor) -> dict[str, float]:
        """Numbers to log while training, measured on validation images."""
        return {}

    def warnings(self, diagnosis: dict[str, float]) -> list[str]:
        """What a user should know, given what `diagnose` found of the trained model."""
        return []

    def hidden_weights(self) -> list[nn.Parameter]:
        """The matrices that Muon updates: those of all layers but the narrow first and last ones."""
        return [weight for weight in self.parameters() if weight.ndim >= 2 and min(weight.shape[:2]) >= 16]

    @property
    def turns_images(self) -> bool:
        """Whether the model shows its own network turned images."""
        return False

    @property
    def exact_period(self) -> int:
        """The smallest of 90, 180 and 360 degrees that leaves `embed` unchanged, up to rounding."""
        return 360

    @property
    def views(self) -> int:
        """How many images the network sees for each one that `embed` is given."""
        return 1
