"""What only an autoencoder has: its decoder's metric, and images along lines between codes."""

from itertools import combinations

import numpy as np
import torch

from rotinv.features import to_bytes
from rotinv.models.autoencoder import Autoencoder
from rotinv.training.device import Device

CHUNK_CODES = 64


@torch.no_grad()
def pullback_metrics(model: Autoencoder, codes: np.ndarray, exact: bool, device: Device) -> np.ndarray:
    """G = JᵀJ at each code, in float32 whatever the device's precision."""
    chunks = torch.tensor(codes, device=device.torch_device).split(CHUNK_CODES)
    return torch.cat([model.metric(chunk, exact).cpu() for chunk in chunks]).numpy()


@torch.no_grad()
def interpolate(
    model: Autoencoder, codes: np.ndarray, labels: np.ndarray, classes: list[int], steps: int, device: Device
) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of `classes`, and the images decoded on the line between the first codes of the two."""
    first = {label: torch.tensor(codes[np.argmax(labels == label)]) for label in classes}
    pairs = list(combinations(classes, 2))
    shares = torch.linspace(0, 1, steps)[:, None]
    lines = (torch.lerp(first[start], first[end], shares).to(device.torch_device) for start, end in pairs)
    return np.array(pairs), np.stack([to_bytes(model.decode(line).cpu().numpy()) for line in lines])
