"""Times each stage, and reads its peak memory, on the full mnist360 and on a tenth of it.

It runs one IQVAE, briefly trained, in a temporary project. The tenth is 5,400 training and 600 scored
images, but `download` still reads all 70,000, and `prepare` 16,200. ROTINV_MIRROR is used if set.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

from benchmarks.embed import run

DATASET = "mnist360"
STAGES = ("plan", f"download {DATASET}", f"prepare {DATASET}", f"train {DATASET} iqvae")
STAGES += (f"extract {DATASET}", f"evaluate {DATASET}", "report")


def make_project(folder: Path, share: float) -> None:
    from rotinv import profiles, project

    project.init(folder)
    params = profiles.build("cpu")
    params["datasets"] = {DATASET: params["datasets"][DATASET]}
    params["runs"] = {f"cpu-{DATASET}-iqvae": {"dataset": DATASET, "model": "iqvae", "seeds": [0]}}
    params["datasets"][DATASET]["training"] = {"steps": 300}
    params["datasets"][DATASET]["data"]["max_images"] = round(54_000 * share)
    params["extraction"] |= {
        "split": "validation",
        "scored_images": round(6_000 * share),
        "angle_images": None,
    }
    (folder / "params.yaml").write_text(profiles.render(params), encoding="utf-8")


def main() -> None:
    columns = []
    for share in (0.1, 1.0):
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            with ProcessPoolExecutor(1) as pool:  # keeps torch out of this process
                pool.submit(make_project, Path(scratch), share).result()
            columns.append([run([sys.executable, "-m", *f"stages.{stage}".split()]) for stage in STAGES])
    print("| Stage | A tenth | Full size |\n|---|---|---|")
    for stage, *cells in zip(STAGES, *columns, strict=True):
        print(f"| `{stage.split()[0]}` |", *(f"{seconds:.0f} s, {peak:,.0f} MB |" for seconds, peak in cells))


if __name__ == "__main__":
    main()
