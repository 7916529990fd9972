"""Muon, for kernels as well as matrices. `torch.optim.Muon` takes only matrices, and always uses bfloat16."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import hardshrink

# The quintic Newton-Schulz iteration that torch.optim.Muon uses.
COEFFICIENTS = (3.4445, -4.7750, 2.0315)
ITERATIONS = 5
# A dead unit's momentum and weights decay into subnormal numbers, on which Intel CPUs multiply matrices
# 70 times slower. Entries below this are dropped, so that the product of any two is a normal number.
NEGLIGIBLE = 1e-15


def orthogonalise(matrix: Tensor, dtype: torch.dtype) -> Tensor:
    """The matrix with its singular values moved close to 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T, dtype).T
    a, b, c = COEFFICIENTS
    matrix = hardshrink(matrix / matrix.norm().clamp(min=1e-7), NEGLIGIBLE).to(dtype).contiguous()
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised, then scaled to the size of an Adam update."""

    # GradScaler then hands over `grad_scale` and `found_inf` instead of reading them on the host.
    _step_supports_amp_scaling = True

    def __init__(
        self,
        weights: Iterable[nn.Parameter],
        lr: Tensor,
        momentum: float,
        weight_decay: float,
        dtype: torch.dtype,
    ) -> None:
        super().__init__(weights, {"lr": lr, "momentum": momentum, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        rate, momentum = group["lr"], group["momentum"]
        scale, overflowed = getattr(self, "grad_scale", None), getattr(self, "found_inf", None)
        if overflowed is not None:
            rate = rate * (overflowed == 0)
        for weight in group["params"]:
            state = self.state[weight]
            if not state:
                state["velocity"] = torch.zeros_like(weight)
            gradient = weight.grad if scale is None else weight.grad / scale
            if overflowed is not None:
                gradient = torch.where(overflowed > 0, state["velocity"], gradient)
            direction = gradient.lerp(state["velocity"].lerp_(gradient, 1 - momentum), momentum).flatten(1)
            update = orthogonalise(direction, self.dtype).reshape(weight.shape)
            if group["weight_decay"]:
                weight.copy_(hardshrink(weight * (1 - rate * group["weight_decay"]), NEGLIGIBLE))
            weight.addcmul_(update, rate, value=-0.2 * max(direction.shape) ** 0.5)
