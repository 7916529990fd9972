"""Lists each data set's models and seeds, so that editing one data set's runs leaves the others' results."""

import json

from rotinv.errors import exit_on_error
from rotinv.layout import DatasetPaths
from rotinv.params import Params

with exit_on_error():
    params = Params.load()
    for dataset in params.datasets:
        seeds = {model: params.run(dataset, model).seeds for model in params.models_of(dataset)}
        path = DatasetPaths(params.profile, dataset).plan
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(seeds) + "\n")
