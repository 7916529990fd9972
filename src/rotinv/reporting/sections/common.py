"""Tables and figures that several sections show of a data set. Each is left out where its data is absent."""

from string import ascii_lowercase

from rotinv.reporting.document import Figure, Table, in_words
from rotinv.reporting.figures import embeddings, mosaics
from rotinv.reporting.names import EIGHT_AUTOENCODERS, model_title
from rotinv.reporting.scores import score_tables
from rotinv.reporting.study import arrays_by_model, is_users
from rotinv.results import DatasetResult

MAIN_SCORES = ("kmeans_ari", "gmm_ari", "svm", "rf")
_MOST_SAMPLES = 60


def samples(result: DatasetResult, lead: str = "") -> list[Figure]:
    images, classes = result.arrays.get("samples/images"), result.info["classes"]
    if images is None or not len(images):
        return []
    labels = result.arrays["samples/labels"][:_MOST_SAMPLES]
    files = mosaics.titled_images(images[:_MOST_SAMPLES], [classes[i] if classes else "" for i in labels])
    caption = f"{lead}Images as the models see them{', titled with their classes' if classes else ''}."
    return [Figure(f"{result.name}_samples", caption, files)]


def latent_scores(result: DatasetResult, remark: str = "") -> list[Table]:
    beside = ("kmeans_nmi", "gmm_nmi", "kmeans_accuracy", "gmm_accuracy", "distortion")
    caption = (
        f"Clustering and classification on {result.name}, in percent: fitted on the training images' "
        f"embeddings and scored on the {result.split} images'. ARI is the adjusted Rand index of k-means and "
        "of a Gaussian mixture (GMM), NMI their normalised mutual information, and “match” their accuracy "
        "under the best pairing of clusters with classes. SVM and RF are the accuracies of an RBF support "
        "vector machine and a random forest."
    )
    if any("distortion" in model.scores for model in result.models.values()):
        caption += " Distortion, not a percentage, is 0 for a decoder that keeps distances up to one scale."
    return score_tables("scores", f"{caption} {remark}".strip(), result, (*MAIN_SCORES, *beside))


def detection_scores(result: DatasetResult) -> list[Table]:
    info = result.info
    if not info["held_out"]:
        return []
    names = [info["classes"][index] for index in info["held_out"]]
    caption = (
        f"Out-of-distribution detection on {result.name} by Mahalanobis distance, in percent. Training never "
        f"saw {in_words(names) if len(names) <= 6 else f'{len(names)} of the classes'}, which count as "
        "positive."
    )
    shares = [model.scores.get("ood_share", [None])[0] for model in result.models.values()]
    if share := next(filter(None, shares), None):
        caption += f" They are {share:.1%} of the scored images, which is the AUPRC of a guess."
    return score_tables("detection", caption, result, ("auroc", "auprc"))


def umaps(result: DatasetResult, lead: str = "") -> list[Figure]:
    """With a `lead` that cites the supplement, its eight panels make one figure and other models a second."""
    points = arrays_by_model(result, "umap/{}")
    if not points:
        return []
    count = len(next(iter(points.values())))
    groups = embeddings.by_class(result, count)
    parts = {"umap": list(points)}
    if lead and points.keys() >= EIGHT_AUTOENCODERS.keys():
        others = [name for name in points if name not in EIGHT_AUTOENCODERS]
        parts = {"umap": list(EIGHT_AUTOENCODERS), "umap_others": others}
    else:
        lead = ""
    turned = ", each turned by a random angle" if "points/angles" in result.arrays else ""
    part = "of your" if is_users(result) else result.split
    caption = f"UMAP of the embeddings of {count:,} {part} images{turned}, from each model's first seed."
    figures = []
    for stem, names in parts.items():
        letters = [f"({letter}) " for letter in ascii_lowercase] + [""] * len(names)
        panels = {
            letter + model_title(name): points[name] for letter, name in zip(letters, names, strict=False)
        }
        if panels:
            files = embeddings.umap_panels(panels, groups)
            figures.append(Figure(f"{result.name}_{stem}", lead * (stem == "umap") + caption, files))
    return figures
