import shutil
from collections import Counter

import numpy as np
import pytest
from scipy import ndimage

from rotinv.data.collection import Collection
from rotinv.data.dataset import load_info
from rotinv.data.preprocessing import Preprocessing
from rotinv.errors import RotinvError
from tests.data import copies
from tests.data.copies import file_bytes, images_by_name, part_of, run_stages


def assert_no_image_is_shared(splits):
    train, validation, test = ({image.tobytes() for image in split.images} for split in splits.values())
    assert not (train & validation or train & test or validation & test)


def test_mnist_variants_share_their_split_and_angles(tmp_path):
    info, upright = run_stages(tmp_path / "upright")
    _, turned = run_stages(tmp_path / "turned", pad=True, turn_degrees=360)
    ood_info, ood = run_stages(tmp_path / "ood", pad=True, turn_degrees=360, held_out=("7", 8))
    assert info.counts == {"train": 8000, "validation": 2000, "test": 2000}
    assert_no_image_is_shared(upright)
    assert part_of(upright) == part_of(turned)
    assert all(name.startswith("test/") == (part == "test") for name, part in part_of(turned).items())
    assert ood_info.held_out == [7, 8]
    for part, split in turned.items():
        kept = ~np.isin(split.labels, [7, 8]) | (part == "test")
        assert np.array_equal(ood[part].images, split.images[kept])
        assert np.array_equal(ood[part].labels, split.labels[kept])


def test_raw_digits_come_out_as_in_training(tmp_path):
    info, splits = run_stages(tmp_path, pad=True, max_images=30)
    source = Collection.load(tmp_path / "source")
    rows = [int(name.split("/")[1]) for name in splits["train"].names]
    padded = np.pad(source.pixels[rows], [(0, 0), (2, 2), (2, 2)])
    assert np.array_equal(splits["train"].labels, source.labels[rows])
    assert np.allclose(splits["train"].images[:, 0], padded / 255, atol=5e-4)
    for raw in (source.pixels[rows], padded, padded / 255, padded.astype(float), padded.astype(int)):
        assert np.allclose(Preprocessing(**info.preprocessing).apply(raw), splits["train"].images, atol=5e-4)
    assert set(info.counts.values()) == {30}


def test_angles_fill_their_range(mirror, tmp_path):
    copies.write_mnist(mirror / "mnist")
    needles = np.zeros((50, 28, 28), np.uint8)
    needles[:, 13:15, 16:26] = 255
    (mirror / "mnist" / "train-images-idx3-ubyte.gz").write_bytes(copies.idx(needles))
    _, splits = run_stages(tmp_path, source="mnist", pad=True, turn_degrees=120)
    centres = np.array([ndimage.center_of_mass(image[0].astype(float)) for image in splits["train"].images])
    degrees = np.degrees(np.arctan2(*(centres - 15.5).T))
    assert -60.5 < degrees.min() < -45 and 45 < degrees.max() < 60.5


def test_the_seed_alone_decides_the_bytes(tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        run_stages(tmp_path / name, turn_degrees=360, max_images=20, seed=seed)
    assert file_bytes(tmp_path / "a") == file_bytes(tmp_path / "b") != file_bytes(tmp_path / "c")


def test_wafers_are_deduplicated_and_split_by_pattern(mirror, tmp_path):
    copies.write_wafers(mirror / "mixedwm38")
    info, splits = run_stages(tmp_path, source="mixedwm38", size=52, held_out=("mixed",))
    assert info.classes == ["Normal", "Center", "Scratch", "Center+Scratch"]
    assert (info.held_out, info.highlighted, info.redistributable) == ([3], [1, 2], False)
    counts = [np.bincount(split.labels, minlength=4).tolist() for split in splits.values()]
    assert counts == [[16, 16, 16, 0], [4, 4, 4, 0], [5, 5, 5, 5]]
    expected = np.minimum(copies.noise(100, 52, 52, high=4)[0], 2) / 2
    assert np.array_equal(images_by_name(splits)["map/0"][0], expected)
    assert_no_image_is_shared(splits)


def test_cells_are_split_by_cluster_image_and_masked(mirror, tmp_path):
    cells = mirror / "sipakmed"
    copies.write_cells(cells)
    shutil.copy(cells / "im_Dyskeratotic/CROPPED/001_01.bmp", cells / "im_Parabasal/CROPPED/004_03.bmp")
    _, splits = run_stages(tmp_path, source="sipakmed", held_out=("Dyskeratotic",))
    parts = part_of(splits)
    clusters = Counter(cluster for cluster, _ in {(name[:-7], part) for name, part in parts.items()})
    assert set(clusters.values()) == {1}
    assert parts.get("Parabasal/004_01.bmp", "test") == "test"
    assert [0 in split.labels for split in splits.values()] == [False, False, True]
    images = splits["train"].images
    assert not images[..., :4, :4].any() and images[..., 0, 16].all()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"held_out": ("seven",)}, "seven"),
        ({"held_out": tuple(range(10))}, "every class"),
        ({"pad": True, "size": 31}, "padded evenly"),
        ({"validation_share": 1e-6}, "part empty"),
        ({"source": "folder", "group_pattern": "("}, "no regular expression"),
    ],
)
def test_bad_options_are_named(tmp_path, values, cause):
    with pytest.raises(RotinvError, match=cause):
        run_stages(tmp_path, **values)
    assert not list(tmp_path.glob("prepared*"))


def test_another_format_version_is_refused(tmp_path):
    (tmp_path / "info.json").write_text('{"format_version": 2}')
    with pytest.raises(RotinvError, match="format version 2"):
        load_info(tmp_path)
