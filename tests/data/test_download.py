import gzip
import io
import shutil
from dataclasses import replace

import numpy as np
import py7zr
import pytest

from rotinv.data.collection import Collection
from rotinv.data.download import download
from rotinv.data.options import DataOptions
from rotinv.data.sources import SOURCES
from rotinv.errors import RotinvError
from tests.data import copies
from tests.data.copies import file_bytes, idx, noise


def read(source, out):
    download(DataOptions(source), copies.SAMPLE, out)
    return Collection.load(out)


def test_the_sample_is_stratified(tmp_path):
    sample = read("mnist_sample", tmp_path / "out")
    assert np.bincount(sample.labels[~sample.is_test]).tolist() == [1000] * 10
    assert np.bincount(sample.labels[sample.is_test]).tolist() == [200] * 10
    assert sample.notes == ["A 17% subset: 12,000 of the 70,000 published images."]


def test_mnist_packed_or_not(mirror, tmp_path):
    copies.write_mnist(mirror / "mnist")
    assert (read("mnist", tmp_path / "a").pixels[50:] == noise(20, 28, 28, seed=1)).all()
    for path in list((mirror / "mnist").iterdir()):
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()))
        path.unlink()
    read("mnist", tmp_path / "b")
    assert file_bytes(tmp_path / "a") == file_bytes(tmp_path / "b")


def test_cifar_packed_or_not(mirror, tmp_path):
    folder = mirror / "cifar10"
    copies.write_cifar(folder / "cifar-10-batches-bin")
    cifar = read("cifar10", tmp_path / "a")
    assert cifar.pixels[0, 0, :2].tolist() == [[255, 51, 0], [255, 51, 255]]
    assert cifar.is_test.sum() == 10 and cifar.classes[cifar.labels[3]] == "cat"
    shutil.make_archive(folder / "cifar-10-binary", "gztar", folder, "cifar-10-batches-bin")
    shutil.rmtree(folder / "cifar-10-batches-bin")
    read("cifar10", tmp_path / "b")
    assert file_bytes(tmp_path / "a") == file_bytes(tmp_path / "b")


def test_cells_from_doubled_folders_and_archives(mirror, tmp_path):
    copies.write_cells(mirror / "sipakmed", doubled=True)
    cells = read("sipakmed", tmp_path / "a")
    assert len(cells.names) == 100 and "reduced copies, at most 16 pixels" in cells.notes[1]
    for folder in list((mirror / "sipakmed").iterdir()):
        with py7zr.SevenZipFile(f"{folder}.7z", "w", filters=[{"id": py7zr.FILTER_COPY}]) as archive:
            archive.writeall(folder / folder.name, folder.name)
        shutil.rmtree(folder)
    before = file_bytes(mirror)
    read("sipakmed", tmp_path / "b")
    assert file_bytes(tmp_path / "a") == file_bytes(tmp_path / "b")
    assert file_bytes(mirror) == before


def test_a_changed_copy_is_noted(mirror, tmp_path, monkeypatch):
    copies.write_mnist(mirror / "mnist")
    content_hash = read("mnist", tmp_path / "out").content_hash()
    monkeypatch.setitem(SOURCES, "mnist", replace(SOURCES["mnist"], count=70, content_hash=content_hash))
    assert read("mnist", tmp_path / "out").notes == []
    (mirror / "mnist" / "t10k-images-idx3-ubyte.gz").write_bytes(idx(noise(20, 28, 28, seed=7)))
    assert "differs" in read("mnist", tmp_path / "out").notes[0]


def npz(*arrays):
    stream = io.BytesIO()
    np.savez(stream, *arrays)
    return stream.getvalue()


IMAGES, WAFERS = "mnist/train-images-idx3-ubyte.gz", "mixedwm38/Wafer_Map_Datasets.npz"
DAMAGE = [
    (IMAGES, gzip.compress(idx(noise(50, 28, 28)))[:999], "truncated"),
    (IMAGES, idx(noise(50, 28, 28))[:999], "truncated"),
    (IMAGES, idx(noise(50, 27, 28)), r"shape \(50, 27, 28\)"),
    ("mnist/t10k-labels-idx1-ubyte.gz", idx(noise(19, high=10)), "19 labels for 20 images"),
    ("cifar10/cifar-10-binary.tar.gz", gzip.compress(noise(9999).tobytes())[:999], "truncated"),
    ("cifar10/cifar-10-batches-bin/data_batch_1.bin", bytes(4000), "truncated"),
    (WAFERS, b"\n<!DOCTYPE html><html>Quota exceeded", "HTML page"),
    (WAFERS, npz(noise(2, 52, 52), noise(2, 8))[:999], "truncated"),
    (WAFERS, npz(noise(2, 26, 26), noise(2, 8)), "shapes"),
    (WAFERS, npz(noise(2, 52, 52), noise(2, 8)), "integers 0 to 3"),
    ("sipakmed/im_Dyskeratotic.7z", b"7z\xbc\xaf\x27\x1c" + bytes(20), "truncated"),
]


@pytest.mark.parametrize(("name", "content", "cause"), DAMAGE, ids=range(len(DAMAGE)))
def test_damaged_files_are_refused_by_name(mirror, tmp_path, name, content, cause):
    copies.write_mnist(mirror / "mnist")
    for file in SOURCES["sipakmed"].files[1:]:
        (mirror / "sipakmed" / file.unpacked[0]).mkdir(parents=True)
    (mirror / name).parent.mkdir(parents=True, exist_ok=True)
    (mirror / name).write_bytes(content)
    with pytest.raises(RotinvError, match=f"{name}: .*{cause}"):
        read(name.split("/")[0], tmp_path / "out")
    assert not list(tmp_path.glob("out*"))


def test_a_mirror_that_lacks_the_file_or_is_no_folder(mirror, tmp_path, capsys):
    with pytest.raises(RotinvError, match=f"save it as .*mirror/{WAFERS}"):
        read("mixedwm38", tmp_path / "out")
    assert "ROTINV_MIRROR has no" in capsys.readouterr().err
    mirror.rmdir()
    with pytest.raises(RotinvError, match="not a folder"):
        read("mixedwm38", tmp_path / "out")
