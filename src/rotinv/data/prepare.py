"""The prepare stage: splits a source's images, preprocesses them and turns them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from rotinv.data.collection import Collection, replacing
from rotinv.data.dataset import PARTS, DatasetInfo, Split, save_info, save_split
from rotinv.data.frames import Frames
from rotinv.data.options import DataOptions
from rotinv.data.preprocessing import Preprocessing, outside_disc
from rotinv.data.sources import SOURCES
from rotinv.data.splits import TEST, TRAIN, assign_parts
from rotinv.errors import RotinvError

_CHUNK_PIXELS = 2**19


def prepare(options: DataOptions, source: Path, out: Path) -> None:
    collection = Collection.load(source)
    count = len(collection.labels)
    held_out = _held_out(options, collection.classes)
    parts, split_method = assign_parts(collection, options, held_out)
    # Drawn for the whole source, so that an image keeps its angle whatever is held out or capped.
    order = np.random.default_rng([options.seed, 1]).permutation(count)
    degrees = np.random.default_rng([options.seed, 2]).uniform(-0.5, 0.5, count) * options.turn_degrees
    rows = [order[parts[order] == index][: options.max_images] for index in range(len(PARTS))]
    counts: dict[str, int] = {part: len(chosen) for part, chosen in zip(PARTS, rows, strict=True)}
    if not all(counts.values()):
        raise RotinvError(f"{count} images are too few for these shares, which leave a part empty: {counts}")
    preprocessing = _preprocessing(options, collection, rows[TRAIN])
    known = SOURCES[options.source]
    info = DatasetInfo(
        source=options.source,
        title=known.title,
        credit=known.credit,
        classes=collection.classes,
        held_out=held_out,
        highlighted=_highlighted(options, collection.classes),
        channels=preprocessing.channels,
        size=options.size,
        turn_degrees=options.turn_degrees,
        counts=counts,
        source_count=count,
        source_hash=collection.content_hash(),
        split_method=split_method,
        notes=collection.notes + _notes(options, collection, rows, held_out, preprocessing),
        redistributable=known.redistributable,
        preprocessing=asdict(preprocessing),
    )
    with replacing(out) as partial:
        for part, chosen in zip(PARTS, rows, strict=True):
            images = _images(collection, chosen, preprocessing, degrees)
            save_split(partial, part, Split(images, collection.labels[chosen], collection.names[chosen]))
        save_info(partial, info)


def _held_out(options: DataOptions, classes: list[str]) -> list[int]:
    names = {str(name) for name in options.held_out}
    if options.source == "mixedwm38" and "mixed" in names:
        names = names - {"mixed"} | {name for name in classes if "+" in name}
    if unknown := sorted(names - set(classes)):
        raise RotinvError(f"held_out names {unknown}, but the classes are {classes}")
    if names and len(names) == len(classes):
        raise RotinvError("held_out names every class, which leaves none to train on")
    return sorted(map(classes.index, names))


def _highlighted(options: DataOptions, classes: list[str]) -> list[int]:
    """38 patterns are too many to tell apart by colour."""
    if options.source == "mixedwm38":
        return [label for label, name in enumerate(classes) if "+" not in name and name != "Normal"]
    return list(range(len(classes)))


def _preprocessing(options: DataOptions, collection: Collection, training: np.ndarray) -> Preprocessing:
    size, shape = options.size, collection.pixels.shape[1:]
    if collection.digests is not None and shape[-1] != size:
        raise RotinvError(f"the images were read at size {shape[-1]}, not {size}: rerun the download stage")
    if options.source == "folder":
        batches = (_frames(collection, training[chunk]) for chunk in _chunks(len(training), size))
        assert collection.shapes is not None
        commonest = Counter(map(tuple, collection.shapes[training].tolist())).most_common(1)[0][0]
        return replace(Preprocessing.fit_frames(batches, size), raw_shape=commonest)
    if options.source == "sipakmed":
        return Preprocessing(size, channels=3, disc=True)
    if options.pad and (size < shape[0] or (size - shape[0]) % 2):
        raise RotinvError(f"images of {shape[0]} pixels a side cannot be padded evenly to size {size}")
    return Preprocessing(
        size,
        channels=shape[2] if len(shape) == 3 else 1,
        margin=(size - shape[0]) // 2 if options.pad else 0,
        high=2 / 255 if options.source == "mixedwm38" else 1.0,
        # The empty corners of a turned photograph would give its angle away.
        disc=options.source == "cifar10" and options.turn_degrees > 0,
        raw_shape=shape,
    )


def _chunks(count: int, size: int) -> Iterator[slice]:
    step = _CHUNK_PIXELS // size**2
    return (slice(start, start + step) for start in range(0, count, step))


def _frames(collection: Collection, rows: np.ndarray) -> Frames:
    assert collection.depths is not None and collection.peaks is not None
    return Frames(collection.pixels[rows], collection.depths[rows], collection.peaks[rows])


def _images(
    collection: Collection, rows: np.ndarray, preprocessing: Preprocessing, degrees: np.ndarray
) -> np.ndarray:
    size = preprocessing.size
    images = np.empty((len(rows), preprocessing.channels, size, size), np.float16)
    for chunk in _chunks(len(rows), size):
        if collection.digests is None:
            images[chunk] = preprocessing.apply(collection.pixels[rows[chunk]])
        else:
            images[chunk] = preprocessing.apply_frames(_frames(collection, rows[chunk]))
        if degrees.any():
            images[chunk] = _turn(images[chunk], degrees[rows[chunk]])
    if preprocessing.disc and degrees.any():
        images[..., outside_disc(size)] = 0
    return images


def _turn(images: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    import torch

    from rotinv.groups import rotate

    return rotate(torch.from_numpy(images).float(), torch.from_numpy(degrees)).half().numpy()


def _notes(
    options: DataOptions,
    collection: Collection,
    rows: list[np.ndarray],
    held_out: list[int],
    preprocessing: Preprocessing,
) -> list[str]:
    notes = []
    if any(len(chosen) == options.max_images for chosen in rows):
        notes.append(f"Each part is cut to at most {options.max_images:,} images.")
    if preprocessing.invert:
        notes.append("The images have a light ground, so the models see them inverted.")
    for part, exempt in ((TRAIN, held_out), (TEST, [])):
        present = {*collection.labels[rows[part]], *exempt}
        if absent := [name for label, name in enumerate(collection.classes) if label not in present]:
            notes.append(f"Classes with no image in the {PARTS[part]} part: {', '.join(absent)}.")
    return notes
