"""`rotinv run`: what `dvc repro` does, with independent stages side by side."""

import os
import subprocess
import sys
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from rotinv.errors import RotinvError
from rotinv.settings import validate
from rotinv.yaml_file import read_yaml

# A stage takes a gigabyte or more.
MOST_JOBS = 8

#: Each stage, in running order, with the stages that it waits for.
Graph = dict[str, set[str]]
#: One job's environment variables.
Slot = dict[str, str]


def run(dataset: str | None = None, jobs: int | None = None) -> None:
    params = read_yaml(Path("params.yaml"))
    graph = _stages_to_run(dataset)
    if not graph:
        print("Data and pipelines are up to date.")
        return
    _run_graph(graph, _slots(jobs, params.get("hardware", {})))


def _stages_to_run(dataset: str | None) -> Graph:
    """The stages that have changed, and those downstream of them, which DVC skips if their inputs stay."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    try:
        with Repo() as repo:
            dag = repo.index.graph
            waits = {stage.addressing: {other.addressing for other in dag[stage]} for stage in dag}
            changed = set(repo.status())
    except DvcException as error:
        raise RotinvError(str(error)) from None
    ends = [stage for stage in waits if stage.startswith("evaluate@")]
    if dataset:
        names = [stage.rpartition("-")[2] for stage in ends]
        if dataset not in names:
            raise RotinvError(f"this profile has no data set {dataset!r}; it has {', '.join(names)}")
        ends = [ends[names.index(dataset)]]
    graph: Graph = {}

    def visit(stage: str) -> None:
        for earlier in (other for other in waits if other in waits[stage]):
            visit(earlier)
        if stage in changed or waits[stage] & set(graph):
            graph.setdefault(stage, waits[stage] & set(graph))

    # One data set after another, so that each one's evaluation overlaps the next one's training.
    for stage in ends:
        visit(stage)
    for stage in (stage for stage in waits if stage.startswith("report@")):
        waits[stage] = set(ends)
        visit(stage)
    return graph


def _slots(jobs: int | None, settings: dict[str, Any]) -> list[Slot]:
    """The environment of each job: its GPU, its share of the cores, and its line for a progress bar."""
    import torch
    from joblib import cpu_count

    from rotinv.training.device import Hardware

    # The stages check the rest, with the project's own copy of the source.
    hardware, cores = validate(Hardware, settings, "hardware"), cpu_count(only_physical_cores=True)
    gpus = 0 if hardware.device == "cpu" else torch.cuda.device_count()
    if hardware.processes > 1:
        jobs, gpus = jobs or 1, 0
    jobs = jobs or gpus or max(1, min(MOST_JOBS, cores // (hardware.threads or 1)))
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(gpus)))).split(",")
    threads = hardware.threads or max(1, cores // jobs // hardware.processes)
    slots = []
    for number in range(jobs):
        slot = {"OMP_NUM_THREADS": str(threads), "TQDM_POSITION": str(number), "TQDM_LEAVE": ""}
        slots.append(slot | ({"CUDA_VISIBLE_DEVICES": visible[number % gpus]} if gpus else {}))
    return slots


def _run_graph(graph: Graph, slots: list[Slot]) -> None:
    """After a failure it starts nothing new, and lets the running stages finish."""
    waiting = dict(graph)
    running: dict[Future[float | None], tuple[str, Slot]] = {}
    done: set[str] = set()
    failed: list[str] = []
    with ThreadPoolExecutor(len(slots)) as pool:
        while running or (waiting and not failed):
            ready = [] if failed else [stage for stage, earlier in waiting.items() if earlier <= done]
            for stage in ready[: len(slots)]:
                del waiting[stage]
                slot = slots.pop()
                running[pool.submit(_reproduce, stage, slot)] = stage, slot
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                stage, slot = running.pop(future)
                slots.append(slot)
                if (seconds := future.result()) is None:
                    failed.append(stage)
                else:
                    done.add(stage)
                    print(f"\r[{len(done)}/{len(graph)}] {stage}: {seconds:.0f} s", flush=True)
    if failed:
        raise RotinvError(f"{', '.join(failed)} failed; the cause is printed above")


def _reproduce(stage: str, slot: Slot) -> float | None:
    """Returns the seconds that it took, or None if it failed."""
    started = time.monotonic()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [sys.executable, "-m", "dvc", "--wait-for-lock", "repro", "--single-item", stage]
    # DVC's chatter goes to stdout. Its errors, and all that a stage says, go to stderr.
    environment = os.environ | slot | {"PATH": path}
    result = subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=False)
    return None if result.returncode else time.monotonic() - started
