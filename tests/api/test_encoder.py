import json
import pickle
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from rotinv import InvariantEncoder, MahalanobisDetector, profiles
from rotinv.errors import RotinvError
from rotinv.params import Params
from tests.api.pictures import draw, pictures, save_untrained

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

AUTOENCODERS = ["ae", "vae", "beta_vae", "crvae", "fmvae", "qae", "qvae", "iqvae", "iqvae_exact"]
IMAGES, LABELS = pictures(16)


def brief(model="iqvae", **arguments):
    return InvariantEncoder(model, **{"latent_dim": 2, "epochs": 1, "size": 16} | arguments)


@pytest.fixture(scope="module")
def trained():
    return brief("qae", group="rotoreflection", epochs=80, precision="float32").fit(IMAGES)


def turn_between(first, second):
    return np.abs((first - second + 180) % 360 - 180)


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, rotinv; print(sorted({'numpy', 'sklearn', 'torch'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_mixin_order",
        "check_valid_tag_types",
        "check_transformers_unfitted",
    ],
)
def test_scikit_learns_checks_that_fit_no_table(check):
    getattr(estimator_checks, check)("InvariantEncoder", InvariantEncoder())


@pytest.mark.parametrize("model", [*AUTOENCODERS, "pca", "polar_fourier"])
def test_every_model_fits_saves_and_pickles(model, tmp_path):
    encoder = brief(model)
    latents = encoder.fit_transform(IMAGES)
    assert latents.shape == (16, 2) and latents.dtype == np.float32 and latents.std(axis=0).all()
    encoder.save(tmp_path / "model.safetensors")
    for copy in (InvariantEncoder.load(tmp_path / "model.safetensors"), pickle.loads(pickle.dumps(encoder))):
        assert copy.get_params() == encoder.get_params()
        assert np.array_equal(copy.transform(IMAGES), latents)


def test_dinov2_from_a_folder(tmp_path):
    from tests.models.test_references import save_backbone

    save_backbone(tmp_path)
    encoder = brief("dinov2", source=tmp_path).fit(IMAGES)
    encoder.save(tmp_path / "fitted.safetensors")
    latents = encoder.transform(IMAGES)
    assert np.allclose(encoder.transform(np.rot90(IMAGES, axes=(1, 2))), latents, atol=1e-4)
    assert np.array_equal(InvariantEncoder.load(tmp_path / "fitted.safetensors").transform(IMAGES), latents)
    assert np.array_equal(pickle.loads(pickle.dumps(encoder)).transform(IMAGES), latents)


def test_the_defaults_are_the_profiles_and_arguments_lie_over_them():
    run = Params.from_mapping(profiles.build("images")).run("images", "iqvae")
    assert InvariantEncoder()._arguments().run().recipe == run.recipe and run.recipe.steps
    encoder = brief(group="rotation", beta=0.25, epochs=2).fit(IMAGES)
    changed = {
        "group": "rotation",
        "rotations": np.lcm(run.options.rotations, 4),
        "beta": 0.25,
        "latent_dim": 2,
    }
    assert asdict(encoder.stored_.model.options) == asdict(run.options) | changed
    assert encoder.record_.images_seen == 2 * len(IMAGES)


def test_max_pooling_trains_on_the_orbit_that_it_embeds_with():
    options = brief("iqvae_max").fit(IMAGES).stored_.model.options
    assert (options.pooling, options.coset_size) == ("max", None)


@pytest.mark.parametrize("profile", ["quick", "paper"])
@pytest.mark.parametrize("name", [*AUTOENCODERS, "pca"])
def test_a_pipeline_model_loads_under_its_name(profile, name, tmp_path):
    run = Params.from_mapping(profiles.build(profile)).run("mnist360", name)
    save_untrained(tmp_path / "seed3.safetensors", run.kind, run.options)
    found = InvariantEncoder.load(tmp_path).get_params()
    expected = {"model": name, "latent_dim": run.options.latent_dim, "size": 16, "random_state": 3}
    assert found.items() >= expected.items()


def test_pipelines_searches_and_data_frames():
    pipeline = make_pipeline(brief(), KNeighborsClassifier(1))
    grid = {
        "invariantencoder__model": ["polar_fourier", "qae"],
        "invariantencoder__latent_dim": np.arange(2, 3),
    }
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(IMAGES, LABELS)
    assert search.score(*pictures(10, seed=1)) == 1
    table = brief("pca").set_output(transform="pandas").fit_transform(list(IMAGES))
    assert list(table.columns) == ["z0", "z1"] and len(table) == 16
    detector = make_pipeline(brief("polar_fourier"), MahalanobisDetector()).fit(IMAGES[LABELS == 0])
    scores = detector.score_samples(IMAGES)
    assert scores[LABELS == 1].max() < scores[LABELS == 0].min()


def test_the_seed_alone_decides_and_global_state_is_left_alone():
    def state():
        return pickle.dumps(np.random.get_state()), torch.get_rng_state().tolist(), torch.get_num_threads()

    before = state()
    seeds = (0, 0, 1, None, None, np.random.RandomState(0))
    first, again, *others = (
        brief("vae", random_state=seed).fit_transform(IMAGES).tobytes() for seed in seeds
    )
    assert first == again and len({first, *others}) == 5
    assert state() == before


@pytest.mark.parametrize("precision", ["float32", "auto"])
@pytest.mark.parametrize("model", ["iqvae", "vae", "pca", "polar_fourier"])
def test_an_embedding_never_depends_on_the_other_images(model, precision):
    images = pictures(23, 21, 26)[0]
    encoder = brief(model, precision=precision, latent_dim=3).fit(images)
    latents = encoder.transform(images)
    images.flags.writeable = False
    assert np.array_equal(encoder.transform(images[::-1]), latents[::-1])
    assert np.array_equal(encoder.transform(np.asfortranarray(images[9:10])), latents[9:10])
    assert np.array_equal(encoder.transform([np.ones((9, 40)), images[5]])[1], latents[5])
    assert encoder.transform(images[:0]).shape == (0, 3)


def test_turns_and_flips_leave_the_embedding(trained):
    latents = trained.transform(IMAGES)
    for moved in (np.rot90(IMAGES, axes=(1, 2)), IMAGES[:, ::-1]):
        assert np.allclose(trained.transform(moved), latents, atol=1e-4)
    assert np.abs(latents[0] - latents[1]).max() > 0.1


@pytest.mark.parametrize(
    "images",
    [
        IMAGES,
        255 - IMAGES,
        IMAGES.astype(np.uint16) * 16,
        IMAGES[..., None] / 100 - 1,
        np.stack([IMAGES, IMAGES // 2, IMAGES // 3, IMAGES // 4, IMAGES // 5], axis=-1),
        pictures(16, 24, 32)[0],
    ],
    ids=["uint8", "light ground", "12 bits", "float", "five channels", "wide"],
)
def test_inverse_transform_returns_to_the_shape_and_units(images):
    encoder = brief("pca", latent_dim=16).fit(images)
    restored = encoder.inverse_transform(encoder.transform(images))
    assert restored.shape == images.shape
    assert np.abs(restored - images).mean() < 0.03 * np.ptp(images)


def test_the_decoder_draws_the_aligned_image(trained):
    drawn = trained.inverse_transform(trained.transform(IMAGES))
    aligned = trained.align(IMAGES).images
    assert np.abs(drawn - aligned).mean() < 0.4 * np.abs(drawn - IMAGES).mean()


def test_a_turn_of_the_input_is_taken_off_the_angle(trained):
    turns = np.array([0, 23, 90, 147, 301])
    images = (draw([0] * 5, turns, 48) * 255).astype(np.uint8)
    poses = [trained.align(images), trained.align(images[..., ::-1])]
    assert len({*poses[0].flipped}) == 1 and np.array_equal(poses[0].flipped, ~poses[1].flipped)
    for pose in poses:
        # A flip comes before the turn, so it reverses the input's.
        signed = -turns if poses[0].flipped[0] else turns
        assert turn_between(pose.degrees, poses[0].degrees[0] - signed).max() < 3
        assert np.abs(pose.images.astype(float) - poses[0].images[0]).mean() < 2


def test_a_faint_pattern_on_a_grey_ground_is_aligned_and_not_the_discs_rim():
    def faint(grounds, turns):
        return np.reshape(grounds, (-1, 1, 1)) + 0.1 * draw([0] * len(turns), turns, 32)

    images = faint(np.linspace(0.1, 0.8, 32), np.random.default_rng(0).uniform(0, 360, 32))
    turns = np.array([0, 23, 47, 111, 147, 250, 301])
    degrees = brief("qae", epochs=120, precision="float32").fit(images).align(faint(0.6, turns)).degrees
    assert turn_between(degrees, degrees[0] - turns).max() < 3


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).with_name("released").iterdir()), ids=lambda f: f.name
)
def test_an_encoder_that_an_earlier_release_saved_gives_what_it_gave(folder):
    encoder = InvariantEncoder.load(folder / "iqvae.safetensors").set_params(precision="float32")
    expected = json.loads((folder / "iqvae.json").read_text())
    latents = encoder.transform(np.arange(128.0).reshape(2, 8, 8) * 7 % 11 / 10)
    np.testing.assert_allclose(latents, expected["latents"], atol=1e-4)
    np.testing.assert_allclose(encoder.inverse_transform(latents)[0, 4], expected["decoded_row"], atol=1e-4)


