"""A pretrained DINOv2 (Oquab et al., 2023), averaged over quarter turns."""

import hashlib
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rotinv.errors import RotinvError
from rotinv.models.base import Shape
from rotinv.models.reference import Reference, ReferenceOptions
from rotinv.settings import bounded

# The statistics that DINOv2's inputs were standardised with in its training.
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


@dataclass(frozen=True)
class Dinov2Options(ReferenceOptions):
    #: A name on the Hugging Face hub, or a folder with config.json and model.safetensors.
    source: str = bounded("facebook/dinov2-small", min_length=1)
    #: Images are scaled to this many of the backbone's patches a side, of 14 px each.
    patches: int = bounded(7, ge=1, le=37)


class Dinov2(Reference):
    """The weight file holds the PCA and a hash of the backbone, which is loaded anew from `source`."""

    Options = Dinov2Options
    options: Dinov2Options

    backbone: Any
    pixel_mean: Tensor
    pixel_std: Tensor

    def __init__(self, options: Dinov2Options, shape: Shape) -> None:
        if shape.channels not in (1, 3):
            raise RotinvError(f"dinov2 takes grey or RGB images, not {shape.channels} channels")
        backbone = _load_backbone(options.source)
        super().__init__(options, shape, backbone.config.hidden_size)
        # Not a submodule, which keeps it out of the weight file.
        object.__setattr__(self, "backbone", backbone)
        self.backbone_hash = _hash_weights(backbone)
        self.register_buffer("pixel_mean", torch.tensor(IMAGENET_MEAN)[:, None, None], persistent=False)
        self.register_buffer("pixel_std", torch.tensor(IMAGENET_STD)[:, None, None], persistent=False)

    def features(self, images: Tensor) -> Tensor:
        side = self.options.patches * self.backbone.config.patch_size
        scaled = F.interpolate(images, (side, side), mode="bicubic", antialias=True)
        pixels = (scaled - self.pixel_mean) / self.pixel_std
        tokens = [self.backbone(pixels.rot90(turns, (2, 3))).pooler_output for turns in range(self.views)]
        return torch.stack(tokens).mean(dim=0)

    def _apply(self, fn: Any, recurse: bool = True) -> Self:
        """Moves the backbone too, in `to` and `cpu`."""
        self.backbone._apply(fn)
        return super()._apply(fn, recurse)

    def get_extra_state(self) -> Tensor:
        return torch.tensor(list(self.backbone_hash), dtype=torch.uint8)

    def set_extra_state(self, state: Tensor) -> None:
        if bytes(state.tolist()) != self.backbone_hash:
            raise RotinvError(
                f"{self.options.source} no longer holds the weights that this model was fitted on"
            )

    @property
    def turns_images(self) -> bool:
        return True

    @property
    def exact_period(self) -> int:
        return 90

    @property
    def views(self) -> int:
        return 4


def _load_backbone(source: str) -> Any:
    try:
        from transformers import Dinov2Model
    except ImportError:
        raise RotinvError("dinov2 needs an optional extra: pip install 'rotinv[dinov2]'") from None
    from safetensors import SafetensorError

    try:
        # A class of the library, named here, so no code from `source` ever runs.
        loaded: Any = Dinov2Model.from_pretrained(
            source, use_safetensors=True, dtype=torch.float32, output_loading_info=True
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise RotinvError(
            f"cannot load DINOv2 from {source!r}. `source` must be a name on the Hugging Face hub, "
            f"or a folder with config.json and model.safetensors.\n{error}"
        ) from None
    backbone, report = loaded
    if report["missing_keys"]:
        raise RotinvError(f"{source!r} is not a DINOv2 model: it lacks {len(report['missing_keys'])} weights")
    return backbone.eval().requires_grad_(False)


def _hash_weights(backbone: nn.Module) -> bytes:
    """Of the values alone, as a release of transformers may rename or reorder the weights."""
    digests = [hashlib.sha256(weight.numpy().tobytes()).digest() for weight in backbone.parameters()]
    return hashlib.sha256(b"".join(sorted(digests))).digest()
