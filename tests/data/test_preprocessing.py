import json
from dataclasses import asdict

import numpy as np
import pytest
import torch

from rotinv.data.frames import frame, resize
from rotinv.data.preprocessing import Preprocessing, outside_disc
from rotinv.errors import RotinvError
from rotinv.groups import disc_mask
from tests.data.copies import noise


def bands(ground, middle, top, dtype):
    """16 × 16: a square of `middle` around one of `top`."""
    image = np.full((16, 16), ground, dtype)
    image[4:12, 4:12], image[6:10, 6:10] = middle, top
    return image


def levels(image):
    return pytest.approx([float(image[0, 8, column]) for column in (1, 4, 8)], abs=2e-3)


@pytest.mark.parametrize("shape", [(32, 32), (9, 50)])
def test_resize_matches_torch(shape):
    planes = noise(2, 3, 28, 20).astype(np.float32)
    expected = torch.nn.functional.interpolate(torch.tensor(planes), shape, mode="bilinear", antialias=True)
    assert np.allclose(resize(planes, *shape), expected, atol=2e-3)


@pytest.mark.parametrize("size", [29, 32])
def test_the_disc_is_the_groups_disc(size):
    assert np.array_equal(~outside_disc(size), disc_mask(size))


@pytest.mark.parametrize(
    "image",
    [
        bands(0, 1, 4, np.uint8),
        bands(0, 1000, 4000, np.uint16),
        bands(30_000, 30_100, 30_400, np.uint16),
        bands(-1000, -500, 1000, np.int16),
        bands(0, 1e-6, 4e-6, np.float32),
        bands(100, 25_100, 100_100, np.float64),
        bands(250, 200, 50, np.uint8),
    ],
)
def test_any_range_becomes_0_to_1_on_a_dark_ground_and_comes_back(image):
    fitted = Preprocessing.fit(image[None], 16)
    stored = Preprocessing(**json.loads(json.dumps(asdict(fitted))))
    result = stored.apply(image[None])
    assert stored == fitted and levels(result[0]) == [0, 0.25, 1]
    assert np.allclose(stored.restore(result)[0], image, rtol=0, atol=1e-3 * np.ptp(image))


def test_a_hot_pixel_does_not_darken_the_rest():
    images = np.stack([bands(0, 1000, 4000, np.uint16)] * 2)
    images[1, 3, 3] = 65535
    assert levels(Preprocessing.fit(images, 16).apply(images)[0]) == [0, 0.125, 0.5]


def test_types_that_training_did_not_see():
    fitted = Preprocessing.fit([bands(0, 51, 255, np.uint8)], 16)
    others = [bands(0, 13107, 65535, np.uint16), bands(0, 819, 4095, np.uint16), bands(0, 0.2, 1, float)]
    assert [levels(image) for image in fitted.apply(others)] == [[0, 0.2, 1]] * 3


@pytest.mark.parametrize("top", [2, 16, 200])
@pytest.mark.parametrize("trained", [np.uint8, np.int64, np.float32])
@pytest.mark.parametrize("given", [np.uint8, np.int64, np.float32])
def test_the_same_counts_in_another_type_give_the_same_image(top, trained, given):
    fitted = Preprocessing.fit([bands(0, 1, top, trained)], 16)
    bright, dim = fitted.apply([bands(0, 1, top, given), bands(0, 0, top // 2, given)])
    assert levels(bright) == [0, 1 / top, 1] and levels(dim) == [0, 0, 0.5]


def test_no_image_depends_on_the_others():
    images = noise(40, 21, 33, 5).astype(np.float32) * np.arange(1, 41)[:, None, None, None]
    fitted = Preprocessing.fit(images[:20], 16)
    together = fitted.apply(images)
    assert together.shape == (40, 5, 16, 16) and fitted.restore(together).shape == images.shape
    assert np.array_equal(together, np.concatenate([fitted.apply([image]) for image in images]))


def test_channels_are_matched():
    red = np.zeros((8, 8, 3), np.uint8) + np.uint8([255, 0, 0])
    assert np.allclose(Preprocessing(8, 1).apply([red]), 0.299, atol=1e-3)
    assert np.allclose(Preprocessing(8, 3).apply([np.full((8, 8), 51, np.uint8)]), 0.2, atol=1e-3)


def test_a_wide_image_keeps_its_aspect_and_leaves_no_frame():
    image = np.full((16, 32), 40, np.uint8)
    image[4:12, 12:20] = 200
    expected = np.full((32, 32), 40)
    expected[12:20, 12:20] = 200
    assert np.allclose(frame(image[None], 32).values[0, 0], expected)


def test_framing_commutes_with_quarter_turns():
    images = noise(3, 23, 50)
    turned = frame(np.rot90(images, axes=(1, 2)), 32).values
    assert np.allclose(turned, np.rot90(frame(images, 32).values, axes=(2, 3)), atol=1e-3)


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        (np.full((2, 8, 8), np.nan), "NaN"),
        (np.zeros((2, 64)), "shape"),
        (np.zeros((0, 8, 8)), "no images"),
        (np.ones((2, 8, 8)), "blank"),
        (np.full((2, 8, 8), "a"), "integers or floats"),
        ([noise(8, 8, 2), noise(8, 8, 3)], "channels"),
    ],
)
def test_bad_arrays_are_refused(images, cause):
    with pytest.raises(RotinvError, match=cause):
        Preprocessing.fit(images, 8)
