import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import rotinv
from rotinv import embed as module
from rotinv.embed import embed
from rotinv.errors import RotinvError
from rotinv.models.autoencoder import AutoencoderOptions
from tests.api.pictures import pictures, save_untrained


@pytest.fixture
def model(tmp_path):
    return save_untrained(tmp_path / "iqvae/seed0.safetensors", options=AutoencoderOptions(quotient=True))


def write(folder, images):
    for name, pixels in images.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / name)
    return folder


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "FILES_AT_ONCE", 4)
    return write(tmp_path / "images", {f"{row}.png": image for row, image in enumerate(pictures(10)[0])})


@pytest.mark.parametrize("kind", ["autoencoder", "cnn"])
def test_rows_equal_the_encoders_bit_for_bit(model, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(module, "FILES_AT_ONCE", 4)
    model = model if kind == "autoencoder" else save_untrained(tmp_path / "cnn.safetensors", kind)
    images = {f"a/{row}.png": image for row, image in enumerate(pictures(7)[0])}
    images["b/colour.BMP"] = pictures(3, 20, 31)[0].transpose(1, 2, 0)
    images["b/deep/wide.tif"] = pictures(1, 40)[0][0].astype(np.uint16) * 257
    embed(model, write(tmp_path / "images", images), tmp_path / "new/out.csv")
    table = pd.read_csv(tmp_path / "new/out.csv", index_col="file")
    encoder = rotinv.InvariantEncoder.load(model)
    assert list(table.index) == list(images)
    assert list(table.columns) == list(encoder.get_feature_names_out())
    assert np.array_equal(table.to_numpy(np.float32), encoder.transform(list(images.values())))


def test_names_stay_text_and_lead_back_to_their_files(model, tmp_path):
    names = [
        "=1+1.png",
        "'=1+1.png",
        "-3.png",
        "@a/b.png",
        " +x.png",
        'a,"b";=c.png',
        "a\rb\n.png",
        "é 细胞.png",
    ]
    folder = write(tmp_path / "images", dict(zip(names, pictures(len(names))[0], strict=True)))
    embed(model, folder, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbffile,z0,z1,z2,z3,z4\n")
    cells = pd.read_csv(tmp_path / "out.csv")["file"]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert sorted(folder / cell for cell in cells) == sorted(folder / name for name in names)


def test_one_error_names_every_bad_file_and_the_old_output_stays(model, folder, tmp_path):
    for name in ("5.png", "9.png"):
        (folder / name).write_text("no image")
    (tmp_path / "out.csv").write_text("old")
    before = set(tmp_path.iterdir())
    with pytest.raises(RotinvError, match=r"(?s)2 of 10 images.*5\.png.*9\.png"):
        embed(model, folder, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "old"
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("name", ["images/3.png", "iqvae/seed0.safetensors", "iqvae/seed0.json", "link.csv"])
def test_the_output_never_replaces_an_input(model, folder, tmp_path, name):
    model.with_suffix(".json").write_text("{}")
    (tmp_path / "link.csv").symlink_to(folder / "0.png")
    content = (tmp_path / name).read_bytes()
    with pytest.raises(RotinvError, match="one of the inputs"):
        embed(model.parent, folder, tmp_path / name)
    assert (tmp_path / name).read_bytes() == content


def test_a_model_folder_must_hold_one_seed(model, folder, tmp_path):
    embed(model, folder, tmp_path / "file.csv")
    embed(model.parent, folder, tmp_path / "folder.csv")
    assert (tmp_path / "file.csv").read_bytes() == (tmp_path / "folder.csv").read_bytes()
    shutil.copy(model, model.with_stem("seed1"))
    with pytest.raises(RotinvError, match=r"(?s)several models.*seed0.*seed1"):
        embed(model.parent, folder, tmp_path / "out.csv")


def test_bad_arguments_are_named(model, folder, tmp_path):
    out = tmp_path / "out.csv"
    for arguments, message in [
        ((folder, folder, out), "no .safetensors file"),
        ((folder / "0.png", folder, out), "not a file that rotinv saved"),
        ((model, model.parent, out), "holds no images"),
        ((model, folder, folder), "not a plain file"),
        ((model, folder, model / "out.csv"), "cannot write"),
        ((model, folder, out, "gpu"), "device"),
    ]:
        with pytest.raises(RotinvError, match=message):
            embed(*arguments)
    assert not out.exists()
