"""Scores a data set's features, and writes all that the report needs."""

from rotinv.errors import exit_on_error
from rotinv.evaluation.evaluate import evaluate
from stages.arguments import dataset_stage

with exit_on_error():
    params, paths, _ = dataset_stage()
    evaluate(paths, params.evaluation_of(paths.dataset), params.hardware.threads)
