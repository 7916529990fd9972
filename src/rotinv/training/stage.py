"""Trains one model of a data set with each seed, and writes the train stage's outputs."""

import csv
import shutil
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rotinv import layout
from rotinv.data.dataset import load_info, load_split
from rotinv.models.base import Shape
from rotinv.training import distributed
from rotinv.training.device import Device, Hardware
from rotinv.training.loop import train
from rotinv.training.recipe import Recipe
from rotinv.training.record import TrainingRecord
from rotinv.training.weights import StoredModel, save_model


def train_seeds(
    paths: layout.DatasetPaths,
    name: str,
    kind: str,
    options: Any,
    recipe: Recipe,
    seeds: tuple[int, ...],
    hardware: Hardware,
) -> None:
    info, device = load_info(paths.prepared), Device.choose(hardware)
    shape = Shape(info.channels, info.size, len(info.classes))
    splits = load_split(paths.prepared, "train"), load_split(paths.prepared, "validation")
    checkpoints = layout.CHECKPOINTS / paths.profile / paths.dataset / name
    records = {}
    with distributed.process_group(device):
        for seed in seeds:
            title = f"{paths.dataset} {name} seed {seed}"
            model, records[seed] = train(
                *(kind, options, shape, recipe, *splits, seed, device),
                checkpoints=checkpoints,
                checkpoint_seconds=hardware.checkpoint_seconds,
                title=title,
            )
            if distributed.rank() == 0:
                stored = StoredModel(model, kind, info.preprocessing, info.classes, asdict(recipe))
                save_model(paths.weights(name, seed), stored)
                records[seed].save(paths.training_record(name, seed))
                for warning in records[seed].warnings:
                    print(f"warning: {title}: {warning}", file=sys.stderr)
        distributed.wait_for_all()
        if distributed.rank() == 0:
            _write_losses(paths.losses(name), records)
            shutil.rmtree(checkpoints, ignore_errors=True)


def _write_losses(path: Path, records: dict[int, TrainingRecord]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["seed", "step", "term", "value"])
        for seed, record in records.items():
            validations = [{key: row[key] for key in ("step", "validation_loss")} for row in record.history]
            for row in [*record.losses, *validations]:
                writer.writerows(
                    [seed, row["step"], term, f"{row[term]:.6g}"] for term in row if term != "step"
                )