def test_align_keeps_each_images_shape_type_and_background(trained):
    grey = draw([0], [40], 81)[0]
    images = [grey * 255, grey[3:-3], (grey * 200 + 20).astype(np.uint8), np.dstack([grey] * 3), grey > 0.3]
    aligned, degrees, flipped = trained.align(images)
    assert [(image.shape, image.dtype) for image in aligned] == [
        (image.shape, image.dtype) for image in images
    ]
    assert aligned[2][0, 0] == 20
    expected = draw([0], [40 - degrees[0] if flipped[0] else 40 + degrees[0]], 81)[0]
    assert np.abs(aligned[0] / 255 - (expected[:, ::-1] if flipped[0] else expected)).max() < 0.05


def test_a_collapsed_posterior_is_reported():
    with pytest.warns(ConvergenceWarning, match="collapsed"):
        brief("vae", beta=1e4).fit(IMAGES)


@pytest.mark.parametrize(
    ("arguments", "images", "message"),
    [
        ({"model": "swn_gcn"}, IMAGES, "model must be one of .*iqvae"),
        ({"model": "pca", "group": "dihedral"}, IMAGES, "group"),
        ({"latent_dim": 0}, IMAGES, "latent_dim"),
        ({"epochs": -1}, IMAGES, "epochs"),
        ({"beta": "high"}, IMAGES, "beta"),
        ({"size": 20}, IMAGES, "multiple of 8"),
        ({"device": "tpu"}, IMAGES, "device"),
        ({}, IMAGES[:1], "at least 2 images"),
        ({}, IMAGES[:0], "no images"),
        ({}, IMAGES.reshape(16, -1), "must have shape"),
        ({}, IMAGES[:, None], "channels first"),
        ({}, np.stack([IMAGES] * 2, axis=1), "channels first"),
        ({}, list(np.stack([IMAGES] * 5, axis=1)), "channels first"),
        ({}, [Image.new("P", (16, 16))] * 4, "palette"),
        ({}, np.zeros((16, 16, 3)), "one image"),
        ({}, IMAGES * np.nan, "NaN"),
        ({}, iter(IMAGES), "array or a list"),
    ],
)
def test_bad_input_is_named(arguments, images, message):
    with pytest.raises(RotinvError, match=message):
        brief(**arguments).fit(images)


def test_methods_that_a_model_lacks(trained):
    with pytest.raises(RotinvError, match="canonical pose"):
        brief("vae").fit(IMAGES).align(IMAGES)
    with pytest.raises(RotinvError, match="no decoder"):
        brief("polar_fourier").fit(IMAGES).inverse_transform(np.zeros((1, 2)))
    with pytest.raises(RotinvError, match="2 columns"):
        trained.inverse_transform(np.zeros((1, 3)))
    with pytest.raises(NotFittedError):
        clone(trained).align(IMAGES)
