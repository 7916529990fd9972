"""SWN-GCN as its supplement has it, with stock float32 layers: the baseline, and the tests' oracle."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import weight_norm

from rotinv.models.swn_gcn import Smp, SwnGcn


class PlainSmp(nn.Module):
    """A depthwise 3×3 convolution whose centre is trained, and whose other weights are 1/9."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.beta = nn.Parameter(torch.full((channels,), 1 / 9))

    def forward(self, x: Tensor) -> Tensor:
        kernel = torch.full((len(self.beta), 1, 3, 3), 1 / 9, dtype=x.dtype, device=x.device)
        kernel[:, 0, 1, 1] = self.beta
        return F.conv2d(x, kernel, padding=1, groups=len(self.beta))


class PlainSwnGcn(nn.Module):
    """`channels` lists the image's channels, then those of each layer's output."""

    mean: Tensor
    std: Tensor

    def __init__(
        self,
        channels: Sequence[int],
        classes: int = 10,
        smp_first: bool = True,
        batch_norm: bool = True,
        cosine_head: bool = True,
    ) -> None:
        super().__init__()
        self.cosine_head = cosine_head
        self.register_buffer("mean", torch.zeros(channels[0], 1, 1))
        self.register_buffer("std", torch.ones(channels[0], 1, 1))
        self.layers = nn.Sequential()
        for inputs, outputs in pairwise(channels):
            swp: list[nn.Module] = []
            for width in (inputs, outputs):
                norm = nn.BatchNorm2d(outputs) if batch_norm else nn.Identity()
                swp += [nn.Conv2d(width, outputs, 1), norm, nn.ReLU(inplace=True)]
            self.layers.extend([PlainSmp(inputs), *swp] if smp_first else [*swp, PlainSmp(outputs)])
        if cosine_head:
            self.hidden = nn.Linear(channels[-1], 256)
            self.output = weight_norm(nn.Linear(256, classes))
        else:
            self.output = nn.Linear(channels[-1], classes)

    def embed(self, images: Tensor) -> Tensor:
        size = images.shape[-1]
        axis = torch.arange(size, device=images.device) - (size - 1) / 2
        disc = torch.hypot(axis[:, None], axis[None, :]) <= 14 * size / 32
        return self.layers((images - self.mean) / self.std * disc).mean(dim=(2, 3))

    def logits(self, images: Tensor) -> Tensor:
        features = self.embed(images)
        return self.output(F.normalize(F.relu(self.hidden(features))) if self.cosine_head else features)

    def forward(self, images: Tensor, labels: Tensor) -> Tensor:
        """The loss."""
        logits = self.logits(images)
        if self.cosine_head and self.training:
            logits = logits - 0.05 * F.one_hot(labels, logits.shape[1])
        return F.cross_entropy(logits, labels)


def twins(model: SwnGcn, plain: PlainSwnGcn) -> list[tuple[Tensor, Tensor]]:
    """Each parameter and statistic of the product's model, beside the plain model's."""
    ours = [m for m in model.layers.modules() if isinstance(m, Smp | nn.Conv2d | nn.BatchNorm2d)]
    theirs = [m for m in plain.layers if isinstance(m, PlainSmp | nn.Conv2d | nn.BatchNorm2d)]
    modules: list[tuple[Any, Any]] = list(zip(ours, theirs, strict=True))
    pairs = [(model.mean, plain.mean), (model.std, plain.std)]
    if plain.cosine_head:
        modules.append((model.head.hidden, plain.hidden))
        weight = plain.output.parametrizations.weight
        pairs += [(model.head.gain, weight.original0), (model.head.output.weight, weight.original1)]
        pairs.append((model.head.output.bias, plain.output.bias))
    else:
        modules.append((model.head, plain.output))
    return pairs + [(getattr(a, name), getattr(b, name)) for a, b in modules for name in a.state_dict()]


@torch.no_grad()
def plain_copy(model: SwnGcn) -> PlainSwnGcn:
    """The plain network with the product's weights, for the authors' disc, margin and scale."""
    options = model.options
    plain = PlainSwnGcn(
        [model.shape.channels, *model.channels],
        model.shape.classes,
        options.order == "smp_first",
        options.batch_norm,
        options.head == "cosine",
    )
    for layer in plain.layers:
        if isinstance(layer, nn.Conv2d) and layer.bias is not None:
            layer.bias.zero_()  # the product has none before BatchNorm
    for source, target in twins(model, plain):
        target.copy_(source.view_as(target))
    return plain.to(model.mean.device).train(model.training)
