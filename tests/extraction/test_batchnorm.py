import copy

import numpy as np
import pytest
import torch

from rotinv.extraction import angles, batchnorm
from rotinv.extraction.options import ExtractionOptions
from tests.extraction.studies import DEVICE, SIZE, tiny_model

IMAGES = torch.rand(11, 1, SIZE, SIZE, generator=torch.Generator().manual_seed(0)).half()


def in_training_mode(model, images):
    """The oracle: PyTorch's own batch statistics."""
    clone = copy.deepcopy(model).train()
    with torch.no_grad():
        features = clone.embed(images.float())
        return features.numpy(), clone.classify(features).argmax(dim=1).numpy()


def test_by_default_an_output_does_not_depend_on_its_batch():
    model = tiny_model("swn_gcn")
    together, alone = angles.run(model, IMAGES, DEVICE), angles.run(model, IMAGES[4:5], DEVICE)
    np.testing.assert_array_equal(together.features[4:5], alone.features)
    assert together.predictions[4] == alone.predictions[0]


def test_batches_follow_the_order_and_the_last_one_is_filled():
    model, order = tiny_model("swn_gcn"), angles.shuffled_order(11, seed=0)
    found = angles.run_batches(model, IMAGES, order, 5, DEVICE).features
    np.testing.assert_allclose(found[order[:5]], in_training_mode(model, IMAGES[order[:5]])[0], atol=1e-5)
    np.testing.assert_allclose(found[order[10]], in_training_mode(model, IMAGES[order[6:]])[0][-1], atol=1e-5)


def test_a_batch_of_one_uses_that_image_alone():
    model = tiny_model("swn_gcn")
    found = angles.run_batches(model, IMAGES, np.arange(11), 1, DEVICE).features
    np.testing.assert_allclose(found[3:4], in_training_mode(model, IMAGES[3:4])[0], atol=1e-5)


def test_a_batch_of_one_passes_batchnorm1d():
    # Alone in its batch, every image becomes the layer's bias.
    predictions = angles.run_batches(
        tiny_model("e2cnn_aligned"), IMAGES, np.arange(11), 1, DEVICE
    ).predictions
    assert len(predictions) == 11 and len(set(predictions)) == 1


@pytest.mark.parametrize("name", ["swn_gcn", "orbit_cnn", "e2cnn_aligned"])
@pytest.mark.parametrize("limit", [0, 2**27], ids=["layer by layer", "one batch"])
def test_whole_set_statistics_are_those_of_one_batch(name, limit, monkeypatch):
    monkeypatch.setattr(batchnorm, "SINGLE_BATCH_VALUES", limit)
    monkeypatch.setattr(batchnorm, "CHUNK_IMAGES", 4)
    model = tiny_model(name)
    found, (features, predictions) = (
        angles.run_whole_set(model, IMAGES, DEVICE),
        in_training_mode(model, IMAGES),
    )
    np.testing.assert_allclose(found.features, features, atol=1e-4)
    np.testing.assert_array_equal(found.predictions, predictions)


def test_the_model_is_left_untouched():
    model = tiny_model("swn_gcn")
    before = copy.deepcopy(model.state_dict())
    angles.run_batches(model, IMAGES, np.arange(11), 4, DEVICE)
    batchnorm.with_set_statistics(model, IMAGES, DEVICE)
    assert all(torch.equal(value, before[key]) for key, value in model.state_dict().items())
    assert not any(module.training for module in model.modules())


def test_sorted_batches_hold_one_class_each():
    model, images, labels = tiny_model("cnn"), IMAGES[:10], np.array([0, 1] * 5)
    options = ExtractionOptions(batch_sizes=(5, 64))
    found = angles.predictions_by_batch(model, images.numpy(), labels, options, DEVICE)
    assert set(found) == {"shuffled/5", "sorted/5", "shuffled/10", "sorted/10"}
    for label in (0, 1):
        np.testing.assert_array_equal(
            found["sorted/5"][label::2], in_training_mode(model, images[label::2])[1]
        )
