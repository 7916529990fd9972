import sys

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA

from rotinv.errors import RotinvError
from rotinv.groups import rotate
from rotinv.models import model_class
from rotinv.models.base import Shape
from rotinv.training.weights import StoredModel, build_model, load_model, save_model


def blobs(count, channels=1, size=16, seed=0):
    """Smooth images that fade out well inside the disc."""
    generator = torch.Generator().manual_seed(seed)
    centres = (torch.rand(count, channels, 3, 2, 1, 1, generator=generator) - 0.5) * 0.8
    axis = torch.linspace(-1, 1, size)
    squares = (axis[:, None] - centres[:, :, :, 0]) ** 2 + (axis - centres[:, :, :, 1]) ** 2
    return (-squares / 0.06).exp().mean(dim=2).half().float()


def fitted(kind, images, **options):
    model = build_model(kind, model_class(kind).Options(**options), Shape(*images.shape[1:3]), seed=0)
    model.calibrate(images.half())
    return model.eval()


def save_backbone(folder, seed=0):
    transformers = pytest.importorskip("transformers")
    config = transformers.Dinov2Config(
        hidden_size=16, num_hidden_layers=1, num_attention_heads=2, image_size=28, initializer_range=0.2
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        backbone = transformers.Dinov2Model(config).eval()
    backbone.save_pretrained(folder)
    return backbone


@pytest.fixture(params=["pca", "polar_fourier", "dinov2"])
def fit(request, tmp_path):
    options = {}
    if request.param == "dinov2":
        save_backbone(tmp_path / "backbone")
        options = {"source": str(tmp_path / "backbone"), "patches": 2}
    return lambda images, **more: (request.param, fitted(request.param, images, **options, **more))


def test_latents_are_scikit_learns_principal_components(fit):
    train, test = blobs(300, channels=3), blobs(20, channels=3, seed=1)
    _, model = fit(train, latent_dim=4)
    expected = PCA(4, svd_solver="full").fit(model.features(train).double())
    assert np.allclose(model.embed(test), expected.transform(model.features(test).double()), atol=2e-3)


def test_latents_past_the_rank_are_zero(fit):
    _, model = fit(blobs(3), latent_dim=6)
    latents = model.embed(blobs(5, seed=1))
    assert latents.shape == (5, 6)
    assert latents[:, :2].all() and not latents[:, 2:].any()


def test_autocast_and_the_random_state_change_nothing(fit):
    images = blobs(40)
    expected = fit(images)[1].embed(images)
    with torch.random.fork_rng(devices=[]), torch.autocast("cpu", torch.bfloat16):
        state = torch.manual_seed(5).get_state()
        assert torch.equal(fit(images)[1].embed(images), expected)
        assert torch.equal(torch.get_rng_state(), state)


def test_the_weight_file_keeps_the_fit_and_no_backbone(fit, tmp_path):
    images = blobs(20)
    kind, model = fit(images)
    save_model(tmp_path / "model.safetensors", StoredModel(model, kind, {}))
    assert torch.equal(load_model(tmp_path / "model.safetensors").model.embed(images), model.embed(images))
    assert set(model.state_dict()) - {"_extra_state"} == {"mean", "components"}


def test_the_stated_period_holds(fit):
    images = blobs(20)
    kind, model = fit(images)
    unchanged = torch.allclose(model.embed(images.rot90(1, (2, 3))), model.embed(images), atol=1e-4)
    assert unchanged == (model.exact_period == 90) == (kind != "pca")


def test_pca_with_every_component_decodes_its_training_images():
    images = blobs(6, channels=3)
    model = fitted("pca", images, latent_dim=5)
    assert torch.allclose(model.decode(model.embed(images)), images, atol=1e-5)


def test_polar_fourier_of_a_ramp_is_worked_by_hand():
    # On the ring of radius r, 0.5 + x / 32 is 0.5 + (r / 32) cos(angle).
    ramp = (0.5 + (torch.arange(16) - 7.5) / 32).expand(1, 1, 16, 16)
    radii, expected = np.arange(8) + 0.5, np.zeros((8, 8))
    expected[:, 0], expected[:, 1] = 0.5, radii / 64
    features = fitted("polar_fourier", blobs(2)).features(ramp).reshape(8, 8)
    assert np.allclose(features, expected * np.sqrt(2 * np.pi * radii)[:, None], atol=1e-5)


def test_polar_fourier_ignores_flips_and_nearly_ignores_any_turn():
    images = blobs(50, size=32)
    model = fitted("polar_fourier", images)
    latents = model.embed(images)
    assert torch.allclose(model.embed(images.flip(-1)), latents, atol=1e-5)
    assert (model.embed(rotate(images, 37.0)) - latents).norm() < 0.05 * latents.norm()


def test_dinov2_averages_the_class_token_over_quarter_turns(tmp_path):
    backbone, images = save_backbone(tmp_path), blobs(3, size=28)
    mean, std = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    pixels = (images.repeat(1, 3, 1, 1) - mean) / std
    expected = sum(backbone(pixels.rot90(k, (2, 3))).last_hidden_state[:, 0] for k in range(4)) / 4
    model = fitted("dinov2", images, source=str(tmp_path), patches=2)
    assert torch.allclose(model.features(images), expected, atol=1e-4)


def test_dinov2_notices_a_replaced_backbone(tmp_path):
    save_backbone(tmp_path / "backbone")
    model = fitted("dinov2", blobs(4), source=str(tmp_path / "backbone"), patches=2)
    save_model(tmp_path / "model.safetensors", StoredModel(model, "dinov2", {}))
    save_backbone(tmp_path / "backbone", seed=1)
    with pytest.raises(RotinvError, match="no longer holds the weights"):
        load_model(tmp_path / "model.safetensors")


def test_dinov2_refuses_missing_pickled_and_foreign_weights(tmp_path):
    from safetensors.torch import save_file

    backbone = save_backbone(tmp_path)
    with pytest.raises(RotinvError, match=r"cannot load DINOv2 from .*absent"):
        fitted("dinov2", blobs(4), source=str(tmp_path / "absent"))
    save_file({"other": torch.zeros(1)}, tmp_path / "model.safetensors")
    with pytest.raises(RotinvError, match="is not a DINOv2 model"):
        fitted("dinov2", blobs(4), source=str(tmp_path))
    (tmp_path / "model.safetensors").unlink()
    torch.save(backbone.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(RotinvError, match="cannot load DINOv2"):
        fitted("dinov2", blobs(4), source=str(tmp_path))


def test_dinov2_names_its_extra_and_its_channels(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(RotinvError, match=r"rotinv\[dinov2\]"):
        fitted("dinov2", blobs(4))
    with pytest.raises(RotinvError, match="not 2 channels"):
        fitted("dinov2", blobs(4, channels=2))
