"""Downloads that resume, and count only once their hash is right."""

import hashlib
from http import HTTPStatus
from pathlib import Path

import requests
from filelock import FileLock
from tqdm import tqdm

from rotinv.data.sources import PublishedFile
from rotinv.errors import RotinvError

_TIMEOUT_SECONDS = (15, 120)


def fetch(file: PublishedFile, folder: Path) -> Path:
    """The checked file in `folder`, downloaded if need be. Several processes may ask at once."""
    folder.mkdir(parents=True, exist_ok=True)
    path, partial = folder / file.name, folder / f"{file.name}.part"
    with FileLock(folder / f"{file.name}.lock"):
        if path.exists() and _matches(path, file.checksum):
            return path
        failures = []
        for url in file.urls:
            try:
                _transfer(url, partial)
            except (requests.RequestException, RotinvError) as error:
                failures.append(f"  {url}: {error}")
                continue
            if _matches(partial, file.checksum):
                return partial.replace(path)
            partial.unlink()
            failures.append(f"  {url}: the file is truncated or changed, as its hash is not {file.checksum}")
    raise RotinvError("\n".join([f"could not download {file.name}:", *failures]))


def _matches(path: Path, checksum: str) -> bool:
    algorithm, expected = checksum.split(":")
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest() == expected


def _size(partial: Path) -> int:
    return partial.stat().st_size if partial.exists() else 0


def _transfer(url: str, partial: Path) -> None:
    """Reconnects for as long as each connection gets further."""
    while True:
        start = _size(partial)
        try:
            return _continue(url, partial, start)
        except requests.RequestException:
            if _size(partial) <= start:
                raise


def _continue(url: str, partial: Path, start: int) -> None:
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        if start and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # nothing is left to send
        response.raise_for_status()
        if "text/html" in response.headers.get("Content-Type", ""):
            raise RotinvError("the server sent an HTML page in place of the file")
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            start = 0
        length = response.headers.get("Content-Length", "")
        total = start + int(length) if length.isdigit() else None
        bar = tqdm(desc=partial.stem, initial=start, total=total, unit="B", unit_scale=True, disable=None)
        with bar, partial.open("ab" if start else "wb") as stream:
            for block in response.iter_content(2**16):
                bar.update(stream.write(block))
