"""The IQVAE supplement's formulas, written the obvious way in float32. plain_swn.py has SWN-GCN's.

The tests use both as oracles, and the benchmark as its baseline. Nothing here is shared with the product.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rotinv.models.autoencoder import Autoencoder, AutoencoderOptions


def turn(images: Tensor, degrees: float) -> Tensor:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix = images.new_tensor([[[cos, -sin, 0], [sin, cos, 0]]])
    grid = F.affine_grid(matrix, [1, *images.shape[1:]], align_corners=False)
    return F.grid_sample(images, grid.expand(len(images), -1, -1, -1), align_corners=False)


class PlainAutoencoder(nn.Module):
    def __init__(self, options: AutoencoderOptions, channels: int) -> None:
        super().__init__()
        self.options = options
        act = nn.Tanh if options.activation == "tanh" else nn.ReLU
        if options.network == "three_layers":
            self.side = 4
            down = [nn.Conv2d(channels, 32, 4, 2, 1), nn.Conv2d(32, 64, 4, 2, 1), nn.Conv2d(64, 64, 4, 2, 1)]
            up = [nn.ConvTranspose2d(*pair, 4, 2, 1) for pair in [(64, 64), (64, 32), (32, channels)]]
        else:
            self.side = 3
            down = [
                nn.Conv2d(i, o, 3, 2, p)
                for i, o, p in [(channels, 32, 1), (32, 32, 1), (32, 64, 0), (64, 64, 1)]
            ]
            up = [
                nn.ConvTranspose2d(i, o, 3, 2, p, output_padding=p)
                for i, o, p in [(64, 64, 1), (64, 32, 0), (32, 32, 1), (32, channels, 1)]
            ]
        flat, latents = 64 * self.side**2, options.latent_dim
        self.encoder = nn.Sequential(
            *[part for layer in down for part in (layer, act())], nn.Flatten(), nn.Linear(flat, 256), act()
        )
        self.decoder = nn.Sequential(
            *[
                nn.Linear(latents, 256),
                act(),
                nn.Linear(256, flat),
                nn.Unflatten(1, (64, self.side, self.side)),
            ],
            *[part for layer in up for part in (act(), layer)],
            nn.Sigmoid(),
        )
        self.head = nn.Linear(256, latents * (2 if options.variational else 1))

    def orbit(self, images: Tensor) -> Tensor:
        """(elements, N, C, S, S)"""
        options = self.options
        mirrors = [images, images.flip(-1)] if options.group == "rotoreflection" else [images]
        return torch.stack(
            [turn(x, 360 * k / options.rotations) for x in mirrors for k in range(options.rotations)]
        )

    def forward(self, images: Tensor, noise: Tensor, uniform: Tensor) -> dict[str, Tensor]:
        """`noise` (N, latents) samples the posterior, and `uniform` (N, 1) places the mix-ups."""
        options = self.options
        views = self.orbit(images) if options.quotient else images[None]
        outputs = self.head(self.encoder(views.flatten(0, 1))).unflatten(0, views.shape[:2])
        codes = outputs.mean(0) if options.pooling == "mean" else outputs.max(0).values
        terms = {}
        if options.variational:
            mean, log_variance = codes.chunk(2, dim=1)
            codes = mean + torch.exp(log_variance / 2) * noise
            terms["kl"] = -0.5 * (1 + log_variance - mean**2 - log_variance.exp()).sum(1).mean()
        decoded = self.decoder(codes).expand_as(views)
        pixel_loss = F.binary_cross_entropy if options.loss == "bce" else F.mse_loss
        losses = pixel_loss(decoded, views, reduction="none").sum(dim=(2, 3, 4))
        terms["reconstruction"] = losses.min(dim=0).values.mean()
        terms["loss"] = terms["reconstruction"] + options.beta * terms.get("kl", 0)
        if options.isometry_weight:
            alpha = 1.4 * uniform - 0.2
            terms["isometry"] = self.isometry(alpha * codes + (1 - alpha) * codes.roll(1, 0))
            terms["loss"] = terms["loss"] + options.isometry_weight * terms["isometry"]
        return terms

    def isometry(self, codes: Tensor) -> Tensor:
        step, identity = self.options.jacobian_step, torch.eye(codes.shape[1], device=codes.device)
        decoded = self.decoder(codes)
        jacobian = torch.stack(
            [(self.decoder(codes + step * e) - decoded).flatten(1) / step for e in identity], dim=2
        )
        metric = jacobian.mT @ jacobian
        scale = torch.einsum("nii->n", metric).mean() / len(identity)
        return ((metric / scale - identity) ** 2).sum(dim=(1, 2)).mean()

    def in_plain_order(self, tensors: list[Tensor]) -> list[Tensor]:
        """The product's parameters, or their gradients, with its channels-last dense layers reordered."""
        flat = 64 * self.side**2
        order = torch.arange(flat).reshape(self.side, self.side, 64).permute(2, 0, 1).flatten()
        return [
            t.index_select(t.shape.index(flat), order.to(t.device)) if flat in t.shape else t for t in tensors
        ]

    @classmethod
    def copy_of(cls, model: Autoencoder) -> "PlainAutoencoder":
        plain = cls(model.options, model.shape.channels)
        weights = plain.in_plain_order([weight.detach() for weight in model.parameters()])
        plain.load_state_dict(dict(zip(plain.state_dict(), weights, strict=True)))
        return plain
