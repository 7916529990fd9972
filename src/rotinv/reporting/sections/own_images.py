"""The report on a user's images."""

from rotinv.reporting.document import Block, Bullets, Cell, Figure, Number, Paragraph, Section, Table
from rotinv.reporting.figures import mosaics
from rotinv.reporting.names import model_title
from rotinv.reporting.scores import score_tables
from rotinv.reporting.sections import advice, common
from rotinv.reporting.study import arrays_by_model, has_labels
from rotinv.results import DatasetResult

_DESCRIPTIONS = {
    "vae": "a variational autoencoder, whose embedding changes when an image is turned",
    "qvae": "a variational autoencoder whose embedding ignores an image's orientation",
    "iqvae": "a variational autoencoder that ignores orientation and is trained to keep distances",
    "pca": "a reference that needs no training, and changes when an image is turned",
    "polar_fourier": "a reference that needs no training: the strengths of the harmonics around each ring",
    "dinov2": "a reference that needs no training here: a pretrained network, averaged over quarter turns",
}


def own_images(result: DatasetResult, suffix: str) -> list[Section]:
    """`suffix` tells the headings of several folders apart."""
    labelled = has_labels(result)
    verdict = advice.with_labels(result) if labelled else advice.without_labels(result)
    methods = [
        f"{model_title(name)}: {text}." for name, text in _DESCRIPTIONS.items() if name in result.models
    ]
    invariance = (
        "What a turn by a random angle does. δ L2 is the relative change of an embedding (0 is none), and δ "
        "cos its absolute cosine with the one before (1 is no change)."
    )
    if labelled:
        invariance += " The accuracy, in percent, is that on the turned images."
    turned = ("accuracy_random", "delta_l2_random", "delta_cos_random")
    blocks: list[Block] = [
        Paragraph(verdict),
        Bullets(methods),
        *(common.latent_scores(result) if labelled else []),
        *common.detection_scores(result),
        *score_tables("invariance", invariance, result, turned),
        *common.samples(result),
        *common.umaps(result),
    ]
    sections = [Section(f"Which method suits your images{suffix}", blocks)]
    if clusters := [_clusters(result, name) for name in arrays_by_model(result, "clusters/{}/images")]:
        text = "k-means on all your images' embeddings, largest cluster first."
        sections.append(Section(f"Clusters{suffix}", [Paragraph(text)], clusters))
    if outliers := [_outliers(result, name) for name in arrays_by_model(result, "outliers/{}/images")]:
        centre = "the nearest class mean" if labelled else "the mean"
        text = (
            f"The images whose embeddings lie farthest from {centre}, by Mahalanobis distance. Every data "
            "set has a farthest image, so look before you discard one."
        )
        sections.append(Section(f"Outliers{suffix}", [Paragraph(text)], outliers))
    return sections


def _clusters(result: DatasetResult, model: str) -> Section:
    images, names, sizes = (result.arrays[f"clusters/{model}/{key}"] for key in ("images", "names", "sizes"))
    stem, title = f"{result.name}_clusters_{model}", model_title(model)
    titles = [f"Cluster {number}\nsize {size:,}" for number, size in enumerate(sizes, 1)]
    caption = f"The images nearest the centre of each cluster of {title}."
    # A small cluster is padded with images that have no name.
    rows = [row[row_names != ""] for row, row_names in zip(images, names, strict=True)]
    cells: list[list[Cell]] = [
        [Number(number, 0), Number(int(size), 0), "; ".join(filter(None, examples))]
        for number, (size, examples) in enumerate(zip(sizes, names.tolist(), strict=True), 1)
    ]
    table = Table(
        stem, f"The clusters of {title}.", ["Cluster", "Size", "Images shown, from the left"], cells
    )
    return Section(title, [Figure(stem, caption, mosaics.titled_rows(rows, titles)), table])


def _outliers(result: DatasetResult, model: str) -> Section:
    images, names, scores = (
        result.arrays[f"outliers/{model}/{key}"] for key in ("images", "names", "scores")
    )
    stem, title = f"{result.name}_outliers_{model}", model_title(model)
    files = mosaics.titled_images(images, [str(rank + 1) for rank in range(len(images))])
    rows: list[list[Cell]] = [
        [Number(rank, 0), name, Number(distance, 2)]
        for rank, (name, distance) in enumerate(zip(names.tolist(), scores.tolist(), strict=True), 1)
    ]
    table = Table(stem, f"The strongest outliers of {title}.", ["Rank", "Image", "Distance"], rows)
    return Section(title, [Figure(stem, f"The strongest outliers of {title}, by rank.", files), table])
