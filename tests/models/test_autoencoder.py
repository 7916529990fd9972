import pytest
import torch
from torch.distributions import Normal, kl_divergence
from torch.nn import functional as F

from benchmarks.plain import PlainAutoencoder, turn
from rotinv.errors import RotinvError
from rotinv.groups import Group, disc_mask, rotate
from rotinv.models.autoencoder import AutoencoderOptions, gaussian_kl
from rotinv.models.base import Shape
from rotinv.models.batch import Batch
from rotinv.models.isometry import approximate_jacobian, exact_jacobian, isometry_penalty
from rotinv.models.reconstruction import closest_pose, reconstruction_loss, refine_pose
from rotinv.training.weights import build_model
from tests.digits import IQVAE, digits, fit

WAFERS = {"network": "four_layers", "group": "rotoreflection", "rotations": 18}
CELLS = {
    "activation": "relu",
    "loss": "squared_error",
    "latent_dim": 10,
    "group": "rotoreflection",
    "rotations": 18,
}
QVAE = {"variational": True, "quotient": True}


def build(channels=1, size=32, **options):
    model = build_model("autoencoder", AutoencoderOptions(**options), Shape(channels, size), seed=0)
    # A new decoder draws nearly the same grey for every code, which would hide mistakes.
    with torch.no_grad():
        for weight in model.parameters():
            weight *= 2.5
    return model


def pictures(count=6, channels=1, size=32):
    images = torch.from_numpy(digits(count * channels).images).float()
    return F.interpolate(images, size, mode="bilinear").reshape(count, channels, size, size)


def batch(images):
    return Batch(images, torch.zeros(len(images)), torch.Generator().manual_seed(1))


@pytest.mark.parametrize(
    ("half", "loss_tolerance", "gradient_tolerance"), [(False, 1e-4, 2e-3), (True, 0.05, 0.1)]
)
@pytest.mark.parametrize(
    ("channels", "size", "options"),
    [
        (1, 32, {}),
        (1, 32, {"variational": True, "beta": 4.0}),
        (1, 32, {"quotient": True, "pooling": "max"}),
        (1, 32, QVAE),
        (1, 32, {**QVAE, "isometry_weight": 0.5}),
        (1, 52, {**QVAE, **WAFERS, "isometry_weight": 0.5}),
        (3, 32, {**QVAE, **CELLS, "isometry_weight": 0.5}),
    ],
)
def test_losses_and_gradients_match_the_plain_formulas(
    channels, size, options, half, loss_tolerance, gradient_tolerance
):
    model, images = build(channels, size, **options), pictures(6, channels, size)
    plain, draws = PlainAutoencoder.copy_of(model), batch(images)
    expected = plain(images, draws.normal(model.options.latent_dim), draws.uniform(1))
    with torch.autocast("cpu", torch.bfloat16, enabled=half):
        found = model(batch(images))
    torch.testing.assert_close(found, expected, rtol=loss_tolerance, atol=0)
    ours = plain.in_plain_order(torch.autograd.grad(found["loss"], list(model.parameters())))
    theirs = torch.autograd.grad(expected["loss"], list(plain.parameters()))
    ours, theirs = (torch.cat([part.flatten() for part in parts]) for parts in (ours, theirs))
    assert (ours - theirs).norm() <= gradient_tolerance * theirs.norm()


@pytest.mark.parametrize("loss", ["bce", "squared_error"])
@pytest.mark.parametrize("name", ["rotation", "rotoreflection"])
def test_the_quotient_loss_is_the_minimum_of_a_literal_loop(name, loss):
    images, group = pictures(), Group(32, 18, name)
    logits = 4 * pictures(12)[6:] - 2
    pixel_loss = F.binary_cross_entropy if loss == "bce" else F.mse_loss
    expected = [
        min(
            pixel_loss(logit.sigmoid(), turn(mirrored[None], degrees)[0], reduction="sum")
            for mirrored in ([image, image.flip(-1)] if name == "rotoreflection" else [image])
            for degrees in range(0, 360, 20)
        )
        for image, logit in zip(images, logits, strict=True)
    ]
    pose = closest_pose(logits, group.orbit(images), group, loss)
    torch.testing.assert_close(reconstruction_loss(logits, pose.images, loss), torch.stack(expected))


