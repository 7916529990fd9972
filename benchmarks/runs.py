"""The profiles' runs on MNIST, for a machine that lacks the libraries which read parameters.

They are kept in runs.json. `python -m benchmarks.runs` writes it again, and a test holds it up to date.
"""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import rotinv
from rotinv.data.dataset import PARTS, Split, load_split
from rotinv.data.download import download
from rotinv.data.options import DataOptions
from rotinv.data.prepare import prepare
from rotinv.models import model_class
from rotinv.models.base import Shape
from rotinv.training.recipe import Recipe

FILE = Path(__file__).with_suffix(".json")
SHAPE = Shape(channels=1, size=32, classes=10)
DATASETS = ("mnist360", "mnist_upright")


def render() -> str:
    from rotinv import profiles
    from rotinv.params import Params

    paper, cpu = (Params.from_mapping(profiles.build(name)) for name in ("paper", "cpu"))
    runs = [(paper, dataset, model) for dataset in DATASETS for model in paper.models_of(dataset)]
    runs += [(cpu, "mnist360", "iqvae"), (cpu, "mnist_upright", "swn_gcn")]
    entries = {f"{p.profile}-{dataset}-{model}": asdict(p.run(dataset, model)) for p, dataset, model in runs}
    entries |= {dataset: asdict(cpu.data(dataset)) for dataset in DATASETS}
    return "{\n" + ",\n".join(f' "{name}": {json.dumps(entry)}' for name, entry in entries.items()) + "\n}\n"


def names(profile: str) -> list[str]:
    return [name for name in json.loads(FILE.read_text()) if name.startswith(f"{profile}-")]


def load(name: str, **changes: Any) -> tuple[str, Any, Shape, Recipe]:
    """The first arguments of `train`, with `changes` to the options or the recipe."""
    run = json.loads(FILE.read_text())[name]
    recipe = run["recipe"] | {key: changes.pop(key) for key in run["recipe"] if key in changes}
    return run["kind"], model_class(run["kind"]).Options(**run["options"] | changes), SHAPE, Recipe(**recipe)


def prepared(dataset: str, source: str = "mnist") -> dict[str, Split]:
    options = DataOptions(**json.loads(FILE.read_text())[dataset] | {"source": source})
    with tempfile.TemporaryDirectory() as folder:
        download(options, Path(rotinv.__file__).parent / "data" / "mnist_sample", Path(folder, "source"))
        prepare(options, Path(folder, "source"), Path(folder, "prepared"))
        return {part: load_split(Path(folder, "prepared"), part) for part in PARTS}


if __name__ == "__main__":
    FILE.write_text(render())
