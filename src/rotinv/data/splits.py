"""Decides which part each image belongs to."""

import hashlib
import re

import numpy as np

from rotinv.data.collection import Collection
from rotinv.data.image_files import listing
from rotinv.data.options import DataOptions
from rotinv.errors import RotinvError

# The first three index dataset.PARTS.
TRAIN, VALIDATION, TEST, UNUSED = range(4)


def assign_parts(collection: Collection, options: DataOptions, held_out: list[int]) -> tuple[np.ndarray, str]:
    """Each image's part, and a sentence on how it was chosen.

    A published data set is split as if nothing were held out, so its variants share their images.
    """
    is_held_out = np.isin(collection.labels, held_out)
    if options.source == "folder":
        return _split_folder(collection, options, is_held_out)
    labels, rows = collection.labels, np.arange(len(collection.labels))
    rng = np.random.default_rng([options.seed, 0])
    usable, groups = np.ones(len(rows), bool), rows
    test = f"{options.test_share:.0%} of each class for the test part"
    if options.source == "mixedwm38":
        first_rows = {wafer.tobytes(): row for row, wafer in reversed(list(enumerate(collection.pixels)))}
        usable = np.isin(rows, list(first_rows.values()))
        method = f"Exact duplicates ({np.sum(~usable):,}) were dropped, then a seeded draw took {test}"
    elif options.source == "sipakmed":
        # Cells are named Class/CLUSTER_CELL.bmp, and each class numbers its own cluster images.
        groups = _join_copies([name.rsplit("_", 1)[0] for name in collection.names], collection)[0]
        method = f"A seeded draw of whole cluster images took {test}"
    else:
        method = "The test part is the publisher's"
    is_test = collection.is_test
    if is_test is None:
        is_test = _draw(usable, labels, groups, options.test_share, rng)
    is_validation = _draw(usable & ~is_test, labels, groups, options.validation_share, rng)
    parts = np.select([~usable, is_test, is_validation], [UNUSED, TEST, VALIDATION], TRAIN)
    parts[np.isin(groups, groups[is_held_out]) & ~is_test] = UNUSED
    return parts, f"{method}; validation is a seeded {options.validation_share:.0%} of the rest, by class."


def _draw(
    among: np.ndarray, labels: np.ndarray, groups: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Marks whole groups that hold about `share` of each class."""
    ids, first, sizes = np.unique(groups[among], return_index=True, return_counts=True)
    order = rng.permutation(len(ids))
    group_labels = labels[among][first]
    drawn = np.zeros(len(ids), bool)
    for label in np.unique(group_labels):
        members = order[group_labels[order] == label]
        drawn[members] = np.cumsum(sizes[members]) - sizes[members] / 2 < share * sizes[members].sum()
    return np.isin(groups, ids[drawn])


def _join_copies(keys: list[str], collection: Collection) -> tuple[np.ndarray, np.ndarray]:
    """Merges groups that share an image. Gives each image's group, and each group's first key."""
    assert collection.digests is not None
    parents = {key: key for key in keys}

    def root(key: str) -> str:
        while parents[key] != key:
            parents[key] = parents[parents[key]]
            key = parents[key]
        return key

    owners: dict[bytes, str] = {}
    for key, digest in zip(keys, collection.digests, strict=True):
        first, second = sorted([root(key), root(owners.setdefault(digest, key))])
        parents[second] = first
    first_keys, groups = np.unique([root(key) for key in keys], return_inverse=True)
    return groups, first_keys


def _split_folder(
    collection: Collection, options: DataOptions, is_held_out: np.ndarray
) -> tuple[np.ndarray, str]:
    assert collection.digests is not None
    if options.group_pattern is None:
        keys, unit = [digest.decode() for digest in collection.digests], "distinct images"
        method = "A hash of each image's pixels chose its part, so copies stay together"
    else:
        keys, unit = _group_keys(collection.names.tolist(), options.group_pattern), "groups"
        method = (
            f"Files were grouped by the pattern {options.group_pattern} on their names, "
            "groups that share an image were joined, and a hash of each group's name chose its part"
        )
    groups, first_keys = _join_copies(keys, collection)
    draws = np.array([_hash_fraction(f"{options.seed}:{key}") for key in first_keys])
    validation_share = options.validation_share * (1 - options.test_share)
    bounds = [draws < options.test_share, draws < options.test_share + validation_share]
    parts = np.select(bounds, [TEST, VALIDATION], TRAIN)
    free = np.setdiff1d(groups, groups[is_held_out])
    if len(free) < 3:
        raise RotinvError(f"training, validation and test need at least 3 {unit}, but there are {len(free)}")
    method += f": about {options.test_share:.0%} for the test part and {validation_share:.0%} for validation."
    if len(set(parts[free])) < 3:
        parts[free[np.argsort(draws[free])]] = _by_rank(len(free), options.test_share, validation_share)
        method += f" As that left a part empty, the {unit} were dealt out in the order of their hashes."
    parts[groups[is_held_out]] = TEST
    return parts[groups], method


def _by_rank(count: int, test_share: float, validation_share: float) -> np.ndarray:
    test = np.clip(round(test_share * count), 1, count - 2)
    validation = np.clip(round(validation_share * count), 1, count - 1 - test)
    return np.repeat([TEST, VALIDATION, TRAIN], [test, validation, count - test - validation])


def _hash_fraction(text: str) -> float:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6]) / 2**48


def _group_keys(names: list[str], pattern: str) -> list[str]:
    """A pattern with a slash sees the path within the folder, and any other the file's name."""
    matches = [re.search(pattern, name if "/" in pattern else name.rpartition("/")[2]) for name in names]
    if unmatched := [name for name, match in zip(names, matches, strict=True) if match is None]:
        raise RotinvError(f"group_pattern {pattern} does not match these files:{listing(unmatched)}")
    return ["/".join(match.groups("")) or match[0] for match in matches if match]
