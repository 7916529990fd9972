"""Rotation-invariant image representations: IQVAE, SWN-GCN and their baselines."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rotinv.encoder import InvariantEncoder
    from rotinv.evaluation.mahalanobis import MahalanobisDetector

__all__ = ["InvariantEncoder", "MahalanobisDetector"]

# Imported on use: torch and scikit-learn take seconds, and most commands need neither.
_MODULES = {"InvariantEncoder": "encoder", "MahalanobisDetector": "evaluation.mahalanobis"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__])
