"""Builds params.yaml from base.yaml and a profile, which holds only what differs."""

import copy
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, CommentedMap, CommentedSeq

from rotinv.errors import RotinvError
from rotinv.yaml_file import read_yaml

FOLDER = Path(__file__).parent
NAMES = ("quick", "cpu", "long", "paper", "images")
DATASET_SECTIONS = ("data", "options", "training", "extraction", "evaluation")
HEADER = "# Written by `rotinv profile`. Edit it freely: docs/parameters.md explains every key.\n"


def build(name: str) -> dict[str, Any]:
    if name not in NAMES:
        raise RotinvError(f"there is no profile {name!r}; the profiles are {', '.join(NAMES)}")
    values = merge(read_yaml(FOLDER / "base.yaml"), read_yaml(FOLDER / f"{name}.yaml"))
    del values["shared"]  # only a place for YAML anchors
    runs, overrides = values.pop("runs"), values.pop("overrides")
    # DVC wants every section that a stage depends on to exist, and one flat list of runs.
    values["datasets"] = {
        dataset: {section: values["datasets"][dataset].get(section, {}) for section in DATASET_SECTIONS}
        for dataset in runs
    }
    values["runs"] = {
        f"{name}-{dataset}-{model}": {
            "dataset": dataset,
            "model": model,
            **overrides.get(dataset, {}).get(model, {}),
        }
        for dataset, models in runs.items()
        for model in models
    }
    return {"profile": name, **values}


def render(values: dict[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.representer.ignore_aliases = lambda _: True
    yaml.representer.add_representer(
        type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.width = 200
    for section, content in values.items():
        text.write("\n")
        # A line for each run and each list, so that the file stays short.
        yaml.dump({section: _inline(content, depth=1 if section == "runs" else None)}, text)
    return HEADER + text.getvalue()


def switch(name: str, path: Path = Path("params.yaml"), force: bool = False) -> None:
    """Keeps a file that holds this profile already, and refuses to discard edits, unless forced."""
    wanted = build(name)
    if not force:
        current = read_yaml(path)
        if current.get("profile") == name:
            return
        if edits := list(_differences(build(str(current.get("profile"))), current)):
            raise RotinvError(
                f"{path} differs from profile {current['profile']} in {', '.join(edits)}. "
                f"To discard that, run `rotinv profile {name} --force`."
            )
    path.write_text(render(wanted), encoding="utf-8")


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = {key: copy.deepcopy(value) for key, value in base.items()}
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merge(merged[key], value) if nested else copy.deepcopy(value)
    return merged


def _inline(value: Any, depth: int | None) -> Any:
    if isinstance(value, dict) and depth != 0:
        return {key: _inline(item, depth and depth - 1) for key, item in value.items()}
    if isinstance(value, dict | list):
        value = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
        value.fa.set_flow_style()
    return value


def _differences(built: Any, edited: Any, key: str = "") -> Iterator[str]:
    if isinstance(built, dict) and isinstance(edited, dict):
        for name in {**built, **edited}:
            yield from _differences(built.get(name, ...), edited.get(name, ...), f"{key}.{name}".lstrip("."))
    elif built != edited:
        yield key
