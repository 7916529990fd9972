"""Made-up results in the shapes that the evaluate stage writes."""

from itertools import combinations

import numpy as np

from rotinv.reporting.report import write_report
from rotinv.results import DatasetResult, ModelResult

ANGLES = [float(angle) for angle in range(0, 360, 30)]
DIGITS = list("0123456789")
EIGHT = ["ae", "vae", "beta_vae", "crvae", "fmvae", "qae", "qvae", "iqvae"]
CLASSIFIERS = ["swn_gcn", "tigranet", "e2cnn", "e2cnn_aligned", "cnn", "cnn_aug", "orbit_cnn"]
ABLATION = [f"swn_{size}{norm}" for norm in ("", "_no_bn") for size in ("small", "medium", "large")]
REFERENCES = ["pca", "polar_fourier", "dinov2"]
HOSTILE = [
    "<img src=x onerror=document.title='broken'></script>",
    r"$$\frac$$ & 50% #1 {a}^~\input",
    "=1+1",
    "_a|b*c* [d](e) `f`",
    "细胞 Жук café",
]
LATENT = [f"{method}_{name}" for method in ("kmeans", "gmm") for name in ("ari", "nmi", "accuracy")]
LATENT += ["svm", "rf"]


def model(name, rng, seeds=2, labelled=True, digits=True, held_out=False):
    def draw(*shape):
        return (rng.uniform(0.5, 0.9) + rng.uniform(0, 0.05, (seeds, *shape))).tolist()

    classifier, steps = name in CLASSIFIERS + ABLATION, 0 if name in REFERENCES else 500
    kind = "swn_gcn" if name.startswith("swn") else name if classifier or not steps else "autoencoder"
    history = [{"step": 50 * i, "epoch": 0.8 * i, "jacobian_r2": 1 - 0.03 / i} for i in range(1, 11)]
    record = {"hardware": "Some CPU", "precision": "float32", "steps": steps, "epochs": steps * 0.016}
    record |= {
        "images_seen": steps * 128,
        "train_seconds": 61.5,
        "seconds_per_epoch": 7.25,
        "history": history,
    }
    result = ModelResult(
        kind=kind,
        options={"width": 0.125} if classifier else {},
        recipe={"optimizer": "muon", "batch_size": 128, "learning_rate": 2e-3},
        parameters=123_456,
        uses_labels=classifier,
        saw_turned_images=not classifier,
        seeds=list(range(seeds)),
        training=[record | {"warnings": []} for _ in range(seeds)],
        has_batch_norm=classifier and name != "tigranet" and not name.endswith("no_bn"),
        layer_widths=[8, 8, 16, 16, 16, 32, 32, 32, 32, 64, 64, 64, 64] if kind == "swn_gcn" else [],
    )
    curves, scores = ["delta_l2", "delta_cos"], ["delta_l2_random", "delta_cos_random"]
    scores += ["distortion", "jacobian_r2"] if kind == "autoencoder" else []
    if labelled:
        curves += ["accuracy", "accuracy_69"] if digits else ["accuracy"]
        scores += [*LATENT, "accuracy_random", "accuracy_upright", "cprr_0_random"]
    for suffix in ["", "_batch_stats", "_test_stats"][: 3 if name == "swn_gcn" else 2 if classifier else 1]:
        result.by_angle |= {key + suffix: draw(12) for key in curves}
        scores += [key + suffix for key in curves]
        if labelled:
            result.cprr["cprr" + suffix] = draw(12, 12)
            scores += [f"cprr_{pair}{suffix}" for pair in ("0_30", "0_60", "30_60")]
    result.scores = {key: draw() for key in scores}
    if held_out:
        result.scores |= {"auroc": draw(), "auprc": draw(), "ood_share": [0.2] * seeds}
    if name == "swn_gcn":
        result.by_batch = {
            order: {size: draw() for size in ("1", "16", "4")} for order in ("shuffled", "sorted")
        }
    return result


def dataset(name, models, source="mnist_sample", classes=DIGITS, held_out=(), points=60, umaps=(), **info):
    rng = np.random.default_rng(0)
    upright, channels = name.endswith("upright"), 3 if source in ("cifar10", "sipakmed", "folder") else 1

    def images(*shape):
        return rng.integers(0, 256, (*shape, channels, 1, 1), np.uint8) * np.tri(32, dtype=np.uint8)

    info = {
        "source": source,
        "title": source.upper(),
        "credit": "Made up.",
        "classes": classes,
        "held_out": list(held_out),
        "highlighted": list(range(len(classes))),
        "channels": channels,
        "size": 32,
        "turn_degrees": 0 if upright or source == "folder" else 360,
        "counts": {"train": 8000, "validation": 2000, "test": 2000},
        "source_count": 12_000,
        "source_hash": "0123456789abcdef" * 4,
        "split_method": "A coin chose each image's part.",
        "notes": ["This is a sample."],
        "redistributable": True,
        "preprocessing": {},
    } | info
    labels = np.arange(points) % len(classes) if classes else np.full(points, -1)
    names = np.array([f"{HOSTILE[i % 5] if source == 'folder' else 'test'}/{i}.png" for i in range(points)])
    arrays = {"samples/images": images(10), "samples/labels": labels[:10]}
    arrays |= {"points/labels": labels, "points/names": names}
    if info["redistributable"]:
        arrays["points/images"] = images(points)
    if upright:
        arrays["points/angles"] = rng.uniform(0, 360, points)
    for key in umaps:
        arrays[f"umap/{key}"] = rng.normal(0, 5, (len(classes) + 1, 2))[labels] + rng.normal(size=(points, 2))
    for key in models:
        if name == "mnist360" and key in ("vae", "qvae", "iqvae"):
            arrays["interpolations/pairs"] = np.array(list(combinations(range(10), 2)))
            arrays[f"interpolations/{key}"] = images(45, 8)
        if source == "folder":
            outliers = {"images": images(6), "names": names[:6], "scores": np.linspace(9, 4, 6)}
            arrays |= {f"outliers/{key}/{part}": array for part, array in outliers.items()}
        if source == "folder" and not classes:
            examples = np.array([names[:3], [names[3], "", ""]])
            clusters = {"images": images(2, 3), "names": examples, "sizes": np.array([59, 1])}
            arrays |= {f"clusters/{key}/{part}": array for part, array in clusters.items()}
    kinds = {"labelled": bool(classes), "digits": classes == DIGITS, "held_out": bool(held_out)}
    return DatasetResult(
        name=name,
        info=info,
        split="test",
        settings={"extraction": {}, "evaluation": {}},
        versions={"torch": "2.11"},
        angles=ANGLES,
        models={key: model(key, rng, **kinds) for key in models},
        arrays=arrays,
    )


def render(folder, *results, profile="quick", not_run=()):
    for result in results:
        result.save(folder / "results" / result.name)
    datasets = {result.name: list(result.models) for result in results} | {name: ["vae"] for name in not_run}
    write_report(profile, datasets, folder)
    return folder