@pytest.mark.parametrize("loss", ["bce", "squared_error"])
@pytest.mark.parametrize("refine_steps", [0, 3])
def test_a_pose_margin_turns_by_the_contents_and_not_by_the_rim(loss, refine_steps):
    def on_a_disc(images):
        return (0.6 + 0.1 * images) * disc_mask(32)

    def degrees(margin):
        model = build(**QVAE, rotations=18, loss=loss, refine_steps=refine_steps, pose_margin=margin)
        return model._pose(logits, images, model.group.orbit(images)).degrees

    images, logits = on_a_disc(pictures()), on_a_disc(rotate(pictures(), 40.0)).logit(eps=0.01)
    assert (degrees(None) % 180).tolist() == [0] * 6
    assert degrees(1.5).tolist() == pytest.approx([40] * 6, abs=2)


@pytest.mark.parametrize("loss", ["bce", "squared_error"])
def test_the_pose_in_a_window_has_the_least_loss_of_those_pixels(loss):
    group, window = Group(32, 18, "rotoreflection"), disc_mask(32, 6)
    orbit, logits = group.orbit(pictures(6, 3)), 4 * pictures(12, 3)[6:] - 2
    pixel_loss = F.binary_cross_entropy if loss == "bce" else F.mse_loss
    expected = [
        min(
            pixel_loss(logit.sigmoid()[:, window], view[:, window].clamp(0, 1), reduction="sum")
            for view in views
        )
        for views, logit in zip(orbit, logits, strict=True)
    ]
    pose = closest_pose(logits, orbit, group, loss, window)
    torch.testing.assert_close(reconstruction_loss(logits, pose.images, loss, window), torch.stack(expected))


def test_a_pose_margin_that_leaves_too_little_is_refused():
    with pytest.raises(RotinvError, match="pose_margin may be at most a quarter of the size 32"):
        build(**QVAE, pose_margin=9.0)


@pytest.mark.parametrize("loss", ["bce", "squared_error"])
def test_refinement_finds_an_angle_between_the_groups(loss):
    images, group = pictures(), Group(32, 18, "rotoreflection")
    logits = rotate(images.flip(-1), 47.0).logit(eps=0.02)
    coarse = closest_pose(logits, group.orbit(images), group, loss)
    fine = refine_pose(logits, images, coarse, 20.0, 6, loss)
    assert coarse.degrees.tolist() == [40] * 6 and fine.flipped.all()
    assert (fine.degrees - 47).abs().max() < 1.5
    assert (
        reconstruction_loss(logits, fine.images, loss) < reconstruction_loss(logits, coarse.images, loss)
    ).all()


def test_refinement_in_training_never_raises_the_loss():
    plain, refined = (build(**QVAE, rotations=8, refine_steps=steps)(batch(pictures())) for steps in (0, 3))
    assert refined["reconstruction"] < plain["reconstruction"]
    refined["loss"].backward()


def test_both_jacobians_match_reverse_mode_autograd():
    model, codes = (
        build().double(),
        torch.randn(2, 5, dtype=torch.float64, generator=torch.Generator().manual_seed(0)),
    )
    plain = PlainAutoencoder.copy_of(model).double()
    expected = torch.stack(
        [torch.func.jacrev(lambda z: plain.decoder(z[None]).flatten())(z).T for z in codes]
    )
    torch.testing.assert_close(exact_jacobian(model.decode, codes), expected)
    torch.testing.assert_close(
        approximate_jacobian(model.decode, codes, 1e-6), expected, atol=1e-6, rtol=1e-4
    )


def test_the_exact_penalty_trains_the_decoder_as_the_approximate_one_does():
    gradients = []
    for exact in (True, False):
        model = build(jacobian_step=1e-6).double()
        penalty = isometry_penalty(model.metric(torch.eye(5, dtype=torch.float64), exact))
        gradients.append(torch.autograd.grad(penalty, list(model.decoder.parameters())))
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-3)


def test_isometry_penalty_by_hand():
    assert isometry_penalty(7 * torch.eye(3).expand(4, 3, 3)) == 0
    # c = 2, so G/c - I is diag(-1/2, 1/2).
    assert isometry_penalty(torch.tensor([[[1.0, 0], [0, 3]]])) == pytest.approx(0.5)
    # Each G is a multiple of the identity, but not the same one.
    assert isometry_penalty(torch.stack([torch.eye(2), 3 * torch.eye(2)])) == pytest.approx(0.5)


def test_kl_matches_torch_distributions():
    a, log_a, b, log_b = torch.randn(4, 3, 5, generator=torch.Generator().manual_seed(0))
    expected = kl_divergence(Normal(a, (log_a / 2).exp()), Normal(b, (log_b / 2).exp())).sum(1)
    torch.testing.assert_close(gaussian_kl(a, log_a, b, log_b), expected)


