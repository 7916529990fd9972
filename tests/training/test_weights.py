import json
from pathlib import Path

import pytest
import safetensors.torch
import torch

from rotinv.errors import RotinvError
from rotinv.training.device import Device, Hardware
from rotinv.training.inference import map_images
from rotinv.training.tensor_file import read_tensors, write_tensors
from rotinv.training.weights import StoredModel, load_model, save_model
from tests.digits import IQVAE, SWN, digits, fit

#: A folder for each format version, with files that its first release wrote.
RELEASED = Path(__file__).with_name("released")


def saved(path: Path, kind="swn_gcn", options=SWN):
    model, _ = fit(kind, options, steps=2)
    save_model(path, StoredModel(model, kind, {"size": 32}, ["é", "b"], {"steps": 2}))
    return model


@pytest.mark.parametrize(("kind", "options"), [("autoencoder", IQVAE), ("swn_gcn", SWN)])
def test_the_file_alone_rebuilds_the_model(tmp_path, kind, options):
    model, images = saved(tmp_path / "m", kind, options), torch.from_numpy(digits(4).images).float()
    stored = load_model(tmp_path / "m")
    assert stored.model.embed(images).equal(model.embed(images))
    assert (stored.model.options, stored.preprocessing, stored.classes) == (
        model.options,
        {"size": 32},
        ["é", "b"],
    )


def test_a_newer_format_is_refused(tmp_path):
    saved(tmp_path / "m")
    tensors, header = read_tensors(tmp_path / "m")
    write_tensors(tmp_path / "newer", tensors, header | {"format_version": 99})
    with pytest.raises(RotinvError, match="format 99"):
        load_model(tmp_path / "newer")


def test_other_files_are_refused_by_name(tmp_path):
    saved(tmp_path / "m")
    (tmp_path / "truncated").write_bytes((tmp_path / "m").read_bytes()[:-9])
    torch.save({}, tmp_path / "pickled")
    safetensors.torch.save_file({"a": torch.ones(1)}, tmp_path / "foreign")
    for name in ("truncated", "pickled", "foreign", "absent"):
        with pytest.raises(RotinvError, match=f"{name} is (damaged|missing)"):
            load_model(tmp_path / name)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_an_embedding_does_not_depend_on_the_other_images(device):
    model, images = fit("autoencoder", IQVAE, steps=2)[0], digits(100).images
    chosen = Device.choose(Hardware(device))
    together = map_images(model.embed, images, model, chosen)
    assert map_images(model.embed, images[[70, 3]], model, chosen).equal(together[[70, 3]])


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/*.safetensors")), ids=lambda path: path.stem)
def test_a_classifier_that_an_earlier_release_saved_gives_the_logits_that_it_gave(path):
    model, image = load_model(path).model, (torch.arange(64.0) * 7 % 11 / 10).reshape(1, 1, 8, 8)
    expected = json.loads(path.with_name("logits.json").read_text())[path.stem]
    assert model.classify(model.embed(image))[0].tolist() == pytest.approx(expected, rel=1e-3, abs=1e-4)
