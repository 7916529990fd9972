"""The model file: weights, and all that is needed to rebuild the model and to feed it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from rotinv.errors import RotinvError
from rotinv.models import model_class
from rotinv.models.base import Model, Shape
from rotinv.training.tensor_file import read_tensors, write_tensors

FORMAT_VERSION = 1


@dataclass
class StoredModel:
    model: Model
    kind: str
    preprocessing: dict[str, Any]
    classes: list[str] = field(default_factory=list)
    recipe: dict[str, Any] = field(default_factory=dict)


def build_model(kind: str, options: Any, shape: Shape, seed: int) -> Model:
    """A new model whose weights depend on `seed` alone. The caller's random state is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return model_class(kind)(options, shape)


def save_model(path: Path, stored: StoredModel) -> None:
    header = {
        "format_version": FORMAT_VERSION,
        "kind": stored.kind,
        "options": asdict(stored.model.options),
        "shape": asdict(stored.model.shape),
        "preprocessing": stored.preprocessing,
        "classes": stored.classes,
        "recipe": stored.recipe,
    }
    write_tensors(path, stored.model.state_dict(), header)


def load_model(path: Path) -> StoredModel:
    """The model is on the CPU, in eval mode."""
    tensors, header = read_tensors(path)
    if header.get("format_version") != FORMAT_VERSION:
        raise RotinvError(
            f"{path} has model format {header.get('format_version')}, and this release reads {FORMAT_VERSION}"
        )
    kind = header["kind"]
    values = {
        key: tuple(value) if isinstance(value, list) else value for key, value in header["options"].items()
    }
    try:
        model = build_model(kind, model_class(kind).Options(**values), Shape(**header["shape"]), seed=0)
        model.load_state_dict(tensors)
    except (TypeError, RuntimeError) as error:
        raise RotinvError(f"{path} does not match this release's {kind} model: {error}") from None
    return StoredModel(model.eval(), kind, header["preprocessing"], header["classes"], header["recipe"])
