"""SWN-GCN: self-weighted message passing (SMP) and shared-weight propagation (SWP) on the pixel grid."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rotinv.errors import RotinvError
from rotinv.models.base import Shape
from rotinv.models.classifier import (
    Classifier,
    ClassifierOptions,
    CosineHead,
    average_pixels,
    check_channels,
    scaled,
)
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
        check_channels(self.layers)


def _pass_messages(x: Tensor, beta: Tensor) -> Tensor:
    kernel = F.pad(beta.to(x.dtype).view(-1, 1, 1, 1), (1, 1, 1, 1), value=1 / 9)
    return F.conv2d(x, kernel, padding=1, groups=len(beta))


class _MessagePassing(torch.autograd.Function):
    """Autograd would find the gradient of all nine taps, at several times the cost of the centre's."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, beta: Tensor) -> Tensor:
        ctx.save_for_backward(x, beta)
        return _pass_messages(x, beta)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        x, beta = ctx.saved_tensors
        # Only single columns are summed in half precision, where a whole batch's sum could overflow.
        columns = (gradient * x).permute(0, 2, 3, 1).flatten(2).sum(dim=1)
        beta_gradient = columns.reshape(-1, len(beta)).sum(dim=0, dtype=beta.dtype)
        return _pass_messages(gradient, beta), beta_gradient  # the kernel is symmetric


class Smp(nn.Module):
    """Each pixel becomes β times itself plus a ninth of each of its eight neighbours."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.beta = nn.Parameter(torch.full((channels,), 1 / 9))

    def forward(self, x: Tensor) -> Tensor:
        return _MessagePassing.apply(x, self.beta)


def swp(inputs: int, outputs: int, batch_norm: bool) -> nn.Sequential:
    modules = nn.Sequential()
    for channels in (inputs, outputs):
        # BatchNorm would subtract a bias again.
        convolution = nn.Conv2d(channels, outputs, 1, bias=not batch_norm)
        modules.append(convolution)
        if convolution.bias is None:
            modules.append(nn.BatchNorm2d(outputs))
        else:
            # PyTorch's default would shrink the signal 2.4 times in each of 26 convolutions.
            nn.init.kaiming_normal_(convolution.weight)
            nn.init.zeros_(convolution.bias)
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
        return average_pixels(self.layers(inputs))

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
