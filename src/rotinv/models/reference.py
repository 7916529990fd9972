"""What the reference rows share: fixed features, reduced by PCA to the autoencoders' latent size."""

from dataclasses import dataclass

import torch
from torch import Tensor

from rotinv.models.base import Model, Shape
from rotinv.settings import Settings, bounded

VIEWS_AT_ONCE = 256
# Subspace iteration follows this many more directions than it keeps, for this many rounds.
SPARE_DIRECTIONS = 32
ITERATIONS = 8
# A direction whose spread is below this share of the features' size is rounding noise.
NOISE_FLOOR = 1e-5


@dataclass(frozen=True)
class ReferenceOptions(Settings):
    latent_dim: int = bounded(5, ge=1, le=1024)


class Reference(Model):
    """A subclass defines `features`. Latents beyond the rank of the training features are zero."""

    takes_steps = False
    options: ReferenceOptions

    mean: Tensor
    components: Tensor

    def __init__(self, options: ReferenceOptions, shape: Shape, feature_count: int) -> None:
        super().__init__(options, shape)
        self.register_buffer("mean", torch.zeros(feature_count))
        self.register_buffer("components", torch.zeros(options.latent_dim, feature_count))

    def features(self, images: Tensor) -> Tensor:
        """(N, feature_count), with nothing learnt from the data."""
        raise NotImplementedError

    def embed(self, images: Tensor) -> Tensor:
        with torch.autocast(images.device.type, enabled=False):
            return (self.features(images.float()) - self.mean) @ self.components.T

    @torch.no_grad()
    def calibrate(self, images: Tensor) -> None:
        rows = torch.empty(len(images), len(self.mean))
        step = VIEWS_AT_ONCE // self.views
        with torch.autocast(images.device.type, enabled=False):
            for part, target in zip(images.split(step), rows.split(step), strict=True):
                target.copy_(self.features(part.float()))
            mean, components = _principal_components(rows, self.options.latent_dim)
        self.mean.copy_(mean)
        self.components.zero_()[: len(components)] = components


def _principal_components(rows: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The mean and up to `count` directions, each with its largest entry positive. Overwrites `rows`."""
    noise, mean = NOISE_FLOOR * torch.linalg.vector_norm(rows), rows.mean(dim=0)
    rows -= mean
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        _, spreads, directions = torch.svd_lowrank(
            rows, min(count + SPARE_DIRECTIONS, *rows.shape), ITERATIONS
        )
    components = directions.T[spreads > noise][:count]
    return mean, components * components.gather(1, components.abs().argmax(dim=1, keepdim=True)).sign()
