"""Renders the profile's tables, figures and metrics from the results."""

from rotinv.errors import exit_on_error
from rotinv.layout import report_folder
from rotinv.params import Params
from rotinv.reporting.report import write_report

with exit_on_error():
    params = Params.load()
    datasets = {dataset: params.models_of(dataset) for dataset in params.datasets}
    write_report(params.profile, datasets, report_folder(params.profile))
