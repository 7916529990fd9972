"""Training in several processes under torchrun, with the same result as in one."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from rotinv.training.device import Device


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def processes() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


@contextmanager
def process_group(device: Device) -> Iterator[None]:
    """Joins the other processes, if torchrun started this one."""
    if not under_torchrun():
        yield
        return
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    dist.init_process_group("nccl" if device.is_gpu else "gloo")
    try:
        yield
    finally:
        dist.destroy_process_group()


def _exit_with_parent(parent: int) -> None:
    """torchrun's workers outlive a kill of the pipeline, and would train beside the next run's."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def wait_for_all() -> None:
    if processes() > 1:
        dist.barrier()


def mean_over_processes(values: Tensor) -> Tensor:
    """Differentiable."""
    if processes() == 1:
        return values
    from torch.distributed.nn.functional import all_reduce

    return all_reduce(values) / processes()


def parallelise(model: nn.Module) -> nn.Module:
    """Averages the model's gradients over the processes, and normalises over the whole batch."""
    if processes() == 1:
        return model
    for module in model.modules():
        if isinstance(module, _BatchNorm):
            module.forward = partial(_normalise_over_processes, module)  # type: ignore[method-assign]
    return nn.parallel.DistributedDataParallel(model, broadcast_buffers=False)


def _normalise_over_processes(layer: _BatchNorm, inputs: Tensor) -> Tensor:
    """Does what torch's SyncBatchNorm does, which runs on GPUs only."""
    if not layer.training:
        return type(layer).forward(layer, inputs)
    values = inputs.float().movedim(1, -1)
    rows = values.flatten(0, -2)
    mean = mean_over_processes(rows.mean(dim=0))
    variance = mean_over_processes((rows - mean).square().mean(dim=0))
    with torch.no_grad():
        assert layer.running_mean is not None and layer.running_var is not None
        assert layer.momentum is not None and layer.num_batches_tracked is not None
        count = len(rows) * processes()
        layer.running_mean.lerp_(mean, layer.momentum)
        layer.running_var.lerp_(variance * count / (count - 1), layer.momentum)
        layer.num_batches_tracked += 1
    values = (values - mean) * (variance + layer.eps).rsqrt()
    if layer.affine:
        values = values * layer.weight + layer.bias
    return values.movedim(-1, 1).to(inputs.dtype)
