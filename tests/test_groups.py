import pytest
import torch

from benchmarks.plain import turn
from rotinv.groups import Group, disc_mask, rotate


def images(count=3, channels=2, size=12):
    return torch.rand(count, channels, size, size, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("interpolation", ["bilinear", "nearest"])
@pytest.mark.parametrize("size", [8, 9])
@pytest.mark.parametrize("quarters", [0, 1, 2, 3, -1])
def test_quarter_turns_are_rot90(quarters, size, interpolation):
    x = images(size=size)
    torch.testing.assert_close(rotate(x, 90 * quarters, interpolation), x.rot90(quarters, (2, 3)))


def test_a_point_on_the_right_moves_up():
    x = torch.zeros(1, 1, 11, 11)
    x[0, 0, 5, 10] = 1
    # (5, 0) turned by atan(3/4) is (4, 3).
    assert rotate(x, 36.8699)[0, 0, 2, 9] == pytest.approx(1, abs=1e-4)


def test_each_image_can_have_its_own_angle():
    x, degrees = images(), [10.0, -75.0, 200.0]
    expected = torch.cat([turn(image[None], angle) for image, angle in zip(x, degrees, strict=True)])
    torch.testing.assert_close(rotate(x, torch.tensor(degrees)), expected)


def test_an_orbit_holds_each_element_as_its_angle_and_flip_say():
    x, group = images(), Group(12, 6, "rotoreflection")
    orbit = group.orbit(x)
    assert orbit.shape == (3, 12, 2, 12, 12)
    for element in range(12):
        mirrored = x.flip(-1) if group.flipped[element] else x
        torch.testing.assert_close(orbit[:, element], turn(mirrored, float(group.degrees[element])))
    torch.testing.assert_close(group.act(x, torch.arange(12).expand(3, -1)), orbit)


def test_cosets_partition_the_group():
    cosets = Group(8, 36).coset(torch.arange(6) / 6 + 0.01, 6)
    assert cosets[1].tolist() == [1, 7, 13, 19, 25, 31]
    assert sorted(cosets.flatten().tolist()) == list(range(36))


@pytest.mark.parametrize(("rotations", "period"), [(36, 90), (18, 180), (9, 360)])
def test_exact_period(rotations, period):
    assert Group(8, rotations).exact_period == period


def test_the_inscribed_disc_of_four_pixels_lacks_the_corners():
    assert disc_mask(4).int().tolist() == [[0, 1, 1, 0], [1, 1, 1, 1], [1, 1, 1, 1], [0, 1, 1, 0]]
