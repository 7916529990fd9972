"""Runs a data set's trained models, and stores all that the measures need."""

import json

from rotinv.errors import exit_on_error
from rotinv.extraction.extract import extract
from stages.arguments import dataset_stage

with exit_on_error():
    params, paths, _ = dataset_stage()
    seeds = json.loads(paths.plan.read_text())
    extract(paths, list(seeds), seeds, params.extraction_of(paths.dataset), params.hardware)
