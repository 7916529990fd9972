"""The eight autoencoders of the IQVAE paper: one class and four switches."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from rotinv.errors import RotinvError
from rotinv.groups import Group, GroupName, Pooling, disc_mask, pool
from rotinv.models.autoencoder_networks import HIDDEN, ActivationName, NetworkName, build_networks
from rotinv.models.base import Model, Shape, Terms
from rotinv.models.batch import Batch
from rotinv.models.isometry import approximate_jacobian, exact_jacobian, isometry_penalty, pullback_metric
from rotinv.models.reconstruction import LossName, Pose, closest_pose, reconstruction_loss, refine_pose
from rotinv.settings import Settings, bounded

# On a CPU a network takes this many images at a time, so that its activations stay in the cache.
IMAGES_IN_CACHE = 384
# Mix-ups reach this far beyond either code.
MIXUP_MARGIN = 0.2
# A latent whose posterior mean varies less than this over the data carries no information.
ACTIVE_VARIANCE = 0.01


@dataclass(frozen=True)
class AutoencoderOptions(Settings):
    """The defaults are the supplement's plain autoencoder for digits."""

    variational: bool = False
    quotient: bool = False
    consistency_weight: float = bounded(0.0, ge=0)
    isometry_weight: float = bounded(0.0, ge=0)
    beta: float = bounded(1.0, ge=0)

    network: NetworkName = "three_layers"
    activation: ActivationName = "tanh"
    latent_dim: int = bounded(5, ge=1, le=HIDDEN)
    loss: LossName = "bce"
    #: Scales the squared error so that drawing the mean image costs this much. `beta` and the other weights
    #: then mean the same whatever the images' size and contrast.
    mean_image_cost: float | None = bounded(None, gt=0)
    #: Start the output layer's bias at the data's mean.
    centre_output: bool = False

    group: GroupName = "rotation"
    rotations: int = bounded(36, ge=1, le=360)
    pooling: Pooling = "mean"
    #: In training, pool over a random coset of this many elements instead of the whole group.
    coset_size: int | None = bounded(None, ge=1)
    #: Steps of descent on a continuous angle, from the group's best element.
    refine_steps: int = bounded(0, ge=0, le=20)
    #: The pose is chosen on the pixels that lie this far inside the inscribed disc. None is every pixel.
    #: A rim that all images share is blurred differently by each element, and would choose the pose itself.
    pose_margin: float | None = bounded(None, ge=0)

    jacobian: Literal["approximate", "exact"] = "approximate"
    jacobian_step: float = bounded(0.1, gt=0)
    #: The share of training before the isometry term starts, and the share of a batch that it is taken on.
    isometry_start: float = bounded(0.0, ge=0, lt=1)
    isometry_share: float = bounded(1.0, gt=0, le=1)
    #: Whether the isometry term moves the decoder alone.
    detach_codes: bool = False

    def __post_init__(self) -> None:
        order = self.rotations * (2 if self.group == "rotoreflection" else 1)
        if self.quotient and self.coset_size and order % self.coset_size:
            raise RotinvError(
                f"coset_size must divide the group's {order} elements, not be {self.coset_size}"
            )
        if self.mean_image_cost and self.loss != "squared_error":
            raise RotinvError("mean_image_cost needs loss: squared_error; set it to null for bce")
        if self.consistency_weight and not self.variational:
            raise RotinvError("consistency_weight compares posteriors, so it needs variational: true")


def gaussian_kl(mean: Tensor, log_variance: Tensor, prior_mean: Tensor, prior_log_variance: Tensor) -> Tensor:
    """KL between diagonal Gaussians, summed over the latents: (N,)."""
    log_ratio = log_variance - prior_log_variance
    return 0.5 * (
        log_ratio.exp() + (mean - prior_mean).square() / prior_log_variance.exp() - 1 - log_ratio
    ).sum(1)


def _in_chunks(network: nn.Module, inputs: Tensor) -> Tensor:
    if not inputs.is_cpu:
        return network(inputs)
    return torch.cat([network(chunk) for chunk in inputs.split(IMAGES_IN_CACHE)])


