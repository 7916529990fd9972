"""Splits, scales and turns a data set's images."""

from rotinv.data.prepare import prepare
from rotinv.errors import exit_on_error
from stages.arguments import dataset_stage

with exit_on_error():
    params, paths, _ = dataset_stage()
    prepare(params.data(paths.dataset), paths.source, paths.prepared)
