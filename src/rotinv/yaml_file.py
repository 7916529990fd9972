"""Reads YAML as DVC does, for which 1e-5 is a number."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from rotinv.errors import RotinvError


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = YAML(typ="safe").load(path)
    except FileNotFoundError:
        raise RotinvError(f"there is no {path} here: go to a study's folder, or run `rotinv init`") from None
    except YAMLError as error:
        raise RotinvError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise RotinvError(f"{path} must hold keys and values")
    return values
