import pytest
import torch
from torch.nn import functional as F

from rotinv.models.convolution import Conv2d, ConvTranspose2d

# Kernel, stride, padding, and for transposed layers the output padding.
GEOMETRIES = [
    (4, 2, 1),
    (3, 2, 1),
    (3, 1, 1),
    (3, 2, 0),
    (5, 2, 2),
    (4, 2, 1, 0),
    (3, 2, 1, 1),
    (3, 2, 1, 0),
    (3, 2, 0, 0),
]


@pytest.mark.parametrize("activation", ["none", "relu", "tanh"])
@pytest.mark.parametrize("size", [(4, 4), (7, 7), (6, 9)])
@pytest.mark.parametrize("geometry", GEOMETRIES)
@pytest.mark.parametrize("strips", [False, True])
def test_values_and_gradients_are_the_stock_layers(strips, geometry, size, activation, monkeypatch):
    monkeypatch.setattr("rotinv.models.convolution.STRIPS_PAY", strips)
    torch.manual_seed(0)
    kind, stock = (ConvTranspose2d, F.conv_transpose2d) if len(geometry) == 4 else (Conv2d, F.conv2d)
    layer = kind(3, 5, *geometry, activation=activation)
    images = torch.randn(4, 3, *size, requires_grad=True)
    expected = stock(images, layer.weight, layer.bias, *geometry[1:])
    expected = expected if activation == "none" else getattr(torch, activation)(expected)
    found, direction, inputs = layer(images), torch.randn_like(expected), [images, layer.weight, layer.bias]
    torch.testing.assert_close(found, expected)
    gradients = [torch.autograd.grad(outputs, inputs, direction) for outputs in (found, expected)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
