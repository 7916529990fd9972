"""The training loop."""

import math
import sys
import time
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from rotinv.data.dataset import Split
from rotinv.errors import RotinvError
from rotinv.models.base import Model, Shape
from rotinv.models.batch import Batch
from rotinv.training import distributed
from rotinv.training.checkpoint import Checkpoint, fingerprint
from rotinv.training.device import Device, repeatable_kernels
from rotinv.training.recipe import Recipe
from rotinv.training.record import TrainingRecord
from rotinv.training.stepper import Stepper, section
from rotinv.training.weights import build_model

# Reading the loss waits for the device, so it is read this many times in a run, and at each validation.
LOSS_READINGS = 100
MOST_STEPS_UNREAD = 200
DIAGNOSED_IMAGES = 128


def train(
    kind: str,
    options: Any,
    shape: Shape,
    recipe: Recipe,
    train_split: Split,
    validation_split: Split,
    seed: int,
    device: Device,
    *,
    checkpoints: Path | None = None,
    checkpoint_seconds: float = 30.0,
    title: str | None = None,
) -> tuple[Model, TrainingRecord]:
    """Returns the model in eval mode. With a `title` it shows a progress bar."""
    if len(train_split.images) < 2:
        raise RotinvError(f"training needs at least 2 images, and there are {len(train_split.images)}")
    model = build_model(kind, options, shape, seed).to(device.torch_device)
    if model.uses_labels and not shape.classes:
        raise RotinvError(f"a {kind} model trains on labels, and these images have none")
    checkpoint = None
    if checkpoints:
        settings = (kind, options, shape, recipe, seed, device.torch_device.type, device.precision)
        arrays = [train_split.images, train_split.labels, validation_split.images, validation_split.labels]
        checkpoint = Checkpoint(checkpoints, fingerprint(settings, arrays), checkpoint_seconds)
    images, labels = _on_device(train_split, None, device)
    count = distributed.processes()
    record = TrainingRecord(device.name if count == 1 else f"{count} × {device.name}", device.precision)
    started = time.perf_counter()
    with repeatable_kernels():
        model.calibrate(images)
        record.train_seconds = time.perf_counter() - started
        if model.takes_steps:
            validation = _on_device(validation_split, recipe.validation_images, device)
            stepper = Stepper(model.train(), recipe, images, labels, seed, device)
            record = _Run(stepper, validation, record, checkpoint).finish(title)
    return model.eval(), record


def _on_device(split: Split, limit: int | None, device: Device) -> tuple[Tensor, Tensor]:
    images, labels = (torch.as_tensor(array[:limit]) for array in (split.images, split.labels))
    return images.to(device.torch_device), labels.to(device.torch_device)


class _Run:
    """Steps, with the logging, validation and checkpoints between them."""

    def __init__(
        self,
        stepper: Stepper,
        validation: tuple[Tensor, Tensor],
        record: TrainingRecord,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.stepper, self.validation, self.record, self.checkpoint = stepper, validation, record, checkpoint
        self.model, self.recipe = stepper.model, stepper.recipe
        self.best_weights: dict[str, Tensor] = {}
        if saved := checkpoint and checkpoint.load():
            tensors, header = saved
            stepper.restore(tensors)
            self.best_weights, self.record = section(tensors, "best"), TrainingRecord(**header)

    def finish(self, title: str | None) -> TrainingRecord:
        record, steps = self.record, self.stepper.steps
        validations = _evenly_spaced(self.recipe.validations, steps)
        readings = _evenly_spaced(max(LOSS_READINGS, steps // MOST_STEPS_UNREAD), steps)
        hidden = title is None or distributed.rank() > 0
        if record.steps and not hidden:
            print(f"{title}: continuing from step {record.steps:,}", file=sys.stderr)
        with tqdm(
            desc=title, total=steps, initial=record.steps, unit="step", mininterval=1, disable=hidden
        ) as bar:
            for stop in sorted(stop for stop in validations | readings if stop > record.steps):
                started = time.perf_counter()
                terms = self._step_until(stop, bar)
                bar.set_postfix(loss=f"{terms['loss']:.4g}", refresh=False)
                if stop in validations:
                    record.history.append({"step": stop, "epoch": record.epochs, **terms, **self._validate()})
                    self._remember_if_best()
                record.train_seconds += time.perf_counter() - started
                # The last one lets a stage with several seeds skip those that are done.
                if self.checkpoint and distributed.rank() == 0 and (self.checkpoint.due or stop == steps):
                    best = {f"best/{name}": weight for name, weight in self.best_weights.items()}
                    self.checkpoint.save(self.stepper.state() | best, asdict(record))
        kept = record.history[-1]
        if self.best_weights:
            self.model.load_state_dict(self.best_weights)
            kept = self._best_validation()
        record.warnings = self.model.warnings(kept)
        return record

    def _step_until(self, stop: int, bar: tqdm) -> dict[str, float]:
        record, started = self.record, time.perf_counter()
        values = defaultdict(list)
        for step in range(record.steps, stop):
            for name, value in self.stepper.take(step).items():
                values[name].append(value.clone())
            bar.update()
        means = distributed.mean_over_processes(torch.stack([torch.stack(v).mean() for v in values.values()]))
        terms = dict(zip(values, means.tolist(), strict=True))
        _require_finite(terms, stop)
        seconds = record.seconds_per_epoch * record.epochs + time.perf_counter() - started
        record.steps, record.images_seen = stop, stop * self.stepper.batch_size
        record.epochs = record.images_seen / len(self.stepper.images)
        record.seconds_per_epoch = seconds / record.epochs
        record.losses.append({"step": stop, **terms})
        return terms

    @torch.no_grad()
    def _validate(self) -> dict[str, float]:
        images, labels = self.validation
        if not len(images):
            return {}
        device, size = self.stepper.device, len(self.stepper.rows)
        # The same noise every time, so that two validations differ by the weights alone.
        generator = torch.Generator(device.torch_device).manual_seed(0)
        self.model.eval()
        with device.autocast():
            batches = zip(images.split(size), labels.split(size), strict=True)
            total = sum(self.model(Batch(x.float(), y, generator))["loss"] * len(x) for x, y in batches)
            diagnosis = self.model.diagnose(images[:DIAGNOSED_IMAGES].float())
        self.model.train()
        found = {"validation_loss": float(total) / len(images), **diagnosis}
        _require_finite(found, self.record.steps)
        return found

    def _best_validation(self) -> dict[str, float]:
        return min(self.record.history, key=lambda row: row["validation_loss"])

    def _remember_if_best(self) -> None:
        latest = self.record.history[-1]
        if self.recipe.keep == "best" and "validation_loss" in latest and self._best_validation() is latest:
            self.best_weights = {name: weight.clone() for name, weight in self.model.state_dict().items()}


def _evenly_spaced(count: int, steps: int) -> set[int]:
    return {math.ceil(steps * number / count) for number in range(1, count + 1)}


def _require_finite(values: dict[str, float], step: int) -> None:
    if bad := [name for name, value in values.items() if not math.isfinite(value)]:
        raise RotinvError(
            f"training diverged: by step {step} these were not finite: {', '.join(bad)}. "
            "Lower learning_rate and muon_learning_rate, or set hardware.precision to float32."
        )
