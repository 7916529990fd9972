"""dvc.yaml must name every source file that a stage's result can depend on."""

import ast
from pathlib import Path

import pytest

from rotinv.yaml_file import read_yaml

ROOT = Path(__file__).parents[2]
STAGES = {name: stage.get("do", stage) for name, stage in read_yaml(ROOT / "dvc.yaml")["stages"].items()}
# These can stop a stage, but cannot change what it writes.
ONLY_CHECK = {"src/rotinv/errors.py", "src/rotinv/settings.py", "src/rotinv/yaml_file.py"}


def file_of(module):
    stem = ROOT / ("src" if module.startswith("rotinv") else "") / module.replace(".", "/")
    return stem.with_suffix(".py") if stem.with_suffix(".py").is_file() else None


def imported_by(file, found):
    found.add(file.relative_to(ROOT).as_posix())
    # It imports every stage's options to check them. A stage imports those that it uses itself.
    if file.name == "params.py":
        return found
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] in ("rotinv", "stages"):
            for module in [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]:
                if (other := file_of(module)) and other.relative_to(ROOT).as_posix() not in found:
                    imported_by(other, found)
    return found


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_all_that_it_imports(name):
    files = imported_by(ROOT / "stages" / f"{name}.py", set()) - ONLY_CHECK
    assert len(files) > 2
    assert not {file for file in files if not any(Path(file).is_relative_to(d) for d in STAGES[name]["deps"])}


def test_training_is_given_no_test_image():
    data = [Path(dependency).name for dependency in STAGES["train"]["deps"] if dependency.startswith("data/")]
    assert data == ["train.npz", "validation.npz", "info.json"]


def test_a_checkpoint_is_tied_to_the_code_that_trains():
    from rotinv.training.checkpoint import PACKAGE, TRAINING_CODE

    hashed = {
        file.relative_to(ROOT).as_posix() for pattern in TRAINING_CODE for file in PACKAGE.glob(pattern)
    }
    files = imported_by(ROOT / "src/rotinv/training/loop.py", set()) - ONLY_CHECK
    # The data that this one reads is hashed itself.
    assert files - hashed == {"src/rotinv/data/dataset.py"}
