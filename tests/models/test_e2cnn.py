import pytest
import torch
from e2cnn import gspaces
from e2cnn import nn as enn
from safetensors.torch import load_file, save_file

from rotinv.models.base import Shape
from rotinv.models.e2cnn import SteerableLayer
from tests.models.classifier_helpers import (
    build,
    feature_change,
    quarter_turn,
    random_batch,
    relative_error,
    train_briefly,
)

pytestmark = pytest.mark.filterwarnings("ignore:indexing with dtype torch.uint8")
COLOUR = Shape(3, 32, 10)


def library_network(fields):
    """The published network from the library's own layers, up to group pooling."""
    space = gspaces.Rot2dOnR2(8)
    source, layers = enn.FieldType(space, 3 * [space.trivial_repr]), []
    for index, (count, padding) in enumerate(zip(fields, (1, 2, 2, 2, 2, 1), strict=True)):
        target = enn.FieldType(space, count * [space.regular_repr])
        layers.append(enn.R2Conv(source, target, 5 if index else 7, padding, bias=False))
        layers += [enn.InnerBatchNorm(target), enn.ReLU(target)]
        if index in (1, 3):
            layers.append(enn.PointwiseAvgPoolAntialiased(target, 0.66, stride=2))
        source = target
    layers += [enn.PointwiseAvgPoolAntialiased(source, 0.66, stride=1, padding=0), enn.GroupPooling(source)]
    return enn.SequentialModule(*layers)


@torch.no_grad()
def test_features_and_initial_scale_match_the_librarys_layers():
    model, library = build("e2cnn", COLOUR, width=1 / 12), library_network((2, 4, 4, 8, 8, 5))
    ours = [layer for layer in model.layers if isinstance(layer, SteerableLayer)]
    theirs = [layer for layer in library.children() if isinstance(layer, enn.R2Conv)]
    for layer, convolution in zip(ours, theirs, strict=True):
        assert layer.weight.std().item() == pytest.approx(convolution.weights.std().item(), rel=0.25)
        convolution.weights.copy_(layer.weight.flatten())
    images = random_batch(COLOUR).images
    inputs = enn.GeometricTensor(model.standardise(images), library.in_type)
    for training in (True, False):
        expected = library.train(training)(inputs).tensor.flatten(1)
        assert relative_error(model.train(training).embed(images), expected) < 1e-4


@pytest.mark.parametrize("size", [32, 40])
def test_aligned_is_invariant_to_quarter_turns_after_a_save_and_a_load(size, tmp_path):
    shape, path = Shape(1, size, 4), tmp_path / "model.safetensors"
    model = train_briefly(build("e2cnn", shape, width=0.05, aligned=True))
    save_file(model.state_dict(), path)
    loaded = build("e2cnn", shape, seed=1, width=0.05, aligned=True).eval()
    loaded.load_state_dict(load_file(path))
    images = random_batch(shape).images
    assert torch.equal(loaded.embed(images), model.embed(images))
    assert feature_change(loaded, quarter_turn) < 1e-4


def test_the_state_holds_no_filters_or_bases_in_either_mode():
    model = build("e2cnn", COLOUR)
    assert model.train().state_dict().keys() == model.eval().state_dict().keys()
    buffers = model.state_dict().keys() - dict(model.named_parameters()).keys()
    assert max(model.state_dict()[name].numel() for name in buffers) == 96
