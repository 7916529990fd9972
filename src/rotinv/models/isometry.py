"""The decoder's pullback metric G = JᵀJ, and its distance from a scaled isometry."""

import warnings
from collections.abc import Callable

import torch
from torch import Tensor
from torch.autograd import forward_ad

Decoder = Callable[[Tensor], Tensor]


def _basis(codes: Tensor) -> Tensor:
    return torch.eye(codes.shape[1], device=codes.device, dtype=codes.dtype)


def exact_jacobian(decode: Decoder, codes: Tensor) -> Tensor:
    """Jᵀ by forward-mode differentiation: (N, latents, pixels)."""
    count, latents = codes.shape
    with forward_ad.dual_level(), warnings.catch_warnings():
        # PyTorch's forward mode warns of its own use of TorchScript.
        warnings.filterwarnings("ignore", ".*torch.jit.script")
        repeated = codes[:, None].expand(-1, latents, -1).reshape(-1, latents).contiguous()
        duals = forward_ad.make_dual(repeated, _basis(codes).repeat(count, 1))
        tangents = forward_ad.unpack_dual(decode(duals)).tangent
    assert tangents is not None
    return tangents.reshape(count, latents, -1)


def approximate_jacobian(decode: Decoder, codes: Tensor, step: float) -> Tensor:
    """Jᵀ by forward differences: row i is (decode(z + step * eᵢ) - decode(z)) / step."""
    points = torch.cat([codes[:, None], codes[:, None] + step * _basis(codes)], dim=1)
    decoded = decode(points.flatten(0, 1)).reshape(*points.shape[:2], -1)
    return (decoded[:, 1:] - decoded[:, :1]) / step


def pullback_metric(jacobian: Tensor) -> Tensor:
    with torch.autocast(jacobian.device.type, enabled=False):
        return jacobian @ jacobian.mT


def isometry_penalty(metric: Tensor) -> Tensor:
    """E‖G/c - I‖², with c the mean of tr(G)/n: zero when every G is one multiple of the identity.

    It equals n² E[tr G²] / E[tr G]² - n, so the ratio form is the same penalty with another weight.
    """
    scale = metric.diagonal(dim1=1, dim2=2).mean().clamp(min=1e-12)
    return (metric / scale - _basis(metric)).square().sum(dim=(1, 2)).mean()
