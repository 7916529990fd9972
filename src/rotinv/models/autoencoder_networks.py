"""The encoders and decoders of the IQVAE supplement, section D."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from rotinv.errors import RotinvError
from rotinv.models.base import Shape
from rotinv.models.convolution import Activation, Conv2d, ConvTranspose2d

NetworkName = Literal["three_layers", "four_layers"]
ActivationName = Literal["tanh", "relu"]


class Layer(NamedTuple):
    channels: int
    kernel: int
    padding: int


# Every layer has stride 2. Digits and cells use the first network, wafers the second.
NETWORKS = {
    "three_layers": [Layer(32, 4, 1), Layer(64, 4, 1), Layer(64, 4, 1)],
    "four_layers": [Layer(32, 3, 1), Layer(32, 3, 1), Layer(64, 3, 0), Layer(64, 3, 1)],
}
HIDDEN = 256


class _ToMaps(nn.Module):
    def __init__(self, channels: int, size: int) -> None:
        super().__init__()
        self.map_shape = (size, size, channels)

    def forward(self, rows: Tensor) -> Tensor:
        return rows.unflatten(1, self.map_shape).permute(0, 3, 1, 2)


class _ToRows(nn.Module):
    def forward(self, maps: Tensor) -> Tensor:
        # Channels last, so that this copies nothing.
        return maps.permute(0, 2, 3, 1).flatten(1)


def build_networks(
    name: NetworkName, activation: ActivationName, shape: Shape, latent_dim: int
) -> tuple[nn.Sequential, nn.Sequential]:
    """The encoder up to its hidden layer, and the decoder up to its logits."""

    def activate() -> nn.Module:
        return nn.Tanh() if activation == "tanh" else nn.ReLU(inplace=True)

    down: list[nn.Module] = []
    up: list[nn.Module] = []
    channels, size = shape.channels, shape.size
    for layer in NETWORKS[name]:
        smaller, left_over = divmod(size + 2 * layer.padding - layer.kernel + 2, 2)
        if smaller < 1 or (layer.kernel == 4 and left_over):
            raise RotinvError(
                f"the {name} network cannot take {shape.size} px images: "
                "three_layers needs a multiple of 8, and four_layers at least 9"
            )
        geometry = (layer.kernel, 2, layer.padding)
        down.append(Conv2d(channels, layer.channels, *geometry, activation=activation))
        after: Activation = activation if up else "none"
        up.insert(0, ConvTranspose2d(layer.channels, channels, *geometry, left_over, activation=after))
        channels, size = layer.channels, smaller
    flat = channels * size * size
    encoder = nn.Sequential(*down, _ToRows(), nn.Linear(flat, HIDDEN), activate())
    dense = [nn.Linear(latent_dim, HIDDEN), activate(), nn.Linear(HIDDEN, flat), activate()]
    decoder = nn.Sequential(*dense, _ToMaps(channels, size), *up)
    for weight in [*encoder.parameters(), *decoder.parameters()]:
        if weight.ndim == 4:
            weight.data = weight.data.to(memory_format=torch.channels_last)
    return encoder, decoder
