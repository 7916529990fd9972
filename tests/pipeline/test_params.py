import subprocess
import sys
from functools import reduce
from pathlib import Path

import pytest

from benchmarks import runs
from rotinv import profiles
from rotinv.errors import RotinvError
from rotinv.params import Params
from rotinv.project import init
from tests.pipeline.study import Study

ROOT = Path(__file__).parents[2]


def edited(key, value, profile="quick"):
    values = profiles.build(profile)
    *sections, last = key.split(".")
    reduce(lambda section, name: section.setdefault(name, {}), sections, values)[last] = value
    return Params.from_mapping(values)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("sedes", [0]),
        ("seeds", [1, 1]),
        ("seeds", []),
        ("hardware.device", "gpu"),
        ("training.learning_rate", -1),
        ("training.learning_rate", "fast"),
        ("training.learning_rate", float("nan")),
        ("training.stpes", 3),
        ("evaluation.trees", True),
        ("evaluation.trees", 2.5),
        ("extraction.split", "train"),
        ("models.iqvae.kind", "transformer"),
        ("models.iqvae.latent_dims", 3),
        ("models.iqvae_max.latent_dims", 3),
        ("models.iqvae.training.batch_size", 0),
        ("datasets.mnist360.options.poling", "max"),
        ("datasets.mnist360.options.pooling", "median"),
        ("datasets.mnist360.data.source", "imagenet"),
        ("datasets.mnist360.trainig", {}),
        ("runs.quick-mnist360-vae.beta", -1),
        ("runs.quick-mnist360-vae.model", "vea"),
    ],
)
def test_a_mistake_is_named_by_its_key(key, value):
    with pytest.raises(RotinvError) as error:
        edited(key, value)
    assert str(error.value).startswith(f"{key}: ")


def test_a_name_cannot_carry_a_command():
    with pytest.raises(RotinvError, match="only letters"):
        edited("models.a;b", {"kind": "pca"})


def test_a_run_overrides_its_model_and_its_data_set_and_no_other_run():
    own = {
        "dataset": "mnist360",
        "model": "vae",
        "beta": 3,
        "latent_dim": 7,
        "seeds": [4],
        "training": {"epochs": 2},
    }
    params = edited("runs.quick-mnist360-vae", own)
    run, other = params.run("mnist360", "vae"), params.run("mnist360_ood", "vae")
    assert (run.options.beta, run.options.latent_dim, run.seeds) == (3, 7, (4,))
    assert (run.recipe.epochs, run.recipe.steps) == (2, None)
    assert (other.options.beta, other.options.latent_dim, other.seeds, other.recipe.epochs) == (
        1,
        5,
        (0,),
        None,
    )


@pytest.mark.parametrize(
    ("datasets", "expected"),
    [
        (
            ["mnist120", "mnist360", "mnist360_ood"],
            (32, "three_layers", "tanh", 5, "bce", "rotation", 36, 1024, 2000),
        ),
        (["wm38", "wm38_ood"], (52, "four_layers", "tanh", 5, "bce", "rotoreflection", 18, 1024, 3000)),
        (
            ["sipakmed", "sipakmed_ood"],
            (32, "three_layers", "relu", 10, "squared_error", "rotoreflection", 18, 256, 3000),
        ),
    ],
)
def test_the_paper_profile_has_the_supplements_values(datasets, expected):
    params = Params.from_mapping(profiles.build("paper"))
    for dataset in datasets:
        assert len(params.models_of(dataset)) >= 8
        for run in (params.run(dataset, model) for model in params.models_of(dataset)):
            o, r = run.options, run.recipe
            found = (
                o.network,
                o.activation,
                o.latent_dim,
                o.loss,
                o.group,
                o.rotations,
                r.batch_size,
                r.epochs,
            )
            assert (params.data(dataset).size, *found) == expected
            assert (r.optimizer, r.learning_rate, r.adam_beta2, r.warmup, r.decay) == (
                "adam",
                2.5e-4,
                0.999,
                0,
                0,
            )
            assert (o.coset_size, o.isometry_share, o.isometry_start, o.centre_output) == (None, 1, 0, False)


def test_the_paper_profile_has_the_published_classifiers():
    params = Params.from_mapping(profiles.build("paper"))
    for dataset, order in [("mnist_upright", "smp_first"), ("cifar10_upright", "swp_first")]:
        assert params.run(dataset, "swn_gcn").options.order == order
        for run in (params.run(dataset, model) for model in params.models_of(dataset)):
            assert (run.options.width, getattr(run.options, "cosine_scale", 1)) == (1, 1)
            recipe = run.recipe
            assert (recipe.optimizer, recipe.learning_rate, recipe.batch_size, recipe.keep) == (
                "adam",
                1e-4,
                64,
                "best",
            )


@pytest.mark.parametrize("name", ["quick", "cpu"])
def test_models_that_share_a_table_see_as_many_images(name):
    params = Params.from_mapping(profiles.build(name))
    for dataset in params.datasets:
        for ablation in (False, True):
            models = [
                m for m in params.models_of(dataset) if (m.startswith("swn_") and m != "swn_gcn") == ablation
            ]
            recipes = [params.run(dataset, model).recipe for model in models]
            assert len({(recipe.steps, recipe.epochs, recipe.batch_size) for recipe in recipes}) <= 1


def test_switching_there_and_back_gives_the_same_bytes(tmp_path):
    path = tmp_path / "params.yaml"
    profiles.switch("quick", path, force=True)
    before = path.read_bytes()
    for name in ("cpu", "long", "paper", "quick"):
        profiles.switch(name, path)
        assert Params.load(path).profile == name
    assert path.read_bytes() == before


def test_switching_keeps_edits_unless_forced(tmp_path):
    path = tmp_path / "params.yaml"
    path.write_text(text := profiles.render(profiles.build("quick")).replace("svm_c: 1.0", "svm_c: 1e-5"))
    profiles.switch("quick", path)
    with pytest.raises(RotinvError, match=r"evaluation\.svm_c.*--force"):
        profiles.switch("cpu", path)
    assert path.read_text() == text and Params.load(path).evaluation_of("mnist360").svm_c == 1e-5
    profiles.switch("cpu", path, force=True)
    assert Params.load(path).profile == "cpu"


def test_parameters_as_windows_saves_them_read_the_same(tmp_path):
    text = profiles.render(profiles.build("quick"))
    (tmp_path / "params.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Params.load(tmp_path / "params.yaml") == Params.from_mapping(profiles.build("quick"))


def test_the_paper_profile_passes_a_dry_run(tmp_path):
    init(tmp_path)
    profiles.switch("paper", tmp_path / "params.yaml")
    # Without --force, DVC looks each stage up in its run cache, and stops at the first input not yet made.
    commands = Study(tmp_path).run("dvc", "repro", "--dry", "--force")
    assert "stages.train cifar10_upright swn_large_no_bn" in commands


def test_the_benchmarks_copy_of_the_profiles_is_current():
    assert runs.FILE.read_text() == runs.render(), "run `python -m benchmarks.runs`"


def test_the_gpu_check_needs_none_of_the_pipelines_libraries():
    absent = ["dvc", "pydantic", "ruamel", "OpenImageIO", "py7zr", "umap", "bokeh"]
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({absent}));"
        "from benchmarks import gpu_check, recipe, runs, steps;"
        "print(runs.load('paper-mnist360-iqvae')[3].epochs);"
        "print(len(runs.prepared('mnist360', 'mnist_sample')['test']))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split() == [
        "2000.0",
        "2000",
    ]
