"""The E(2)-CNN baseline with the group C8.

The e2cnn package solves for the steerable filters' basis and gives their initial scale. The layers around
the filters are stock ones, since the package's own keep stale filters in their state and read tensors on the
host. Channels are ordered by rotation first and by field second.
"""

import warnings
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rotinv.models.base import Shape
from rotinv.models.classifier import REFERENCE_SIZE, Classifier, ClassifierOptions, scaled
from rotinv.settings import bounded

ROTATIONS = 8
FIELDS = (24, 48, 48, 96, 96, 64)
KERNELS = (7, 5, 5, 5, 5, 5)
PADDINGS = (1, 2, 2, 2, 2, 1)
#: Stride and padding of the blur that follows a layer.
BLURS = {1: (2, 2), 3: (2, 2), 5: (1, 0)}
BLUR_SIGMA = 0.66
HIDDEN = 64


@dataclass(frozen=True)
class E2CnnOptions(ClassifierOptions):
    #: Multiplies the fields of every layer.
    width: float = bounded(1.0, gt=0, le=4)
    #: Resample the images to an odd grid (29×29 from 32×32), on which the strides keep the symmetry.
    aligned: bool = False


@cache
def steerable_basis(kernel: int, from_image: bool) -> tuple[Tensor, Tensor]:
    """The filters (B, 8, 1 or 8, kernel, kernel) from one field to a regular one, and He's scale for each."""
    from e2cnn import gspaces
    from e2cnn import nn as enn
    from e2cnn.nn.init import _generalized_he_init_variances

    space = gspaces.Rot2dOnR2(ROTATIONS)
    source = enn.FieldType(space, [space.trivial_repr if from_image else space.regular_repr])
    target = enn.FieldType(space, [space.regular_repr])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "indexing with dtype torch.uint8")
        expand = enn.R2Conv(source, target, kernel, bias=False, initialize=False).basisexpansion
    basis = torch.stack([expand(unit) for unit in torch.eye(expand.dimension())])
    # Despite its name, that function returns standard deviations.
    return basis.unflatten(-1, (kernel, kernel)), _generalized_he_init_variances(expand)


class SteerableLayer(nn.Module):
    """A convolution to regular fields, BatchNorm for each field, and ReLU."""

    basis: Tensor

    def __init__(self, inputs: int, outputs: int, kernel: int, padding: int, from_image: bool) -> None:
        super().__init__()
        basis, scale = steerable_basis(kernel, from_image)
        self.padding = padding
        self.register_buffer("basis", basis.clone(), persistent=False)
        self.weight = nn.Parameter(torch.randn(outputs, inputs, len(basis)) * scale / inputs**0.5)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        filters = torch.einsum("oib,brsyx->royxsi", self.weight, self.basis).flatten(4).flatten(0, 1)
        x = F.conv2d(x, filters.permute(0, 3, 1, 2), padding=self.padding).permute(0, 2, 3, 1)
        # A field's eight rotations share their statistics, so BatchNorm sees them as more pixels.
        fields = x.reshape(len(x), -1, ROTATIONS, len(self.weight)).permute(0, 3, 1, 2)
        return self.norm(fields).relu_().permute(0, 2, 3, 1).reshape(x.shape).permute(0, 3, 1, 2)


class Blur(nn.Module):
    """Antialiased average pooling with a 5×5 Gaussian.

    It is one banded matrix for each axis, because a strided depthwise convolution's gradient is slow.
    """

    matrix: Tensor

    def __init__(self, side: int, stride: int, padding: int) -> None:
        super().__init__()
        taps = torch.softmax(-(torch.arange(-2.0, 3.0) ** 2) / (2 * BLUR_SIGMA**2), dim=0)
        responses = F.conv1d(torch.eye(side)[:, None], taps[None, None], stride=stride, padding=padding)
        self.register_buffer("matrix", responses[:, 0].T.contiguous(), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        (count, channels), (side, old_side) = x.shape[:2], self.matrix.shape
        x = x.permute(0, 2, 3, 1)
        for rows in (count, count * side):
            x = torch.bmm(self.matrix.to(x.dtype).expand(rows, -1, -1), x.reshape(rows, old_side, -1))
        return x.view(count, side, side, channels).permute(0, 3, 1, 2)


class E2Cnn(Classifier):
    Options = E2CnnOptions

    def __init__(self, options: E2CnnOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        # Smaller images would vanish in the unpadded layers.
        self.side = max(shape.size, REFERENCE_SIZE)
        if options.aligned:
            self.side -= (self.side - 1) % 4
        self.layers = nn.Sequential()
        inputs, side = shape.channels, self.side
        for index, outputs in enumerate(scaled(FIELDS, options.width)):
            self.layers.append(SteerableLayer(inputs, outputs, KERNELS[index], PADDINGS[index], index == 0))
            inputs, side = outputs, side + 2 * PADDINGS[index] - KERNELS[index] + 1
            if index in BLURS:
                blur = Blur(side, *BLURS[index])
                self.layers.append(blur)
                side = len(blur.matrix)
        self.head = nn.Sequential(
            nn.Linear(inputs, HIDDEN, bias=False),
            nn.BatchNorm1d(HIDDEN),
            nn.ELU(),
            nn.Linear(HIDDEN, shape.classes),
        )

    def features(self, inputs: Tensor) -> Tensor:
        if self.side != self.shape.size:
            inputs = F.interpolate(inputs, self.side, mode="bilinear")
        x = self.layers(inputs).float()
        return x.unflatten(1, (ROTATIONS, -1)).amax(dim=1).mean(dim=(2, 3))

    @property
    def exact_period(self) -> int:
        # A stride of 2 commutes with a quarter turn only on an odd grid, and there are two such strides.
        return 90 if self.side % 4 == 1 else 360
