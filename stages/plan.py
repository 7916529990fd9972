"""Lists each data set's models and seeds, so that editing one data set's runs leaves the others' results."""

from rotinv.errors import exit_on_error
from rotinv.layout import DatasetPaths
from rotinv.params import Params
from rotinv.plan import write_plan

with exit_on_error():
    params = Params.load()
    for dataset in params.datasets:
        seeds = {model: params.run(dataset, model).seeds for model in params.models_of(dataset)}
        write_plan(DatasetPaths(params.profile, dataset), seeds)
