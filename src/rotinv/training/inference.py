"""Runs a trained model over many images."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from rotinv.models.base import Model
from rotinv.training.device import Device, repeatable_kernels

VIEWS_A_CHUNK = {"cpu": 256, "cuda": 1024}


@torch.no_grad()
def map_images(
    function: Callable[[Tensor], Tensor], images: np.ndarray | Tensor, model: Model, device: Device
) -> Tensor:
    """Applies one of the model's methods to every image, and returns the rows on the CPU.

    Every chunk is filled to one size. Kernels are chosen by size and round differently, so an image's result
    would otherwise depend on how many came with it.
    """
    model.to(device.torch_device)
    size = max(1, VIEWS_A_CHUNK[device.torch_device.type] // model.views)
    chunk = torch.zeros(size, *images.shape[1:], device=device.torch_device)
    result = None
    with device.autocast(), repeatable_kernels():
        for start in range(0, max(1, len(images)), size):
            part = torch.as_tensor(images[start : start + size])
            chunk[: len(part)] = part
            rows = function(chunk)[: len(part)]
            if result is None:
                result = rows.new_empty(len(images), *rows.shape[1:])
            result[start : start + size] = rows
    assert result is not None
    return result.cpu()
