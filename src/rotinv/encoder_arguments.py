"""From InvariantEncoder's arguments to a run of the `images` profile, and from a stored model back."""

import re
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rotinv import profiles
from rotinv.data.options import MAX_SIZE, DataOptions
from rotinv.errors import RotinvError
from rotinv.groups import GroupName
from rotinv.models import model_class
from rotinv.params import Params, Run
from rotinv.settings import Settings, bounded, validate
from rotinv.training.weights import StoredModel

PROFILE = DATASET = "images"
#: The arguments that are options of a model. A model without such an option ignores the argument.
MODEL_OPTIONS = ("group", "latent_dim", "beta", "source")
#: Where a weight file's recipe keeps the arguments of the encoder that saved it.
ARGUMENTS_KEY = "encoder"


@dataclass(frozen=True)
class Arguments(Settings):
    """Those that decide what is learnt. None leaves the profile's value."""

    model: str
    group: GroupName
    latent_dim: int | None
    beta: float | None
    source: str | None
    epochs: float | None = bounded(None, gt=0)
    size: int | None = bounded(None, ge=8, le=MAX_SIZE)
    random_state: int | None = bounded(None, ge=0, lt=2**32)

    @classmethod
    def check(cls, values: dict[str, Any]) -> "Arguments":
        # A search over parameters hands out NumPy's numbers.
        plain = {name: v.item() if isinstance(v, np.generic) else v for name, v in values.items()}
        return validate(cls, plain)

    def run(self) -> Run:
        names = [name for name, run in _runs().items() if not model_class(run.kind).uses_labels]
        if self.model not in names:
            raise RotinvError(f"model must be one of {', '.join(names)}, not {self.model!r}")
        run = _runs()[self.model]
        options = asdict(run.options)
        given = {name: getattr(self, name) for name in MODEL_OPTIONS if name in options}
        options |= {name: value for name, value in given.items() if value is not None}
        recipe = replace(run.recipe, steps=None, epochs=self.epochs) if self.epochs else run.recipe
        return replace(run, options=validate(type(run.options), options), recipe=recipe)

    def data(self) -> DataOptions:
        data = _params().data(DATASET)
        return replace(data, size=self.size or data.size)

    @classmethod
    def of(cls, stored: StoredModel, path: Path) -> "Arguments":
        """Those that it was fitted with, or for a model from the pipeline, those that describe it."""
        if ARGUMENTS_KEY in stored.recipe:
            return cls.check(stored.recipe[ARGUMENTS_KEY])
        options, seed = asdict(stored.model.options), re.fullmatch(r"seed(\d+)", path.stem)
        return cls(
            model=_closest_name(stored.kind, options),
            group=options.get("group", "rotation"),
            latent_dim=options.get("latent_dim"),
            beta=options["beta"] if options.get("variational") else None,
            source=options.get("source"),
            epochs=stored.recipe.get("epochs"),
            size=stored.model.shape.size,
            random_state=int(seed[1]) if seed else None,
        )


@cache
def _params() -> Params:
    return Params.from_mapping(profiles.build(PROFILE))


@cache
def _runs() -> dict[str, Run]:
    return {name: _params().run(DATASET, name) for name in _params().models}


def _closest_name(kind: str, options: dict[str, Any]) -> str:
    def differences(name: str) -> tuple[int, int]:
        other = asdict(_runs()[name].options)
        switches = sum(
            ours != theirs for ours, theirs in zip(_switches(options), _switches(other), strict=True)
        )
        return switches, sum(options[key] != other[key] for key in options)

    return min((name for name, run in _runs().items() if run.kind == kind), key=differences, default=kind)


def _switches(options: dict[str, Any]) -> list[Any]:
    """What tells the named autoencoders apart, however each was tuned."""
    on = [
        bool(options.get(key)) for key in ("variational", "quotient", "consistency_weight", "isometry_weight")
    ]
    plain_vae = on == [True, False, False, False]
    return [*on, plain_vae and options["beta"] > 1, options.get("jacobian"), options.get("pooling")]
