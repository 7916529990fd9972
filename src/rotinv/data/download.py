"""The download stage: finds a source's files, checks them, and stores its images in one format."""

import os
import sys
from pathlib import Path

from rotinv import layout
from rotinv.data import readers
from rotinv.data.collection import Collection, replacing
from rotinv.data.fetch import fetch
from rotinv.data.folder import read_folder
from rotinv.data.options import DataOptions
from rotinv.data.sources import SOURCES, PublishedFile, Source
from rotinv.errors import RotinvError

MIRROR_VARIABLE = "ROTINV_MIRROR"


def download(options: DataOptions, local_folder: Path, out: Path) -> None:
    """Writes the same bytes to `out` whether the data was downloaded or placed by hand, packed or not."""
    collection = _read(options, local_folder)
    collection.notes[:0] = _differences(collection, SOURCES[options.source])
    with replacing(out) as partial:
        collection.save(partial)


def _read(options: DataOptions, local_folder: Path) -> Collection:
    if options.source == "folder":
        return read_folder(local_folder, options.size)
    files = SOURCES[options.source].files
    if options.source == "mnist_sample":
        if missing := [file.name for file in files if not (local_folder / file.name).is_file()]:
            raise RotinvError(f"{local_folder} is not the MNIST sample: it lacks {', '.join(missing)}")
        return readers.read_mnist([local_folder / file.name for file in files])
    paths = [_locate(options.source, file) for file in files]
    match options.source:
        case "mnist":
            return readers.read_mnist(paths)
        case "cifar10":
            return readers.read_cifar10(*paths)
        case "mixedwm38":
            return readers.read_wafers(*paths)
        case "sipakmed":
            return readers.read_cells(paths, options.size)


def _locate(source: str, file: PublishedFile) -> Path:
    """A mirror may hold just the files that would not download, so whatever it lacks is fetched."""
    mirror = os.environ.get(MIRROR_VARIABLE)
    place = Path(mirror or "DIR", source).expanduser()
    if mirror:
        if not place.parent.is_dir():
            raise RotinvError(f"{MIRROR_VARIABLE} is {mirror}, which is not a folder")
        for name in (*file.unpacked, file.name):
            if (place / name).exists():
                return place / name
        print(f"{MIRROR_VARIABLE} has no {place / file.name}: using the publisher's file", file=sys.stderr)
    try:
        return fetch(file, layout.DOWNLOADS / source)
    except RotinvError as error:
        setting = "" if mirror else f" with {MIRROR_VARIABLE}=DIR"
        raise RotinvError(
            f"{error}\nRun again to resume. Or download {file.urls[0]} by hand, "
            f"save it as {place / file.name}, and run again{setting}."
        ) from None


def _differences(collection: Collection, source: Source) -> list[str]:
    count, published = len(collection.labels), source.count
    if published is None:
        return []
    if count < published:
        return [f"A {count / published:.0%} subset: {count:,} of the {published:,} published images."]
    if count > published:
        return [f"This copy has {count:,} images, more than the {published:,} published."]
    if source.content_hash and source.content_hash != collection.content_hash():
        return ["This copy has as many images as the published data, but its content or order differs."]
    return []
