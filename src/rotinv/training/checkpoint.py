"""Checkpoints from which an interrupted run continues."""

import hashlib
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rotinv.training.tensor_file import read_tensors, write_tensors

PACKAGE = Path(__file__).parents[1]
TRAINING_CODE = ("groups.py", "models/**/*.py", "training/**/*.py")


def fingerprint(settings: object, arrays: Iterable[np.ndarray]) -> str:
    """Changes with the settings, the data, the code that trains, and the version of PyTorch."""
    digest = hashlib.sha256(repr((settings, torch.__version__)).encode())
    for array in arrays:
        digest.update(repr((array.shape, array.dtype)).encode())
        digest.update(np.ascontiguousarray(array).data)
    for pattern in TRAINING_CODE:
        for file in sorted(PACKAGE.glob(pattern)):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:32]


class Checkpoint:
    """One run's checkpoint. The file is named by the run's fingerprint, so no other run finds it."""

    def __init__(self, folder: Path, run_fingerprint: str, interval_seconds: float) -> None:
        self.path = folder / f"{run_fingerprint}.safetensors"
        self.interval_seconds = interval_seconds
        self._saved_at = time.monotonic()

    @property
    def due(self) -> bool:
        return time.monotonic() - self._saved_at >= self.interval_seconds

    def save(self, tensors: dict[str, Tensor], header: dict[str, Any]) -> None:
        write_tensors(self.path, tensors, header)
        self._saved_at = time.monotonic()

    def load(self) -> tuple[dict[str, Tensor], dict[str, Any]] | None:
        return read_tensors(self.path) if self.path.exists() else None
