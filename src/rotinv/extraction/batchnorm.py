"""Copies of a model that normalise with the statistics of the images under test."""

import copy
from collections.abc import Callable
from contextlib import ExitStack, suppress

import numpy as np
import torch
from torch import Tensor
from torch.nn.modules.batchnorm import _BatchNorm

from rotinv.extraction.outputs import represent
from rotinv.models.base import Model
from rotinv.training.device import Device

# The most values that one layer's input may hold for the whole set to pass as a single batch: 512 MB.
SINGLE_BATCH_VALUES = 2**27
CHUNK_IMAGES = 64


def batch_norms(model: Model) -> list[_BatchNorm]:
    return [module for module in model.modules() if isinstance(module, _BatchNorm)]


def with_batch_statistics(model: Model) -> Model:
    """A copy whose BatchNorm layers, and nothing else, behave as in training."""
    clone = copy.deepcopy(model)
    for layer in batch_norms(clone):
        layer.train()
    return clone


@torch.no_grad()
def map_batches(
    function: Callable[[Tensor], Tensor], images: Tensor, order: np.ndarray, size: int, device: Device
) -> Tensor:
    """Runs `function` on batches of `size` images taken in `order`. Row i belongs to image i."""
    outputs = []
    for start in range(0, len(order), size):
        end = min(start + size, len(order))
        # A short last batch is filled with the images before it, so that every batch has the stated size.
        batch = images[order[max(0, end - size) : end]].to(device.torch_device, torch.float32)
        if len(batch) == 1:
            # BatchNorm1d refuses one image. Two copies of it have the same mean and variance.
            batch = torch.cat([batch, batch])
        with device.autocast():
            outputs.append(function(batch)[start - end :].float().cpu())
    return torch.cat(outputs)[np.argsort(order)]


def fits_one_batch(model: Model, images: Tensor, device: Device) -> bool:
    largest = max(values for _, values in _trace(model, images, device))
    return largest * len(images) <= SINGLE_BATCH_VALUES


def with_set_statistics(model: Model, images: Tensor, device: Device) -> Model:
    """A copy that treats each image as if all `images` formed one batch, fitted in bounded memory.

    A layer's statistics depend on those of the layers before it, so each layer takes one pass up to itself.
    """
    clone = copy.deepcopy(model)
    for layer, _ in _trace(clone, images, device):
        mean, variance = _input_moments(clone, layer, images, device)
        assert layer.running_mean is not None and layer.running_var is not None
        layer.running_mean.copy_(mean)
        layer.running_var.copy_(variance)
    return clone


class _LayerReached(Exception):
    """Ends a forward pass early."""


def _input_moments(model: Model, layer: _BatchNorm, images: Tensor, device: Device) -> tuple[Tensor, Tensor]:
    counts, means, variances = [], [], []

    def record(_: _BatchNorm, inputs: tuple[Tensor]) -> None:
        values = inputs[0].float()
        variance, mean = torch.var_mean(values, dim=[0, *range(2, values.ndim)], correction=0)
        counts.append(len(values))
        means.append(mean)
        variances.append(variance)
        raise _LayerReached

    with layer.register_forward_pre_hook(record), torch.no_grad(), device.autocast():
        for chunk in images.split(CHUNK_IMAGES):
            with suppress(_LayerReached):
                represent(model, chunk.to(device.torch_device, torch.float32))
    shares = torch.tensor(counts, dtype=torch.float64, device=device.torch_device)[:, None] / sum(counts)
    mean = (shares * torch.stack(means)).sum(dim=0)
    return mean, (shares * (torch.stack(variances) + (torch.stack(means) - mean) ** 2)).sum(dim=0)


def _trace(model: Model, images: Tensor, device: Device) -> list[tuple[_BatchNorm, int]]:
    """The BatchNorm layers in the order that they run, each with its input's size for one image."""
    calls = []
    with ExitStack() as hooks, torch.no_grad(), device.autocast():
        for layer in batch_norms(model):
            hook = layer.register_forward_pre_hook(
                lambda layer, inputs: calls.append((layer, inputs[0].numel()))
            )
            hooks.enter_context(hook)
        represent(model, images[:1].to(device.torch_device, torch.float32))
    return calls
