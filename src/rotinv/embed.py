"""Embeds raw images with a trained model: arrays in memory, or a folder of files into a CSV file."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

import numpy as np
from tqdm import tqdm

from rotinv.data.frames import Images
from rotinv.data.image_files import find_images, listing, read_image, relative_name
from rotinv.data.preprocessing import Preprocessing
from rotinv.errors import RotinvError
from rotinv.settings import validate
from rotinv.spreadsheet import text_cell
from rotinv.training.device import Device, Hardware
from rotinv.training.inference import map_images
from rotinv.training.weights import StoredModel, load_model

FILES_AT_ONCE = 256


def weight_file(model: Path) -> Path:
    """`model` itself, or the one weight file in it if it is a folder."""
    if not model.is_dir():
        return model
    files = sorted(model.glob("*.safetensors"))
    if not files:
        raise RotinvError(f"{model} holds no .safetensors file")
    if len(files) > 1:
        raise RotinvError(f"{model} holds several models, so name one:{listing(files)}")
    return files[0]


def embed_images(stored: StoredModel, images: Images, device: Device) -> np.ndarray:
    """float32 (N, latents) from raw images."""
    prepared = Preprocessing(**stored.preprocessing).apply(images)
    return map_images(stored.model.embed, prepared, stored.model, device).numpy()


def latent_names(count: int) -> list[str]:
    return [f"z{index}" for index in range(count)]


def embed(model: Path, folder: Path, out: Path, device: str = "auto") -> None:
    """Writes a row for each image under `folder`: its path in the folder, then its latents."""
    chosen = Device.choose(validate(Hardware, {"device": device}))
    weights = weight_file(model)
    stored, paths = load_model(weights), find_images(folder)
    model_files = [weights, weights.with_suffix(".json")] if model.is_dir() else [weights]
    with _csv_file(out, [*model_files, *paths]) as file:
        # Names are always quoted, for spreadsheets that also split at semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        problems: list[RotinvError] = []
        with tqdm(desc="embedding", total=len(paths), unit=" images", mininterval=1) as bar:
            for start in range(0, len(paths), FILES_AT_ONCE):
                batch = paths[start : start + FILES_AT_ONCE]
                latents = embed_images(stored, _read(batch, problems), chosen)
                if start == 0:
                    file.write(",".join(["file", *latent_names(latents.shape[1])]) + "\n")
                if not problems:
                    names = (_name_cell(relative_name(path, folder)) for path in batch)
                    writer.writerows([name, *row] for name, row in zip(names, latents, strict=True))
                bar.update(len(batch))
        if problems:
            raise RotinvError(
                f"{len(problems):,} of {len(paths):,} images cannot be used:{listing(problems)}"
            )


def _read(paths: Iterable[Path], problems: list[RotinvError]) -> Iterator[np.ndarray]:
    """Yields images until one is bad. After that it only checks them, so that one error can name all."""
    for path in paths:
        try:
            image = read_image(path)
        except RotinvError as error:
            problems.append(error)
        if not problems:
            yield image


def _name_cell(name: str) -> str:
    """A name that starts like a formula gets "./", which leaves it a path to the same file."""
    return name if text_cell(name) == name else f"./{name}"


@contextmanager
def _csv_file(out: Path, inputs: list[Path]) -> Iterator[TextIO]:
    """A file that takes the place of `out` once it is whole."""
    try:
        if out.exists() and not out.is_file():
            raise RotinvError(f"{out} is not a plain file, so the output cannot replace it")
        if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
            raise RotinvError(f"{out} is one of the inputs; choose another name for the output")
        target = out.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".rotinv-") as scratch:
            partial = Path(scratch, target.name)
            # Without the byte order mark, Excel reads UTF-8 as the local code page.
            with partial.open("w", encoding="utf-8-sig", newline="") as file:
                yield file
            partial.replace(target)
    except OSError as error:
        raise RotinvError(f"cannot write {out}: {error.strerror}") from None
