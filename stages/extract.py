"""Runs a data set's trained models, and stores all that the measures need."""

from rotinv.errors import exit_on_error
from rotinv.extraction.extract import extract
from rotinv.plan import read_plan
from stages.arguments import dataset_stage

with exit_on_error():
    params, paths, _ = dataset_stage()
    seeds = read_plan(paths)
    extract(paths, list(seeds), seeds, params.extraction_of(paths.dataset), params.hardware)
