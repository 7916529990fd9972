import pytest
import torch
from torch import nn

from benchmarks.plain_swn import plain_copy, twins
from rotinv.errors import RotinvError
from rotinv.models.base import Shape
from rotinv.models.swn_gcn import TABLE_2, Smp, SwnGcnOptions
from rotinv.settings import validate
from rotinv.training.device import Device
from rotinv.training.recipe import Recipe
from rotinv.training.stepper import Stepper
from tests.models.classifier_helpers import (
    build,
    feature_change,
    flip,
    quarter_turn,
    random_batch,
    relative_error,
    train_briefly,
)

ORDERS = ["smp_first", "swp_first"]
COLOUR = Shape(3, 32, 10)


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


@pytest.mark.parametrize(("order", "published"), [("smp_first", 2_718_679), ("swp_first", 2_719_188)])
def test_the_parameter_count_is_the_authors(order, published):
    model = build("swn_gcn", COLOUR, order=order)
    biases_before_batch_norm = 2 * sum(TABLE_2)
    assert count(plain_copy(model)) == published
    assert count(model) == published - biases_before_batch_norm


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("batch_norm", "head"), [(True, "cosine"), (False, "linear")])
@pytest.mark.parametrize(
    ("autocast", "loss_error", "gradient_error"), [(False, 1e-5, 1e-2), (True, 5e-3, 0.1)]
)
def test_loss_and_gradients_match_the_plain_network(
    order, batch_norm, head, autocast, loss_error, gradient_error
):
    model = build("swn_gcn", COLOUR, layers=(16, 16, 32), order=order, batch_norm=batch_norm, head=head)
    plain, batch = plain_copy(train_briefly(model).train()), random_batch(COLOUR, seed=1)
    model.zero_grad()
    with torch.autocast("cpu", enabled=autocast):
        loss = model(batch)["loss"]
    expected = plain(batch.images, batch.labels)
    (loss + expected).backward()
    assert loss.item() == pytest.approx(expected.item(), rel=loss_error)
    pairs = [(ours, theirs) for ours, theirs in twins(model, plain) if ours.requires_grad]
    assert len(pairs) == len(list(model.parameters()))
    betas = {id(layer.beta) for layer in model.modules() if isinstance(layer, Smp)}
    for group in (pairs, [pair for pair in pairs if id(pair[0]) in betas]):
        ours, theirs = (torch.cat([p.grad.flatten() for p in side]) for side in zip(*group, strict=True))
        assert relative_error(ours, theirs) < gradient_error
    with torch.no_grad():
        logits = model.eval().classify(model.embed(batch.images))
        assert relative_error(logits, plain.eval().logits(batch.images)) < 10 * loss_error


def test_smp_gradients_match_finite_differences():
    smp, x = Smp(2).double(), torch.randn(2, 2, 4, 4, dtype=torch.float64, requires_grad=True)
    beta = torch.randn(2, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x, b: torch.func.functional_call(smp, {"beta": b}, x), (x, beta))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("steps", [0, 5])
@pytest.mark.parametrize("transform", [quarter_turn, flip])
def test_features_are_unchanged_by_quarter_turns_and_flips(order, steps, transform):
    model = train_briefly(build("swn_gcn", layers=(8, 8, 16), order=order), steps=steps)
    assert feature_change(model, transform) < 1e-4


OPTIMIZERS = {
    "adam": lambda model: torch.optim.Adam(model.parameters(), 1e-2),
    "adamw": lambda model: torch.optim.AdamW(model.parameters(), 1e-2, weight_decay=0.5),
    "sgd": lambda model: torch.optim.SGD(model.parameters(), 0.1, momentum=0.9, weight_decay=0.1),
}


@torch.no_grad()
def assert_only_beta_moved(model):
    for smp in (layer for layer in model.modules() if isinstance(layer, Smp)):
        impulse = torch.zeros(1, len(smp.beta), 3, 3)
        impulse[..., 1, 1] = 1
        taps = smp(impulse)[0].flatten(1)
        assert (taps[:, [0, 1, 2, 3, 5, 6, 7, 8]] == 1 / 9).all()
        assert torch.equal(taps[:, 4], smp.beta)
        assert (smp.beta != 1 / 9).all()


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_only_beta_moves_in_an_smp_layer(name):
    model = build("swn_gcn", layers=(8, 16))
    assert_only_beta_moved(train_briefly(model, OPTIMIZERS[name](model)))


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_only_beta_moves_under_the_training_loop(optimizer):
    model, batch = build("swn_gcn", layers=(8, 16)), random_batch()
    recipe = Recipe(steps=3, optimizer=optimizer, muon_weight_decay=0.5)
    stepper = Stepper(model, recipe, batch.images, batch.labels, 0, Device(torch.device("cpu"), "float32"))
    for step in range(3):
        stepper.take(step)
    assert_only_beta_moved(model)


@pytest.mark.parametrize("size_factor", [0.3, 1.5])
@pytest.mark.parametrize("batch_norm", [True, False])
@pytest.mark.parametrize("base", [{}, {"width": 0.125}, {"layers": (16, 16, 32, 32, 32)}], ids=str)
def test_size_factor_changes_depth_and_meets_the_count(size_factor, batch_norm, base):
    options = {"order": "swp_first", "batch_norm": batch_norm, **base}
    medium = build("swn_gcn", COLOUR, **options)
    resized = build("swn_gcn", COLOUR, size_factor=size_factor, **options)
    assert count(resized.layers) / count(medium.layers) == pytest.approx(size_factor, rel=0.05)
    assert (len(resized.layers) - len(medium.layers)) * (size_factor - 1) > 0
    assert any(isinstance(layer, nn.BatchNorm2d) for layer in resized.modules()) == batch_norm


def test_the_signal_survives_thirteen_layers_without_batch_norm():
    model = train_briefly(build("swn_gcn", width=0.25, batch_norm=False), steps=0)
    assert model.embed(random_batch().images).std(dim=0).mean() > 1e-3


def test_a_size_that_cannot_be_met_is_refused():
    with pytest.raises(RotinvError, match="too narrow"):
        build("swn_gcn", layers=(1,), size_factor=0.3)


@pytest.mark.parametrize("layers", [[], [8, 0]])
def test_empty_layers_are_refused(layers):
    with pytest.raises(RotinvError, match="layers"):
        validate(SwnGcnOptions, {"layers": layers})
