"""What every classifier promises to the training loop, the extraction and the weight files."""

import copy
import math

import numpy as np
import pytest
import torch
from safetensors.torch import load, save
from torch._subclasses.fake_tensor import FakeTensorMode

from rotinv.errors import RotinvError
from rotinv.models.base import Shape
from rotinv.models.batch import Batch
from rotinv.models.classifier import jitter
from tests.models.classifier_helpers import (
    SHAPE,
    build,
    feature_change,
    quarter_turn,
    random_batch,
    train_briefly,
)

MODELS = {
    "swn_gcn": ("swn_gcn", {"layers": (8, 16)}),
    "swn_no_bn": (
        "swn_gcn",
        {"layers": (8, 16), "batch_norm": False, "order": "swp_first", "head": "linear"},
    ),
    "tigranet": ("tigranet", {"width": 0.2}),
    "tigranet_bn": ("tigranet", {"width": 0.2, "batch_norm": True}),
    "e2cnn": ("e2cnn", {"width": 0.04}),
    "e2cnn_aligned": ("e2cnn", {"width": 0.04, "aligned": True}),
    "cnn": ("cnn", {"width": 0.125}),
    "cnn_jittered": ("cnn", {"channels": (8, 8), "strides": (1, 2), "shift": 2, "mirror": True}),
    "cnn_aug": ("cnn", {"width": 0.125, "augment": True}),
    "orbit_cnn": ("cnn", {"width": 0.125, "orbit": True, "rotations": 8}),
}


@pytest.fixture(params=MODELS)
def make(request):
    kind, options = MODELS[request.param]
    return lambda shape=SHAPE, seed=0: build(kind, shape, seed, **options)


@pytest.mark.parametrize("shape", [Shape(1, 8, 2), Shape(3, 32, 10), Shape(2, 39, 3)], ids=str)
@pytest.mark.parametrize("autocast", [False, True])
def test_every_parameter_gets_a_finite_gradient(make, shape, autocast):
    model, batch = make(shape), random_batch(shape, count=4)
    with torch.autocast("cpu", enabled=autocast):
        terms = model(batch)
        features = model.embed(batch.images)
    terms["loss"].backward()
    assert {name: (term.dtype, term.ndim) for name, term in terms.items()} == {
        "loss": (torch.float32, 0),
        "accuracy": (torch.float32, 0),
    }
    assert features.dtype == torch.float32
    assert model.classify(features).shape == (4, shape.classes)
    assert all(p.grad is not None and p.grad.isfinite().all() for p in model.parameters())


def test_training_lowers_the_loss(make):
    before = train_briefly(make(), steps=0).train()(random_batch())["loss"]
    assert train_briefly(make(), steps=30).train()(random_batch())["loss"] < before - 0.1


def test_a_step_reads_no_value_on_the_host(make):
    """Fake tensors have no values, so whatever a CUDA graph cannot record raises."""
    model, batch = make(), random_batch()
    with FakeTensorMode(allow_non_fake_inputs=True) as mode:
        images, labels = mode.from_tensor(batch.images), mode.from_tensor(batch.labels)
        assert model(Batch(images, labels, batch.generator))["loss"].shape == ()


def test_all_randomness_comes_from_the_batch(make):
    model = make()
    assert model(random_batch())["loss"] == model(random_batch())["loss"]


@torch.no_grad()
def logits(model, images):
    return model.classify(model.embed(images))


def test_a_prediction_does_not_depend_on_the_batch(make):
    model, images = train_briefly(make()), random_batch(seed=1).images
    alone = torch.cat([logits(model, image[None]) for image in images])
    torch.testing.assert_close(logits(model, images), alone, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("training", [False, True])
def test_the_state_round_trips_through_safetensors(make, training):
    model, loaded, images = train_briefly(make()), make(seed=1).eval(), random_batch(seed=1).images
    loaded.load_state_dict(load(save(model.train(training).state_dict())))
    assert torch.equal(logits(copy.deepcopy(loaded), images), logits(model.eval(), images))


def test_exact_period_is_true(make):
    model = train_briefly(make())
    change = feature_change(model, quarter_turn)
    assert change < 1e-3 if model.exact_period == 90 else change > 0.05


def test_calibration_standardises_each_channel_and_masks_the_corners():
    model = build("cnn", Shape(3, 32, 2), width=0.1)
    images = torch.rand(1100, 3, 32, 32).mul(torch.tensor([1.0, 0.2, 0.0])[:, None, None]).add(0.25).half()
    model.calibrate(images)
    std, mean = torch.std_mean(images.double(), dim=(0, 2, 3))
    assert model.mean.flatten().tolist() == pytest.approx(mean.tolist())
    assert model.std.flatten().tolist() == pytest.approx([*std[:2].tolist(), 1], rel=1e-5)
    inputs = model.standardise(torch.ones(1, 3, 32, 32))[0, 0]
    assert inputs[16].nonzero().flatten().tolist() == list(range(2, 30))
    assert inputs.count_nonzero() == pytest.approx(math.pi * 14**2, abs=2)


def test_the_margin_lowers_the_true_logit_in_training_only():
    model = build("swn_gcn", Shape(1, 16, 2), layers=(4,), margin=0.5)
    with torch.no_grad():
        model.head.gain.zero_()
        model.head.output.bias.copy_(torch.tensor([0.25, 0.0]))
    batch = random_batch(model.shape, count=1)
    assert model(batch)["loss"].item() == pytest.approx(math.log(1 + math.exp(0.25)))
    assert model(batch)["accuracy"] == 1
    assert model.eval()(batch)["loss"].item() == pytest.approx(math.log(1 + math.exp(-0.25)))


def test_muon_gets_neither_the_first_nor_the_last_layer():
    shapes = [tuple(weight.shape[:2]) for weight in build("swn_gcn", layers=(8, 16)).hidden_weights()]
    assert shapes == [(8, 8), (16, 8), (16, 16), (256, 16)]


@pytest.mark.parametrize(
    ("shape", "cause"), [(Shape(1, 32, 0), "two classes"), (Shape(1, 4, 2), "at least 8")]
)
def test_unusable_data_is_refused(shape, cause):
    with pytest.raises(RotinvError, match=cause):
        build("cnn", shape)


@pytest.mark.parametrize(("shift", "flips"), [(1, [1]), (0, [1, -1]), (1, [1, -1])])
def test_jitter_gives_every_crop_of_the_padded_image_and_nothing_else(shift, flips):
    image = np.arange(2 * 8 * 8, dtype=np.float32).reshape(2, 8, 8)
    padded, offsets = np.pad(image, [(0, 0), (shift, shift), (shift, shift)], "edge"), range(2 * shift + 1)
    crops = [padded[:, y : y + 8, x : x + 8][..., ::flip] for y in offsets for x in offsets for flip in flips]
    batch = Batch(torch.tensor(image).expand(300, -1, -1, -1), None, torch.Generator().manual_seed(0))
    found = jitter(batch, shift, mirror=-1 in flips).numpy()
    assert {each.tobytes() for each in found} == {crop.tobytes() for crop in crops}


@pytest.mark.parametrize("training", [True, False])
def test_only_training_images_are_jittered(training):
    plain, jittered = (build("cnn", width=0.125, shift=shift).train(training) for shift in (0, 2))
    assert plain(random_batch())["loss"].equal(jittered(random_batch())["loss"]) != training
