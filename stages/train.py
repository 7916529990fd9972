"""Trains one model on one data set, with each seed."""

import subprocess
import sys

from rotinv.errors import exit_on_error
from rotinv.training.distributed import under_torchrun
from rotinv.training.stage import train_seeds
from stages.arguments import dataset_stage

with exit_on_error():
    params, paths, arguments = dataset_stage("model")
    if params.hardware.processes > 1 and not under_torchrun():
        torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
        this_stage = ["-m", "stages.train", *sys.argv[1:]]
        sys.exit(subprocess.call([*torchrun, f"--nproc-per-node={params.hardware.processes}", *this_stage]))
    run = params.run(paths.dataset, arguments.model)
    train_seeds(paths, arguments.model, run.kind, run.options, run.recipe, run.seeds, params.hardware)
