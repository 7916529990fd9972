import shutil

import numpy as np
import pytest
import tifffile

from rotinv.data.image_files import read_image
from rotinv.data.preprocessing import Preprocessing
from rotinv.errors import RotinvError
from tests.data.copies import file_bytes, images_by_name, noise, part_of, run_stages, save

ODD = "ç, $x$ & <b>"


@pytest.fixture
def folder(tmp_path):
    """Two classes from 20 slides, in several sizes."""
    for row in range(60):
        name = f"{ODD if row % 2 else 'plain'}/slide{row // 3}_{row}.png"
        save(tmp_path / "images" / name, noise(12 + row % 5, 20, seed=row, high=100))
    return tmp_path / "images"


def run(folder, **values):
    return run_stages(folder.parent / "out", folder, source="folder", size=16, **values)


def test_subfolders_are_classes_and_are_only_read(folder):
    save(folder / "single" / "deeper" / "a.bmp", noise(30, 9, 3))
    (folder / "notes.txt").write_text("x")
    before = file_bytes(folder)
    info, splits = run(folder)
    assert info.classes == ["plain", "single", ODD] and info.channels == 3
    assert "left out (1)" in info.notes[0] and "single" in info.notes[-1]
    for split in splits.values():
        assert [info.classes[label] for label in split.labels] == [name.split("/")[0] for name in split.names]
        files = [read_image(folder / name) for name in split.names]
        assert np.array_equal(Preprocessing(**info.preprocessing).apply(files), split.images)
    assert file_bytes(folder) == before


def test_a_flat_folder_has_no_labels(folder):
    info, splits = run(folder / "plain")
    assert info.classes == [] and all((split.labels == -1).all() for split in splits.values())


def test_copies_stay_together_and_new_images_move_no_other(folder):
    before = part_of(run(folder)[1])
    for name in before:
        save(folder / f"{name}.copy.bmp", read_image(folder / name))
    save(folder / "plain" / "a.png", noise(9, 9))
    after = part_of(run(folder)[1])
    assert all(after[name] == after[f"{name}.copy.bmp"] == part for name, part in before.items())


def test_groups_stay_on_one_side_even_when_they_share_an_image(folder):
    def slide_parts():
        return {(name.split("/")[1].split("_")[0], part) for name, part in part_of(splits).items()}

    info, splits = run(folder, group_pattern=r"^(slide\d+)_")
    assert len(slide_parts()) == 20 and r"^(slide\d+)_" in info.split_method
    source, target = splits["test"].names[0], splits["train"].names[0]
    shutil.copy(folder / source, folder / f"{target}.copy.png")
    _, splits = run(folder, group_pattern=r"^(slide\d+)_")
    assert len(slide_parts()) == 20 and part_of(splits)[source] == part_of(splits)[target]
    with pytest.raises(RotinvError, match=r"(?s)does not match.*slide2_6\.png"):
        run(folder, group_pattern="slide1")


def test_held_out_images_and_their_slides_are_all_tested(folder):
    for slide in range(4):
        save(folder / "rare" / f"slide{slide}_x.png", noise(8, 8, seed=slide))
    parts = part_of(run(folder, held_out=("rare",), group_pattern=r"slide\d+")[1])
    assert [part for name, part in parts.items() if name.split("/")[1][5:7] in "0_1_2_3_"] == ["test"] * 16


def test_scaling_is_fitted_on_training_images_only(folder):
    info, splits = run(folder, group_pattern=r"slide\d+")
    for part in ("validation", "test"):
        save(folder / splits[part].names[0], noise(16, 16, seed=len(part)))
    after = run(folder, group_pattern=r"slide\d+")[0]
    assert after.preprocessing == info.preprocessing and info.preprocessing["high"] < 100 / 255


@pytest.mark.parametrize("white", [4095, 65535])
def test_mixed_depths_give_the_same_values(tmp_path, white):
    for row in range(12):
        unit = noise(16, 16, seed=row) / 255
        save(tmp_path / "images" / f"{row}_8.png", np.uint8(unit * 255 + 0.5))
        save(tmp_path / "images" / f"{row}_16.png", np.uint16(unit * white + 0.5))
        save(tmp_path / "images" / f"{row}_f.tif", np.float32(unit))
    info, splits = run(tmp_path / "images")
    for name, image in images_by_name(splits).items():
        expected = noise(16, 16, seed=int(name.split("_")[0]))[8] / 255
        assert np.allclose(image[0, 8], abs(info.preprocessing["invert"] - expected), atol=1e-3)


def test_three_images_fill_the_parts_and_two_do_not(tmp_path):
    paths = [save(tmp_path / "images" / f"{row}.png", noise(8, 8, seed=row)) for row in range(3)]
    assert set(run(tmp_path / "images")[0].counts.values()) == {1}
    paths[0].unlink()
    with pytest.raises(RotinvError, match="at least 3 distinct images"):
        run(tmp_path / "images")


def test_one_error_names_every_bad_file(folder):
    plain = folder / "plain"
    (plain / "empty.png").touch()
    for name in ("cut.jpg", "cut.png"):
        path = save(plain / name, noise(64, 64))
        path.write_bytes(path.read_bytes()[:2000])
    save(plain / "nan.tif", np.full((4, 4), np.nan, np.float32))
    tifffile.imwrite(plain / "stack.tif", noise(5, 8, 8))
    tifffile.imwrite(plain / "z.tif", noise(8, 8, 4), photometric="minisblack", planarconfig="contig")
    causes = r"6 of 66.*cut\.jpg.*cut\.png.*empty\.png.*nan\.tif: it holds NaN.*stack of.*z\.tif: it has 4"
    with pytest.raises(RotinvError, match=f"(?s){causes}"):
        run(folder)


def test_loose_images_beside_classes_are_named(folder):
    save(folder / "loose.png", noise(8, 8))
    with pytest.raises(RotinvError, match=r"(?s)class subfolders.*loose\.png"):
        run(folder)


def test_too_many_images_are_refused_before_reading(folder, monkeypatch):
    monkeypatch.setattr("rotinv.data.folder.MAX_TOTAL_PIXELS", 59 * 16**2)
    with pytest.raises(RotinvError, match="60 images are past the limit of 59"):
        run(folder)


def test_flipped_and_quarter_turned_copies_stay_together(tmp_path):
    for number in range(12):
        image = np.random.default_rng(number).integers(0, 256, (70, 90, 3), np.uint8)
        # Ties in the sample of pixels that picks a pose.
        image[: 70 * (number % 2)] = 0
        image[11, 21] = number + 1
        for pose in range(8):
            copy = np.rot90(image if pose < 4 else image[:, ::-1], pose)
            save(tmp_path / "images" / f"{number}_{pose}.png", np.ascontiguousarray(copy))
    parts = part_of(run(tmp_path / "images")[1])
    assert len({(name.split("_")[0], part) for name, part in parts.items()}) == 12
