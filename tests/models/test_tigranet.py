import itertools

import numpy as np
import pytest
import torch

from rotinv.models.base import Shape
from rotinv.models.tigranet import Grid, strongest
from tests.models.classifier_helpers import (
    build,
    feature_change,
    flip,
    quarter_turn,
    random_batch,
    relative_error,
    train_briefly,
)


def dense_laplacian(size):
    pixels = list(itertools.product(range(size), repeat=2))
    edges = torch.tensor([[abs(y - v) + abs(x - u) == 1 for v, u in pixels] for y, x in pixels]).double()
    degrees = edges.sum(dim=1)
    return torch.eye(size**2) - edges / degrees.outer(degrees).sqrt()


def dense_features(model, inputs):
    """The method as its authors state it: one matrix for each filter, and the recursion on every map."""
    laplacian = dense_laplacian(inputs.shape[-1])
    maps = inputs.double().flatten(2)
    maps, active = maps - maps.mean(dim=2, keepdim=True), 1
    for layer, kept in zip((model.first, model.second), model.kept, strict=True):
        filters = [
            sum(a * laplacian.matrix_power(k) for k, a in enumerate(row)) for row in layer.coefficients
        ]
        maps = torch.stack([layer.mix.double() @ (maps @ matrix) for matrix in filters], dim=1) * active
        active = (maps >= maps.topk(kept).values[..., -1:]).any(dim=1, keepdim=True)
    features = []
    eigenvalues, vectors = np.linalg.eigh(laplacian.numpy() - np.eye(len(laplacian)))
    for order in range(14):
        polynomial = vectors * np.polynomial.Chebyshev.basis(order)(eigenvalues) @ vectors.T
        responses = (maps @ torch.from_numpy(polynomial) * active).abs()
        features += [responses.mean(dim=2), responses.std(dim=2)]
    return torch.cat(features, dim=1)


@pytest.mark.parametrize("size", [2, 5, 6])
def test_the_stencil_is_the_dense_laplacian(size):
    columns = Grid(size).laplacian(torch.eye(size**2).view(-1, size, size))
    torch.testing.assert_close(columns.flatten(1), dense_laplacian(size).float())


def test_features_and_gradients_match_dense_matrices():
    model = build("tigranet", Shape(2, 8, 3), width=0.3)
    inputs = random_batch(model.shape).images
    features, expected = model.features(inputs), dense_features(model, inputs)
    assert relative_error(features, expected) < 1e-5
    weights, parameters = torch.randn(features.shape), [*model.first.parameters(), *model.second.parameters()]
    gradients = [torch.autograd.grad((side * weights).sum(), parameters) for side in (features, expected)]
    assert all(relative_error(ours, theirs) < 1e-3 for ours, theirs in zip(*gradients, strict=True))


def test_pooling_keeps_the_union_and_every_tie():
    maps = torch.tensor([[[9, 5, 5], [5, 0, 0], [0, 0, 0]], [[7, 0, 0], [0, 1, 0], [0, 0, 8]]]).float()
    assert strongest(maps[None], 2)[0, 0].tolist() == [[1, 1, 1], [1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize("size", [15, 32])
@pytest.mark.parametrize("transform", [quarter_turn, flip])
def test_a_flat_background_full_of_ties_keeps_the_symmetry(size, transform):
    model = train_briefly(build("tigranet", Shape(1, size, 4), width=0.2))
    images = torch.zeros(16, 1, size, size)
    images[..., 4:9, 6:9] = torch.rand(16, 1, 5, 3).round()
    assert feature_change(model, transform, images) < 1e-4


def test_the_published_network_has_560_features():
    model = build("tigranet", Shape(1, 32, 10))
    assert model.embed(torch.rand(1, 1, 32, 32)).shape == (1, 560)
    assert [tuple(weight.shape) for weight in model.hidden_weights()] == [(500, 560), (300, 500), (100, 300)]


def test_a_blank_image_has_finite_gradients():
    model = build("tigranet", width=0.2)
    model.embed(torch.zeros(1, 1, 16, 16)).sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.second.parameters())


def test_with_batch_norm_every_feature_has_one_scale():
    model = build("tigranet", Shape(1, 16, 10), batch_norm=True).train()
    spreads = model.embed(100 * torch.randn(32, 1, 16, 16)).std(dim=0, correction=0)
    torch.testing.assert_close(spreads, torch.ones(560), atol=0.05, rtol=0)
