"""The magnitudes of each ring's angular harmonics. A turn or a flip changes their phases only."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from rotinv.models.base import Shape
from rotinv.models.reference import Reference, ReferenceOptions


class PolarFourier(Reference):
    """Rings are one pixel apart and fill the inscribed disc. There are as many harmonics as rings."""

    Options = ReferenceOptions

    grid: Tensor
    ring_weights: Tensor

    def __init__(self, options: ReferenceOptions, shape: Shape) -> None:
        rings = shape.size // 2
        super().__init__(options, shape, shape.channels * rings**2)
        radii = torch.arange(rings, dtype=torch.float64)[:, None] + 0.5
        # More than the longest ring has pixels, and a multiple of four: a quarter turn permutes them.
        samples = 4 * shape.size
        angles = torch.arange(samples, dtype=torch.float64) * 2 * math.pi / samples
        grid = torch.stack([radii * angles.cos(), radii * angles.sin()], dim=-1) * 2 / shape.size
        self.register_buffer("grid", grid.float(), persistent=False)
        # By the root of a ring's length, so that every pixel counts alike in a squared distance.
        self.register_buffer("ring_weights", (2 * math.pi * radii).sqrt().float(), persistent=False)

    def features(self, images: Tensor) -> Tensor:
        polar = F.grid_sample(images, self.grid.expand(len(images), -1, -1, -1), align_corners=False)
        harmonics = torch.view_as_real(torch.fft.rfft(polar, norm="forward")[..., : len(self.grid)])
        return (harmonics.square().sum(dim=-1).sqrt() * self.ring_weights).flatten(1)

    @property
    def exact_period(self) -> int:
        return 90
