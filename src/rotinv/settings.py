"""Typed settings. They are plain dataclasses, so that training runs where pydantic is not installed."""

import json
from collections.abc import Mapping
from dataclasses import field
from typing import Any, ClassVar

from rotinv.errors import RotinvError


class Settings:
    """Base of every settings dataclass. Checks across fields raise RotinvError in `__post_init__`."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid", "allow_inf_nan": False}


def bounded[T](default: T, **limits: float) -> T:
    """A dataclass field with pydantic's limits: gt, ge, lt, le, min_length."""
    return field(default=default, metadata=limits)


def validate[T](schema: type[T], values: Mapping[str, Any], origin: str | Mapping[str, str] = "") -> T:
    """Builds `schema` from `values`, or names each bad key.

    `origin` is the section that holds the values, or a section for each key.
    """
    from pydantic import TypeAdapter, ValidationError

    try:
        # As JSON, strict mode takes a list for a tuple and an int for a float, but never "5" or true for 5.
        return TypeAdapter(schema).validate_json(json.dumps(values, default=str), strict=True)
    except ValidationError as error:
        raise RotinvError("\n".join(_describe(problem, origin) for problem in error.errors())) from None


def _describe(problem: Mapping[str, Any], origin: str | Mapping[str, str]) -> str:
    path = [str(part) for part in problem["loc"]]
    section = origin if isinstance(origin, str) else origin.get(path[0] if path else "", "")
    key = ".".join(filter(None, [section, *path]))
    if problem["type"] == "unexpected_keyword_argument":
        return f"{key}: unknown key"
    if problem["type"] == "missing":
        return f"{key}: missing"
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}".removeprefix(": ")
    return f"{key}: {problem['msg'].lower()}, not {problem['input']!r}"
