"""Convolutions whose weight gradient is fast on a CPU.

oneDNN works out that gradient row by row, and wastes most of its time on rows of 4 or 8 pixels. Laying the
batch's images side by side, with zeros between them, gives the same sum from one image with long rows.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd import forward_ad
from torch.nn import functional as F


def _strip(images: Tensor, width: int) -> Tensor:
    """(N, C, H, W) as one channels-last image, (1, C, H, N * width)."""
    rows = images.permute(2, 0, 3, 1)
    return F.pad(rows, (0, 0, 0, width - images.shape[3])).flatten(1, 2)[None].permute(0, 3, 1, 2)


class _StripGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, images: Tensor, weight: Tensor, bias: Tensor | None, layer: Any) -> Tensor:
        ctx.save_for_backward(images, weight)
        ctx.layer = layer
        return torch.convolution(images, weight, bias, *_geometry(layer))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (images, weight), layer = ctx.saved_tensors, ctx.layer
        wants_images, _, wants_bias, _ = ctx.needs_input_grad

        def backward(gradient: Tensor, images: Tensor, wanted: list[bool]) -> tuple[Tensor, ...]:
            return torch.ops.aten.convolution_backward(
                gradient, images, weight, [layer.out_channels], *_geometry(layer), wanted
            )

        of_images = backward(gradient, images, [True, False, False])[0] if wants_images else None
        # The gap holds the padding, and keeps each image in step with the stride.
        coarse = min(images.shape[3], gradient.shape[3]) + 1
        fine = coarse * layer.stride[1]
        widths = (fine, coarse) if layer.transposed else (coarse, fine)
        _, of_weight, of_bias = backward(
            _strip(gradient, widths[0]), _strip(images, widths[1]), [False, True, wants_bias]
        )
        return of_images, of_weight, of_bias, None


def _geometry(layer: nn.Conv2d | nn.ConvTranspose2d) -> tuple[Any, ...]:
    return layer.stride, layer.padding, layer.dilation, layer.transposed, layer.output_padding, layer.groups


def _gains_from_strips(layer: nn.Conv2d | nn.ConvTranspose2d, images: Tensor) -> bool:
    return (
        images.is_cpu
        and torch.is_grad_enabled()
        and layer.padding == (1, 1)
        and min(layer.in_channels, layer.out_channels) >= 16
        # The exact Jacobian uses forward-mode differentiation, which the stock layer supports.
        and forward_ad.unpack_dual(images).tangent is None
    )


def _convolve(layer: nn.Conv2d | nn.ConvTranspose2d, images: Tensor) -> Tensor:
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else layer.weight.dtype
    bias = None if layer.bias is None else layer.bias.to(dtype)
    return _StripGradient.apply(images.to(dtype), layer.weight.to(dtype), bias, layer)


class Conv2d(nn.Conv2d):
    """For kernels of 3 with stride 1 or 2, and kernels of 4 with stride 2 on even sizes."""

    def forward(self, images: Tensor) -> Tensor:
        return _convolve(self, images) if _gains_from_strips(self, images) else super().forward(images)


class ConvTranspose2d(nn.ConvTranspose2d):
    """For layers that double the size."""

    def forward(self, images: Tensor, output_size: list[int] | None = None) -> Tensor:
        return _convolve(self, images) if _gains_from_strips(self, images) else super().forward(images)
