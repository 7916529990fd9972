"""What every stage starts with."""

import argparse

from rotinv.layout import DatasetPaths
from rotinv.params import Params


def dataset_stage(*more: str) -> tuple[Params, DatasetPaths, argparse.Namespace]:
    """Reads the data set's name, and any `more` arguments, from the command line."""
    parser = argparse.ArgumentParser()
    for name in ("dataset", *more):
        parser.add_argument(name)
    arguments, params = parser.parse_args(), Params.load()
    return params, DatasetPaths(params.profile, arguments.dataset), arguments
