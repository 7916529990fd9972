"""Finds a data set's source, checks it and reads its images."""

from pathlib import Path

from rotinv.data.download import download
from rotinv.errors import exit_on_error
from stages.arguments import dataset_stage

with exit_on_error():
    params, paths, _ = dataset_stage()
    download(params.data(paths.dataset), Path(params.local_data), paths.source)
