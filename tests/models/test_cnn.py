import pytest
import torch

from rotinv.errors import RotinvError
from rotinv.groups import rotate
from rotinv.models.batch import Batch
from tests.models.classifier_helpers import build, feature_change, random_batch, train_briefly


def orbit_and_plain(**options):
    """An orbit CNN, and a plain one with its weights."""
    orbit, plain = train_briefly(build("cnn", width=0.125, orbit=True, **options)), build("cnn", width=0.125)
    plain.load_state_dict(orbit.state_dict())
    return orbit, plain.eval()


@pytest.mark.parametrize(("pooling", "reduce"), [("mean", torch.mean), ("max", torch.amax)])
def test_orbit_features_pool_the_plain_network_over_every_rotation(pooling, reduce):
    (orbit, plain), images = orbit_and_plain(pooling=pooling), random_batch().images
    views = torch.stack([plain.embed(rotate(images, 22.5 * step)) for step in range(16)])
    torch.testing.assert_close(orbit.embed(images), reduce(views, dim=0), atol=1e-4, rtol=1e-4)


def test_training_pools_over_one_coset_for_each_image():
    (orbit, plain), batch = orbit_and_plain(rotations=8, coset_size=2), random_batch(count=32)
    views = torch.stack([plain.embed(rotate(batch.images, 45.0 * step)) for step in range(8)])
    distances, cosets = ((views[:4] + views[4:]) / 2 - orbit.embed_batch(batch)).norm(dim=2).min(dim=0)
    assert distances.max() < 1e-4
    assert set(cosets.tolist()) == {0, 1, 2, 3}


def test_augmentation_turns_each_training_image_and_no_test_image():
    model, plain = build("cnn", width=0.125, augment=True).eval(), build("cnn", width=0.125).eval()
    images, labels = random_batch().images, random_batch().labels
    degrees = 360 * torch.rand(8, generator=torch.Generator().manual_seed(5))
    batch = Batch(images, labels, torch.Generator().manual_seed(5))
    assert torch.equal(model.embed_batch(batch), plain.embed(rotate(images, degrees)))
    assert torch.equal(model.embed(images), plain.embed(images))


@pytest.mark.parametrize(
    ("options", "turns_images", "views", "period"),
    [
        ({}, False, 1, 360),
        ({"augment": True}, True, 1, 360),
        ({"orbit": True}, True, 16, 90),
        ({"orbit": True, "rotations": 6, "coset_size": 2}, True, 6, 180),
    ],
)
def test_each_variant_describes_itself(options, turns_images, views, period):
    model = build("cnn", width=0.125, **options).eval()
    assert (model.turns_images, model.views, model.exact_period) == (turns_images, views, period)
    assert feature_change(model, lambda images: images.rot90(period // 90, (2, 3))) < 1e-3


def test_a_coset_must_divide_the_group():
    with pytest.raises(RotinvError, match="coset_size 3 must divide rotations 16"):
        build("cnn", orbit=True, coset_size=3)


@pytest.mark.parametrize("options", [{"channels": (8, 8)}, {"strides": (1, 1, 3, 1, 1)}])
def test_each_layer_needs_a_stride(options):
    with pytest.raises(RotinvError, match="a stride of 1 or 2 for each"):
        build("cnn", **options)
