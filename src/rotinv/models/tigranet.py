"""TIGraNet (Khasanova and Frossard, 2017): spectral filters and statistics on the 4-neighbour grid."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rotinv.models.base import Shape
from rotinv.models.classifier import REFERENCE_SIZE, Classifier, ClassifierOptions, scaled
from rotinv.settings import bounded

MAPS = (10, 20)
#: The vertices that each map keeps, of a 32×32 image's.
KEPT = (600, 300)
FILTER_TERMS = 4
CHEBYSHEV_TERMS = 14
DENSE = (500, 300, 100)
#: The statistics start with variances as low as 1e-9, which BatchNorm's usual 1e-5 would swamp.
NORM_EPS = 1e-10


@dataclass(frozen=True)
class TigraNetOptions(ClassifierOptions):
    #: Multiplies the maps of both spectral layers and the units of the dense ones.
    width: float = bounded(1.0, gt=0, le=8)
    #: Standardise the statistics before the dense layers, which the published network does not do.
    batch_norm: bool = False


def _neighbour_sum(x: Tensor) -> Tensor:
    # Adding opposite neighbours first gives the same bits after a quarter turn or a flip, so ties stay ties.
    x = F.pad(x, (1, 1, 1, 1))
    return (x[..., 1:-1, :-2] + x[..., 1:-1, 2:]).add_(x[..., :-2, 1:-1] + x[..., 2:, 1:-1])


class _Adjacency(torch.autograd.Function):
    """The matrix is symmetric, so the gradient is the same stencil, which is cheaper than four slices'."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, scale: Tensor) -> Tensor:
        ctx.scale = scale
        return _neighbour_sum(x * scale).mul_(scale)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _neighbour_sum(gradient * ctx.scale).mul_(ctx.scale), None


class Grid(nn.Module):
    """The graph that joins each pixel to its four neighbours. Signals have the shape (..., size, size)."""

    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("scale", _neighbour_sum(torch.ones(size, size)).rsqrt(), persistent=False)

    def adjacency(self, x: Tensor) -> Tensor:
        """The normalised adjacency matrix, which is I − L."""
        return _Adjacency.apply(x, self.scale)

    def laplacian(self, x: Tensor) -> Tensor:
        return x - self.adjacency(x)


class SpectralLayer(nn.Module):
    """Each output map is its own cubic in L, applied to one learned mix of the input maps."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.mix = nn.Parameter(torch.empty(inputs).uniform_(-1, 1) / inputs**0.5)
        self.coefficients = nn.Parameter(torch.empty(outputs, FILTER_TERMS).uniform_(-0.5, 0.5))

    def powers(self, maps: Tensor, grid: Grid) -> Tensor:
        """L⁰ to L³ applied to the mix: (N, 4, size, size)."""
        powers = [_combine(self.mix[None], maps)]
        while len(powers) < FILTER_TERMS:
            powers.append(grid.laplacian(powers[-1]))
        return torch.cat(powers, dim=1)

    def forward(self, powers: Tensor) -> Tensor:
        return _combine(self.coefficients, powers)


def _combine(weights: Tensor, maps: Tensor) -> Tensor:
    return torch.bmm(weights.expand(len(maps), -1, -1), maps.flatten(2)).unflatten(2, maps.shape[2:])


def strongest(maps: Tensor, count: int) -> Tensor:
    """The union of each map's `count` largest vertices, and of all that tie with them: (N, 1, size, size)."""
    values = maps.detach().flatten(2)
    threshold = values.kthvalue(values.shape[2] - count + 1, keepdim=True).values
    # Breaking ties by position would depend on the image's orientation.
    return ((values - threshold).amax(dim=1, keepdim=True) >= 0).unflatten(2, maps.shape[2:]).to(maps.dtype)


def _statistics(layer: SpectralLayer, powers: Tensor) -> Tensor:
    """Mean and standard deviation over the vertices of |layer(powers)|: (N, 2 × maps)."""
    with torch.no_grad():
        signs = layer(powers).flatten(2).sign_()
    # |r| = sign(r)·r is linear in the four powers and r² quadratic, so no gradient of a whole map is needed.
    rows, coefficients, vertices = powers.flatten(2), layer.coefficients, signs.shape[2]
    mean = ((rows @ signs.mT).mT * coefficients).sum(dim=2) / vertices
    squares = (coefficients @ (rows @ rows.mT) * coefficients).sum(dim=2)
    variance = (squares - vertices * mean**2) / (vertices - 1)
    return torch.cat([mean, variance.clamp(min=1e-12).sqrt()], dim=1)


class TigraNet(Classifier):
    Options = TigraNetOptions

    def __init__(self, options: TigraNetOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        maps = scaled(MAPS, options.width)
        self.kept = scaled(KEPT, (shape.size / REFERENCE_SIZE) ** 2)
        self.grid = Grid(shape.size)
        self.first = SpectralLayer(shape.channels, maps[0])
        self.second = SpectralLayer(maps[0], maps[1])
        units = [2 * CHEBYSHEV_TERMS * maps[1], *scaled(DENSE, options.width)]
        # Not in the head: distances between raw statistics reflect only the few largest.
        self.norm = nn.BatchNorm1d(units[0], NORM_EPS) if options.batch_norm else nn.Identity()
        self.head = nn.Sequential()
        for inputs, outputs in pairwise(units):
            self.head.extend([nn.Linear(inputs, outputs), nn.ReLU()])
        self.head.append(nn.Linear(units[-1], shape.classes))

    def features(self, inputs: Tensor) -> Tensor:
        # Half precision would drown the differences that the Laplacian takes.
        with torch.autocast(inputs.device.type, enabled=False):
            # A float32 sum would depend on the order of the pixels, and so on the orientation.
            mean = inputs.mean(dim=(2, 3), keepdim=True, dtype=torch.float64).to(inputs.dtype)
            maps = self.first(self.first.powers(inputs - mean, self.grid))
            powers = self.second.powers(maps, self.grid) * strongest(maps, self.kept[0])
            active = strongest(self.second(powers), self.kept[1])
            # All maps are combinations of the four powers, so Chebyshev's recursion runs on those alone.
            # It runs in I − L: that changes the sign of the odd polynomials, and no absolute value.
            terms = [powers, self.grid.adjacency(powers)]
            while len(terms) < CHEBYSHEV_TERMS:
                terms.append(2 * self.grid.adjacency(terms[-1]) - terms[-2])
            return self.norm(torch.cat([_statistics(self.second, term * active) for term in terms], dim=1))

    def hidden_weights(self) -> list[nn.Parameter]:
        return [weight for weight in self.head.parameters() if weight.ndim == 2][:-1]

    @property
    def exact_period(self) -> int:
        return 90
