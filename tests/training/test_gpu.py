import pytest
import torch

from rotinv.models import model_class
from rotinv.models.base import Model
from rotinv.training.device import Device, Hardware
from rotinv.training.recipe import Recipe
from rotinv.training.stepper import Stepper
from rotinv.training.weights import StoredModel, build_model, load_model, save_model
from tests.digits import IQVAE, SHAPE, SWN, digits, fit, same_weights

pytestmark = pytest.mark.gpu
MODELS = [
    ("autoencoder", {**IQVAE, "coset_size": 2, "refine_steps": 2, "isometry_start": 0.5}),
    ("autoencoder", {**IQVAE, "jacobian": "exact"}),
    ("swn_gcn", SWN),
    ("cnn", {"orbit": True, "augment": True, "width": 0.25}),
]


@pytest.mark.parametrize("precision", ["auto", "float16"])
@pytest.mark.parametrize(("kind", "options"), MODELS)
def test_a_replayed_graph_trains_as_separate_kernels_do(monkeypatch, kind, options, precision):
    keywords = {"steps": 20, "decay": 0.6, "device": "cuda", "precision": precision, "learning_rate": 2e-3}
    replayed, record = fit(kind, options, **keywords)
    monkeypatch.setattr(Model, "graphable", False)
    assert same_weights(replayed, fit(kind, options, **keywords)[0])
    assert record.history[-1]["loss"] < record.losses[0]["loss"]


@pytest.mark.parametrize("precision", ["auto", "float16"])
@pytest.mark.parametrize(("kind", "options"), MODELS)
def test_a_step_never_waits_for_the_gpu(kind, options, precision):
    model, data = build_model(kind, model_class(kind).Options(**options), SHAPE, 0).cuda(), digits(40)
    images, labels = torch.from_numpy(data.images).cuda(), torch.from_numpy(data.labels).cuda()
    recipe = Recipe(steps=100, batch_size=16, optimizer="muon")
    stepper = Stepper(model, recipe, images, labels, 0, Device.choose(Hardware("cuda", precision)))
    for step in range(5):
        stepper.take(step)
    torch.cuda.set_sync_debug_mode("error")
    try:
        losses = [stepper.take(step)["loss"].clone() for step in range(5, 20)]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert torch.stack(losses).isfinite().all()


@pytest.mark.parametrize(("trained_on", "used_on"), [("cuda", "cpu"), ("cpu", "cuda")])
@pytest.mark.parametrize(("kind", "options"), MODELS)
def test_a_model_trained_on_one_device_runs_on_the_other(tmp_path, kind, options, trained_on, used_on):
    model, images = fit(kind, options, device=trained_on)[0], torch.from_numpy(digits(8).images).float()
    save_model(tmp_path / "m", StoredModel(model, kind, {}))
    found = load_model(tmp_path / "m").model.to(used_on).embed(images.to(used_on))
    torch.testing.assert_close(found.cpu(), model.embed(images.to(trained_on)).cpu(), atol=5e-3, rtol=5e-3)


def test_a_gpu_without_bfloat16_uses_float16(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: including_emulation)
    assert Device.choose(Hardware()).precision == "float16"
