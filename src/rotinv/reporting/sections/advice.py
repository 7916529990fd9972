"""Says in plain words which method suits a user's images, and how sure that is."""

from math import sqrt

from rotinv.reporting.document import in_words
from rotinv.reporting.names import REFERENCES, model_title
from rotinv.reporting.scores import score
from rotinv.results import DatasetResult

_Z_95 = 1.96
_FEW_IMAGES = 100


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """The 95% interval of a proportion. Unlike ± 2 standard errors, it holds for few images and near 1."""
    weight = _Z_95**2 / count
    middle, half = share + weight / 2, sqrt(weight * share * (1 - share) + weight**2 / 4)
    return max(0, (middle - half) / (1 + weight)), min(1, (middle + half) / (1 + weight))


def ranking(result: DatasetResult, key: str) -> dict[str, float]:
    """Each model's mean, as its table shows it, best first."""
    cells = {name: score(model, key) for name, model in result.models.items()}
    means = {name: cell.value for name, cell in cells.items() if cell and cell.value is not None}
    return dict(sorted(means.items(), key=lambda item: -item[1]))


def with_labels(result: DatasetResult) -> str:
    accuracies = ranking(result, "svm")
    total = result.info["counts"][result.split]
    count = min(total, result.settings["extraction"].get("scored_images") or total)
    # The SVM is not scored on held-out classes.
    held_out = next(iter(result.models.values())).scores.get("ood_share", [0])[0] or 0
    count -= round(held_out * count)
    if not accuracies or not count:
        return "Too few images were scored to say which method suits them."
    best, *others = accuracies
    low, high = wilson_interval(accuracies[best] / 100, count)
    close = [name for name in others if wilson_interval(accuracies[name] / 100, count)[1] >= low]
    sentences = [
        f"{model_title(best)} has the highest score for telling your classes apart: an SVM on its embedding "
        f"is right for {accuracies[best]:.1f}% of the {count:,} {result.split} images (95% interval "
        f"{low:.0%} to {high:.0%})."
    ]
    if close:
        sentences.append(
            f"That interval overlaps with {in_words(map(model_title, close))}, so these images do not settle "
            "the choice among them."
        )
    elif others:
        runner_up = f"{model_title(others[0])}, at {accuracies[others[0]]:.1f}%"
        sentences.append(f"It is clearly ahead of the next, {runner_up}, so it suits your images best.")
    if untrained := [name for name in (best, *close) if name in REFERENCES]:
        sentences.append(f"{model_title(untrained[0])} needs no training, which makes it cheap to try.")
    if clustering := ranking(result, "kmeans_ari"):
        name, ari = next(iter(clustering.items()))
        sentences.append(
            f"Clusters found without labels match your classes best with {model_title(name)} (k-means ARI "
            f"{ari:.1f}, where 0 is chance and 100 a perfect match)."
        )
    if count < _FEW_IMAGES:
        sentences.append(
            f"The {result.split} set is small: one image moves an accuracy by {100 / count:.1f} points."
        )
    return " ".join(sentences)


def without_labels(result: DatasetResult) -> str:
    text = (
        "Your images have no labels, so no score can say which method suits them. Look for the one whose "
        "clusters below mean something to you. Subfolders, one for each class, would add the scores."
    )
    if changes := ranking(result, "delta_l2_random"):
        steadiest = list(changes)[-1]
        text += (
            f" The embedding that changes least when an image is turned is that of {model_title(steadiest)}."
        )
    return text
