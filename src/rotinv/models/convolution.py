"""A convolution and its activation, with the stock layers' arithmetic, but faster on a CPU with AVX-512.

oneDNN works row by row on gradients and transposed convolutions, and wastes most of its time on short rows.
A strip, the batch's images side by side with zeros between them, gives the same sums from long rows.
"""

from collections.abc import Callable
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.autograd import forward_ad

Activation = Literal["none", "relu", "tanh"]
#: oneDNN's AVX2 kernels take three times as long over a strip's gradient as over the batch's.
STRIPS_PAY = bool(torch.cpu.get_capabilities().get("avx512_f"))


class Conv2d(nn.Conv2d):
    def __init__(self, *arguments: Any, activation: Activation = "none", **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.activation = activation

    def forward(self, images: Tensor) -> Tensor:
        return _convolve(self, images, super().forward)


class ConvTranspose2d(nn.ConvTranspose2d):
    def __init__(self, *arguments: Any, activation: Activation = "none", **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.activation = activation

    def forward(self, images: Tensor) -> Tensor:  # type: ignore[override]
        return _convolve(self, images, super().forward)


Layer = Conv2d | ConvTranspose2d


def _convolve(layer: Layer, images: Tensor, stock: Callable[[Tensor], Tensor]) -> Tensor:
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else images.dtype
    # The exact Jacobian uses forward-mode differentiation, which only the stock operation has.
    if images.is_cpu and _suits_strips(layer, dtype) and forward_ad.unpack_dual(images).tangent is None:
        bias = None if layer.bias is None else layer.bias.to(dtype)
        return _OnStrips.apply(images.to(dtype), layer.weight.to(dtype), bias, layer)
    outputs = stock(images)
    return outputs if layer.activation == "none" else getattr(outputs, layer.activation)()


def _suits_strips(layer: Layer, dtype: torch.dtype) -> bool:
    """A strip's gaps hold a padding of 1, and the layer must change its length by exactly the stride."""
    kernel, stride = layer.kernel_size[1], layer.stride[1]
    return (
        STRIPS_PAY
        and layer.padding == (1, 1)
        and (kernel - 2 + layer.output_padding[1] == stride or (kernel == 3 and not layer.transposed))
        and torch.backends.mkldnn.is_available()
        and (
            dtype == torch.float32
            or (dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())
        )
    )


def _geometry(layer: Layer) -> tuple[Any, ...]:
    return layer.stride, layer.padding, layer.dilation, layer.transposed, layer.output_padding, layer.groups


def _slots(strip: Tensor, count: int) -> Tensor:
    """A view of the strip (1, C, H, N * slot) as (N, C, H, slot)."""
    return strip[0].unflatten(2, (count, -1)).permute(2, 0, 1, 3)


def _new_strip(images: Tensor, slot: int) -> tuple[Tensor, Tensor]:
    """A channels-last strip with its gaps zeroed, and the view of it that the images belong in."""
    count, channels, height, width = images.shape
    strip = images.new_empty(1, height, count * slot, channels).permute(0, 3, 1, 2)
    _slots(strip, count)[..., width:] = 0
    return strip, _slots(strip, count)[..., :width]


def _to_strip(images: Tensor, slot: int) -> Tensor:
    strip, inside = _new_strip(images, slot)
    inside.copy_(images)
    return strip


class _OnStrips(torch.autograd.Function):
    """The activation runs inside oneDNN's kernel, where tanh costs a fifth of PyTorch's own."""

    @staticmethod
    def forward(ctx: Any, images: Tensor, weight: Tensor, bias: Tensor | None, layer: Layer) -> Tensor:
        ctx.layer, (count, *_, ctx.width) = layer, images.shape
        common: tuple[Any, ...] = (layer.stride, layer.dilation, layer.groups, layer.activation, [], "")
        if layer.transposed:
            images = _to_strip(images, ctx.width + 1)
            strip = torch.ops.mkldnn._convolution_transpose_pointwise(
                images, weight, bias, layer.padding, layer.output_padding, *common
            )
            outputs = _slots(strip, count)[..., : ctx.width * layer.stride[1]]
        else:
            outputs = torch.ops.mkldnn._convolution_pointwise(images, weight, bias, layer.padding, *common)
        ctx.save_for_backward(images, weight, None if layer.activation == "none" else outputs)
        return outputs

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (images, weight, outputs), layer = ctx.saved_tensors, ctx.layer
        stride, width = layer.stride[1], gradient.shape[3]
        strip, inside = _new_strip(gradient, width + (stride if layer.transposed else 1))
        if layer.activation == "tanh":
            torch.ops.aten.tanh_backward.grad_input(gradient, outputs, grad_input=inside)
        elif layer.activation == "relu":
            torch.ops.aten.threshold_backward.grad_input(gradient, outputs, 0, grad_input=inside)
        else:
            inside.copy_(gradient)
        if not layer.transposed:
            images = _to_strip(images, (width + 1) * stride)
        of_images, of_weight, of_bias = torch.ops.aten.convolution_backward(
            strip, images, weight, [layer.out_channels], *_geometry(layer), ctx.needs_input_grad[:3]
        )
        if ctx.needs_input_grad[0]:
            of_images = _slots(of_images, len(gradient))[..., : ctx.width]
        return of_images, of_weight, of_bias, None
