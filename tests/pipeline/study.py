"""A real DVC project in a temporary folder, with runs of a few steps."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from rotinv import profiles
from rotinv.yaml_file import read_yaml

ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "DVC_NO_ANALYTICS": "1",
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.org" for role in ("AUTHOR", "COMMITTER")},
}


class Study:
    def __init__(self, folder):
        self.folder = folder

    def run(self, *command, succeeds=True, **variables):
        result = subprocess.run(
            command, cwd=self.folder, env=ENVIRONMENT | variables, text=True, capture_output=True, check=False
        )
        assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
        return result.stdout + result.stderr

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "Results")

    def clone(self, folder):
        self.run("git", "clone", "--quiet", ".", folder)
        return Study(folder)

    def stale(self):
        """The stages whose own inputs changed."""
        return set(json.loads(self.run("dvc", "status", "--json").splitlines()[0]))

    @contextmanager
    def params(self):
        values = read_yaml(self.folder / "params.yaml")
        yield values
        (self.folder / "params.yaml").write_text(profiles.render(values))

    def shrink(self, runs):
        """Keeps these data sets and models, and makes each stage as short as it can be."""
        with self.params() as params:
            params["runs"] = {
                k: r for k, r in params["runs"].items() if r["model"] in runs.get(r["dataset"], ())
            }
            params["datasets"] = {name: params["datasets"][name] for name in runs}
            params["hardware"] |= {"device": "cpu", "threads": 1}
            params["training"] |= {"steps": 8, "batch_size": 16, "validations": 2, "validation_images": 16}
            params["evaluation"] |= {"trees": 5, "kmeans_restarts": 1, "gmm_restarts": 1}
            params["extraction"] |= {"metric_codes": 8}
            for dataset in params["datasets"].values():
                dataset["data"]["max_images"] = 48
                dataset["training"] = {}
                dataset["evaluation"]["umap_models"] = []
