"""Tiny copies of the four data sets in their publishers' formats, and the two stages in one call."""

import gzip
import struct
from pathlib import Path

import numpy as np
from PIL import Image

import rotinv.data
from rotinv.data.dataset import PARTS, load_info, load_split
from rotinv.data.download import download
from rotinv.data.options import DataOptions
from rotinv.data.prepare import prepare
from rotinv.data.readers import CIFAR_BATCHES
from rotinv.data.sources import CELL_CLASSES

SAMPLE = Path(rotinv.data.__file__).parent / "mnist_sample"


def noise(*shape, seed=0, high=256):
    return np.random.default_rng(seed).integers(0, high, shape, dtype=np.uint8)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def idx(array):
    return struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


def write_mnist(folder):
    folder.mkdir(parents=True)
    for seed, (part, count) in enumerate([("train", 50), ("t10k", 20)]):
        images, labels = noise(count, 28, 28, seed=seed), np.arange(count, dtype=np.uint8) % 10
        (folder / f"{part}-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx(images)))
        (folder / f"{part}-labels-idx1-ubyte.gz").write_bytes(gzip.compress(idx(labels)))


def write_cifar(folder):
    """Every image is pure (255, 51, 0), but for a blue pixel in row 0, column 1."""
    folder.mkdir(parents=True)
    planes = np.repeat(np.array([255, 51, 0], np.uint8), 1024)
    planes[2048 + 1] = 255
    for name in CIFAR_BATCHES:
        (folder / name).write_bytes(b"".join(bytes([label]) + planes.tobytes() for label in range(10)))


def write_wafers(folder):
    """25 maps of each of four patterns, then copies of the first three."""
    folder.mkdir(parents=True)
    maps, flags = noise(100, 52, 52, high=4).astype(np.int32), np.zeros((100, 8), np.int32)
    flags[25:75, 0] = flags[50:, 6] = 1
    np.savez(folder / "Wafer_Map_Datasets.npz", np.vstack([maps, maps[:3]]), np.vstack([flags, flags[:3]]))


def write_cells(folder, doubled=False):
    """Ten cluster images of two cells for each class."""
    for label, kind in enumerate(CELL_CLASSES):
        root = folder.joinpath(*[f"im_{kind}"] * (1 + doubled))
        save(root / "001.bmp", noise(8, 8, 3))
        for row in range(20):
            cell = noise(12, 16, 3, seed=100 * label + row)
            save(root / "CROPPED" / f"{row // 2 + 1:03}_{row % 2 + 1:02}.bmp", cell)
        (root / "CROPPED" / "001_01_cyt.dat").write_text("1,2")


def run_stages(out, local_folder=SAMPLE, **values):
    options = DataOptions(**values)
    download(options, local_folder, out / "source")
    prepare(options, out / "source", out / "prepared")
    return load_info(out / "prepared"), {part: load_split(out / "prepared", part) for part in PARTS}


def file_bytes(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def part_of(splits):
    return {name: part for part, split in splits.items() for name in split.names.tolist()}


def images_by_name(splits):
    return {name: split.images[row] for split in splits.values() for row, name in enumerate(split.names)}
