"""SWN-GCN: self-weighted message passing (SMP) and shared-weight propagation (SWP) on the pixel grid."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rotinv.errors import RotinvError
from rotinv.models.base import Shape
from rotinv.models.classifier import Classifier, ClassifierOptions, CosineHead, scaled
from rotinv.settings import bounded

TABLE_2 = (64, 64, 128, 128, 128, 256, 256, 256, 256, 512, 512, 512, 512)
SIZE_TOLERANCE = 0.05


@dataclass(frozen=True)
class SwnGcnOptions(ClassifierOptions):
    #: The output channels of each layer.
    layers: tuple[int, ...] = bounded(TABLE_2, min_length=1, max_length=64)
    #: Multiplies the channels of every layer.
    width: float = bounded(1.0, gt=0, le=8)
    #: Changes depth and width together, to this multiple of the SMP and SWP parameters.
    size_factor: float = bounded(1.0, ge=0.1, le=10)
    #: The supplement has SMP first for MNIST, and SWP first for CIFAR-10.
    order: Literal["smp_first", "swp_first"] = "smp_first"
    batch_norm: bool = True
    head: Literal["cosine", "linear"] = "cosine"
    #: The cosine head's margin, and a fixed factor on its cosines.
    margin: float = bounded(0.05, ge=0)
    cosine_scale: float = bounded(1.0, gt=0)

    def __post_init__(self) -> None:
        if not all(1 <= channels <= 4096 for channels in self.layers):
            raise RotinvError(f"each of the layers must have 1 to 4096 channels, not {list(self.layers)}")


class Smp(nn.Module):
    """Each pixel becomes β times itself plus a ninth of each of its eight neighbours."""

    neighbours: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.beta = nn.Parameter(torch.full((channels,), 1 / 9))
        neighbours = torch.full((3, 3), 1 / 9)
        neighbours[1, 1] = 0
        self.register_buffer("neighbours", neighbours, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.neighbours + F.pad(self.beta.view(-1, 1, 1, 1), (1, 1, 1, 1))
        return F.conv2d(x, kernel, padding=1, groups=len(kernel))


class Pointwise(nn.Linear):
    """A 1×1 convolution as one matrix product over all pixels."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


def swp(inputs: int, outputs: int, batch_norm: bool) -> nn.Sequential:
    modules = nn.Sequential()
    for channels in (inputs, outputs):
        # BatchNorm would subtract a bias again.
        modules.append(Pointwise(channels, outputs, bias=not batch_norm))
        if batch_norm:
            modules.append(nn.BatchNorm2d(outputs))
        modules.append(nn.ReLU(inplace=True))
    return modules


class SwnGcn(Classifier):
    Options = SwnGcnOptions

    def __init__(self, options: SwnGcnOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        self.channels = layer_channels(options, shape.channels)
        self.layers = nn.Sequential()
        for inputs, outputs in pairwise([shape.channels, *self.channels]):
            if options.order == "smp_first":
                self.layers.append(nn.Sequential(Smp(inputs), swp(inputs, outputs, options.batch_norm)))
            else:
                self.layers.append(nn.Sequential(swp(inputs, outputs, options.batch_norm), Smp(outputs)))
        if options.head == "cosine":
            self.head = CosineHead(self.channels[-1], shape.classes, options.cosine_scale)
            self.margin = options.margin
        else:
            self.head = nn.Linear(self.channels[-1], shape.classes)

    def features(self, inputs: Tensor) -> Tensor:
        return self.layers(inputs.to(memory_format=torch.channels_last)).float().mean(dim=(2, 3))

    @property
    def exact_period(self) -> int:
        return 90


def layer_channels(options: SwnGcnOptions, image_channels: int) -> list[int]:
    """Each layer's output channels, after `width` and `size_factor`. BatchNorm does not change them."""
    base = scaled(options.layers, options.width)
    if options.size_factor == 1:
        return base

    def parameters(channels: list[int]) -> int:
        return sum(
            (inputs if options.order == "smp_first" else outputs) + (inputs + outputs + 2) * outputs
            for inputs, outputs in pairwise([image_channels, *channels])
        )

    target = options.size_factor * parameters(base)

    def error(channels: list[int]) -> float:
        return abs(parameters(channels) / target - 1)

    # Parameters grow as depth × width², so the cube root changes both in the same proportion.
    depth = max(1, round(len(base) * options.size_factor ** (1 / 3)))
    stretched = [base[int((layer + 0.5) * len(base) / depth)] for layer in range(depth)]
    for multiple in (16, 8, 4, 2, 1):  # round numbers of channels are faster
        candidates = (
            [multiple * count for count in scaled(tuple(stretched), percent / 100 / multiple)]
            for percent in range(20, 400)
        )
        best = min(candidates, key=error)
        # Half of the tolerance is left for BatchNorm's own parameters.
        if error(best) <= SIZE_TOLERANCE / 2:
            return best
    if error(best) > SIZE_TOLERANCE:
        raise RotinvError(f"layers {base} are too narrow to be resized by size_factor {options.size_factor}")
    return best
