"""PCA on the pixels: the reference row that knows nothing of rotation."""

import torch
from torch import Tensor

from rotinv.models.base import Shape
from rotinv.models.reference import Reference, ReferenceOptions


class Pca(Reference):
    Options = ReferenceOptions

    def __init__(self, options: ReferenceOptions, shape: Shape) -> None:
        super().__init__(options, shape, shape.channels * shape.size**2)

    def features(self, images: Tensor) -> Tensor:
        return images.flatten(1)

    def decode(self, codes: Tensor) -> Tensor:
        with torch.autocast(codes.device.type, enabled=False):
            pixels = codes @ self.components + self.mean
        return pixels.clamp(0, 1).unflatten(1, (self.shape.channels, self.shape.size, self.shape.size))