class Autoencoder(Model):
    Options = AutoencoderOptions
    options: AutoencoderOptions
    error_scale: Tensor
    pose_window: Tensor | None

    def __init__(self, options: AutoencoderOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        self.group = Group(shape.size, options.rotations, options.group)
        self.encoder, self.decoder = build_networks(
            options.network, options.activation, shape, options.latent_dim
        )
        # The posterior's mean, then its log variance.
        self.head = nn.Linear(HIDDEN, options.latent_dim * (2 if options.variational else 1))
        self.register_buffer("error_scale", torch.ones(()))
        self.register_buffer("pose_window", self.enlarged_pose_window(1), persistent=False)
        self.isometry_on = options.isometry_weight > 0

    def forward(self, batch: Batch) -> Terms:
        options = self.options
        terms, codes, posterior = self._autoencode(batch.images, batch)
        if options.consistency_weight:
            turned = self.group.act(batch.images, self.group.coset(batch.uniform(), 1))[:, 0]
            turned_terms, _, turned_posterior = self._autoencode(turned, batch)
            terms = {name: value + turned_terms[name] for name, value in terms.items()}
            terms["consistency"] = gaussian_kl(*turned_posterior, *posterior).mean()
        if self.isometry_on:
            terms["isometry"] = self._isometry(codes, batch)
        weights = {
            "reconstruction": 1.0,
            "kl": options.beta,
            "consistency": options.consistency_weight,
            "isometry": options.isometry_weight,
        }
        return {"loss": torch.stack([weights[name] * value for name, value in terms.items()]).sum(), **terms}

    def embed(self, images: Tensor) -> Tensor:
        return self._encode(self._orbit(images))[0]

    def decode(self, codes: Tensor) -> Tensor:
        return self._logits(codes).sigmoid()

    def metric(self, codes: Tensor, exact: bool) -> Tensor:
        """The decoder's pullback metric at each code: (N, latents, latents)."""
        if exact:
            return pullback_metric(exact_jacobian(self.decode, codes))
        return pullback_metric(approximate_jacobian(self.decode, codes, self.options.jacobian_step))

    def enlarged_pose_window(self, factor: int) -> Tensor | None:
        """The pixels that choose the pose, in an image whose side is `factor` times the model's."""
        size, margin = self.shape.size, self.options.pose_margin
        if margin is None:
            return None
        if margin > size / 4:
            raise RotinvError(f"pose_margin may be at most a quarter of the size {size}, not {margin:g}")
        return disc_mask(factor * size, factor * (size / 2 - margin)).float()

    def _orbit(self, images: Tensor) -> Tensor:
        return self.group.orbit(images) if self.options.quotient else images[:, None]

    def _encode(self, views: Tensor) -> tuple[Tensor, ...]:
        """From (N, views, C, S, S), the pooled mean, and log variance if there is one."""
        flat = views.flatten(0, 1).to(memory_format=torch.channels_last)
        hidden = _in_chunks(self.encoder, flat)
        with torch.autocast(hidden.device.type, enabled=False):
            outputs = self.head(hidden.to(views.dtype)).unflatten(0, views.shape[:2])
        return pool(outputs, self.options.pooling).split(self.options.latent_dim, dim=1)

    def _logits(self, codes: Tensor) -> Tensor:
        # Half precision would round away a small step in the codes.
        with torch.autocast(codes.device.type, enabled=False):
            hidden = self.decoder[:2](codes)
        return _in_chunks(self.decoder[2:], hidden).to(codes.dtype)

    def _pose(self, logits: Tensor, images: Tensor, orbit: Tensor) -> Pose:
        loss, steps = self.options.loss, self.options.refine_steps
        pose = closest_pose(logits, orbit, self.group, loss, self.pose_window)
        if not steps:
            return pose
        return refine_pose(logits, images, pose, 360 / self.options.rotations, steps, loss, self.pose_window)

    def _autoencode(self, images: Tensor, batch: Batch) -> tuple[Terms, Tensor, tuple[Tensor, ...]]:
        options = self.options
        orbit = views = self._orbit(images)
        if options.quotient and options.coset_size and self.training:
            views = self.group.act(images, self.group.coset(batch.uniform(), options.coset_size))
        posterior = self._encode(views)
        codes, terms = posterior[0], {}
        if options.variational:
            mean, log_variance = posterior
            codes = mean + (log_variance / 2).exp() * batch.normal(options.latent_dim)
            zero = mean.new_zeros(())
            terms["kl"] = gaussian_kl(mean, log_variance, zero, zero).mean()
        logits = self._logits(codes)
        targets = self._pose(logits, images, orbit).images if options.quotient else images
        reconstruction = self.error_scale * reconstruction_loss(logits, targets, options.loss).mean()
        return {"reconstruction": reconstruction, **terms}, codes, posterior

    def _isometry(self, codes: Tensor, batch: Batch) -> Tensor:
        codes = batch.gather(codes.detach() if self.options.detach_codes else codes)
        alpha = batch.gather(batch.uniform(1)) * (1 + 2 * MIXUP_MARGIN) - MIXUP_MARGIN
        # A batch is in random order, so each code's neighbour is a random partner.
        mixups = torch.lerp(codes.roll(1, 0), codes, alpha)
        mixups = mixups[: max(1, round(len(codes) * self.options.isometry_share))]
        exact = self.options.jacobian == "exact"
        if len(mixups) % batch.processes:
            return isometry_penalty(self.metric(mixups, exact))
        return isometry_penalty(batch.gather(self.metric(batch.share(mixups), exact)))

    @torch.no_grad()
    def calibrate(self, images: Tensor) -> None:
        parts = images.split(1024)
        mean = torch.stack([part.float().sum(dim=0) for part in parts]).sum(dim=0) / len(images)
        if self.options.centre_output:
            self.decoder[-1].get_parameter("bias").copy_(mean.mean(dim=(1, 2)).logit(eps=0.01))
        if self.options.mean_image_cost:
            error = torch.stack([(part - mean).square().sum() for part in parts]).sum() / len(images)
            self.error_scale.copy_(self.options.mean_image_cost / error.clamp(min=1e-3))

    def advance(self, progress: float) -> bool:
        was_on = self.isometry_on
        self.isometry_on = self.options.isometry_weight > 0 and progress >= self.options.isometry_start
        return self.isometry_on != was_on

    def diagnose(self, images: Tensor) -> dict[str, float]:
        codes = self.embed(images)
        found = {}
        if self.options.variational and len(codes) > 1:
            found["active_latents"] = float((codes.var(dim=0) > ACTIVE_VARIANCE).sum())
        if self.options.isometry_weight:
            # The approximation is taken as training takes it, rounding included.
            approximate = self.metric(codes, exact=False).flatten(1)
            with torch.autocast(codes.device.type, enabled=False):
                exact = self.metric(codes, exact=True).flatten(1)
            residual, spread = (exact - approximate).square().sum(0), (exact - exact.mean(0)).square().sum(0)
            if spread.all():
                found["jacobian_r2"] = float((1 - residual / spread).mean())
        return found

    def warnings(self, diagnosis: dict[str, float]) -> list[str]:
        latents = self.options.latent_dim
        idle = latents - int(diagnosis.get("active_latents", latents))
        if not idle:
            return []
        return [f"the posterior collapsed in {idle} of {latents} latents; lower beta or train for longer"]

    def hidden_weights(self) -> list[nn.Parameter]:
        return [
            layer.weight for layer in [*self.encoder[1:], *self.decoder[1:-1]] if hasattr(layer, "weight")
        ]

    @property
    def turns_images(self) -> bool:
        return self.options.quotient or self.options.consistency_weight > 0

    @property
    def exact_period(self) -> int:
        return self.group.exact_period if self.options.quotient else 360

    @property
    def views(self) -> int:
        return self.group.order if self.options.quotient else 1
