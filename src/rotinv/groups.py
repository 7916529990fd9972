"""The project's one rotation, and the finite groups built on it."""

import math
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

Interpolation = Literal["bilinear", "nearest"]
Pooling = Literal["mean", "max"]
GroupName = Literal["rotation", "rotoreflection"]
# Planes sampled together share their interpolation weights. More evict each other from the cache.
PLANES_AT_A_TIME = 8


def _sampling_grid(degrees: Tensor, size: int) -> Tensor:
    """For each angle and output pixel, the point to read: (angles, size, size, 2)."""
    radians = torch.deg2rad(degrees.double())[:, None, None]
    axis = (2 * torch.arange(size, device=degrees.device, dtype=torch.float64) + 1) / size - 1
    x, y = axis[None, None, :], axis[None, :, None]
    cos, sin = radians.cos(), radians.sin()
    return torch.stack([cos * x - sin * y, sin * x + cos * y], dim=-1)


def _resample(images: Tensor, grid: Tensor, interpolation: Interpolation = "bilinear") -> Tensor:
    return F.grid_sample(images, grid.to(images.dtype), interpolation, "zeros", align_corners=False)


def rotate(images: Tensor, degrees: float | Tensor, interpolation: Interpolation = "bilinear") -> Tensor:
    """Turns square images (N, C, S, S) anticlockwise about their centre, as `torch.rot90` does.

    `degrees` is one angle or one for each image, and may require gradients. Uncovered corners are zero.
    """
    angles = torch.as_tensor(degrees, device=images.device).reshape(-1)
    grid = _sampling_grid(angles, images.shape[-1]).to(images.dtype)
    return _resample(images, grid.expand(len(images), -1, -1, -1), interpolation)


def disc_mask(size: int, radius: float | None = None) -> Tensor:
    """True at the pixels whose centre lies in the centred disc, by default the inscribed one."""
    axis = torch.arange(size) - (size - 1) / 2
    return axis[:, None] ** 2 + axis[None, :] ** 2 <= (size / 2 if radius is None else radius) ** 2


def pool(values: Tensor, pooling: Pooling) -> Tensor:
    """Pools (N, views, D) over the views."""
    return values.mean(dim=1) if pooling == "mean" else values.amax(dim=1)


class Group(nn.Module):
    """Equally spaced rotations, each also after a left-right flip in a rotoreflection group."""

    degrees: Tensor
    flipped: Tensor
    grids: Tensor

    def __init__(self, size: int, rotations: int, name: GroupName = "rotation") -> None:
        super().__init__()
        self.rotations = rotations
        self.order = rotations * (2 if name == "rotoreflection" else 1)
        elements = torch.arange(self.order)
        degrees = (elements % rotations).double() * 360 / rotations
        flipped = elements >= rotations
        grids = _sampling_grid(degrees, size).float()
        grids[flipped, ..., 0] *= -1
        self.register_buffer("degrees", degrees.float(), persistent=False)
        self.register_buffer("flipped", flipped, persistent=False)
        self.register_buffer("grids", grids, persistent=False)

    @property
    def exact_period(self) -> int:
        """The smallest turn in the group that only permutes pixels, in degrees."""
        return next(period for period in (90, 180, 360) if self.rotations * period % 360 == 0)

    def act(self, images: Tensor, elements: Tensor) -> Tensor:
        """Applies elements (N, V) to images (N, C, S, S), and returns (N, V, C, S, S)."""
        views = _resample(images, self.grids[elements].flatten(1, 2))
        return views.unflatten(2, (elements.shape[1], -1)).transpose(1, 2)

    def orbit(self, images: Tensor) -> Tensor:
        """Every element applied to every image: (N, order, C, S, S)."""
        count, channels, size, _ = images.shape
        planes = images.reshape(-1, math.gcd(count * channels, PLANES_AT_A_TIME), size, size)
        views = _resample(planes, self.grids.flatten(0, 1).expand(len(planes), -1, -1, -1))
        return views.reshape(count, channels, self.order, size, size).transpose(1, 2)

    def coset(self, uniform: Tensor, size: int) -> Tensor:
        """For each number in [0, 1), one coset of the subgroup with `size` elements: (N, size)."""
        stride = self.order // size
        offsets = (uniform * stride).long().clamp(max=stride - 1)
        return offsets[:, None] + stride * torch.arange(size, device=uniform.device)