def test_crvae_is_two_elbos_and_the_kl_between_their_posteriors():
    model, images = build(variational=True, consistency_weight=3.0), pictures()
    plain, draws = PlainAutoencoder.copy_of(model), batch(images)
    noise, degrees, turned_noise = draws.normal(5), 10 * (36 * draws.uniform()).floor(), draws.normal(5)
    turned = torch.cat(
        [turn(image[None], float(angle)) for image, angle in zip(images, degrees, strict=True)]
    )
    q, turned_q = (
        Normal(mean, (log_variance / 2).exp())
        for mean, log_variance in (plain.head(plain.encoder(x)).chunk(2, dim=1) for x in (images, turned))
    )
    expected = plain(images, noise, None)["loss"] + plain(turned, turned_noise, None)["loss"]
    expected = expected + 3 * kl_divergence(turned_q, q).sum(1).mean()
    torch.testing.assert_close(model(batch(images))["loss"], expected)


@pytest.mark.parametrize("pooling", ["mean", "max"])
@pytest.mark.parametrize(
    ("size", "options", "moves"),
    [
        (32, {}, [(1, False), (2, False), (3, False)]),
        (52, WAFERS, [(2, False), (0, True), (2, True)]),
        (32, {"group": "rotoreflection", "rotations": 12}, [(1, False), (0, True), (3, True)]),
    ],
)
def test_latents_are_unchanged_by_the_groups_quarter_turns_and_flips(size, options, moves, pooling):
    model = build(1, size, **QVAE, **options, pooling=pooling).eval()
    images = torch.rand(3, 1, size, size, generator=torch.Generator().manual_seed(0))
    for quarters, flipped in moves:
        moved = (images.flip(-1) if flipped else images).rot90(quarters, (2, 3))
        torch.testing.assert_close(model.embed(moved), model.embed(images), atol=1e-5, rtol=1e-5)


@torch.no_grad()
def movement(model, images, degrees):
    """How far a turn moves the codes, as a share of their spread."""
    codes = model.embed(images)
    return (model.embed(rotate(images, degrees)) - codes).norm() / (codes - codes.mean(0)).norm()


def test_other_angles_move_trained_latents_by_under_a_tenth_of_their_spread():
    recipe = {"steps": 40, "learning_rate": 2e-3, "data": digits(640)}
    options = {**IQVAE, "rotations": 36, "coset_size": 6, "centre_output": True}
    quotient, plain = (fit("autoencoder", {**options, "quotient": on}, **recipe)[0] for on in (True, False))
    for degrees in (7.0, 45.0, 133.0):
        assert movement(quotient, pictures(32), degrees) < 0.1
    assert movement(plain, pictures(32), 45.0) > 0.3


def test_a_coset_is_used_in_training_only():
    whole, coset = build(**QVAE), build(**QVAE, coset_size=2)
    assert whole(batch(pictures()))["kl"] != coset(batch(pictures()))["kl"]
    assert whole.eval()(batch(pictures()))["loss"] == coset.eval()(batch(pictures()))["loss"]


def test_the_isometry_term_starts_when_told():
    model = build(**IQVAE, isometry_start=0.5)
    assert [model.advance(progress) for progress in (0, 0.4)] == [True, False]
    assert "isometry" not in model(batch(pictures()))
    assert model.advance(0.5)
    assert "isometry" in model(batch(pictures()))


@pytest.mark.parametrize(
    ("network", "size"), [("three_layers", 8), ("three_layers", 40), ("four_layers", 27), ("four_layers", 52)]
)
def test_the_decoder_draws_the_inputs_size(network, size):
    assert build(2, size, network=network).decode(torch.zeros(3, 5)).shape == (3, 2, size, size)


def test_bad_options_are_named():
    with pytest.raises(RotinvError, match="multiple of 8"):
        build(size=28)
    with pytest.raises(RotinvError, match="coset_size must divide"):
        build(quotient=True, coset_size=5)


def test_the_mean_image_costs_the_same_at_any_contrast():
    for images in (pictures(), 0.4 + pictures() / 20):
        model = build(loss="squared_error", mean_image_cost=200.0)
        model.calibrate(images.half())
        model._logits = lambda codes, images=images: images.mean(dim=0).logit().expand_as(images)
        assert model(batch(images))["reconstruction"] == pytest.approx(200, rel=0.01)
