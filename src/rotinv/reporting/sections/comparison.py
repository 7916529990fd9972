"""The one table that sets the models of both papers side by side."""

from collections.abc import Sequence

from rotinv.reporting.document import Cell, Number, Paragraph, Section, Table
from rotinv.reporting.names import SCORES, model_title
from rotinv.reporting.scale import run_label
from rotinv.reporting.scores import record, score_column
from rotinv.results import DatasetResult

_KEYS = (
    *("accuracy", "accuracy_random", "cprr_0_30", "cprr_0_random"),
    *("delta_l2", "delta_l2_random", "delta_cos", "delta_cos_random"),
)


def comparison(results: list[DatasetResult]) -> list[Section]:
    rows = [row for result in results if not result.info["held_out"] for row in _rows(result)]
    if not rows:
        return []
    introduction = (
        "Both studies' models, measured the same way. Accuracy and δ are means over multiples of 30°. "
        "Those lie in some pooled models' groups, which flatters them, so each measure is repeated with "
        "every image turned by its own random angle. A model without a classifier of its own is scored "
        "through an SVM on its embedding. “Turned images” counts those turned in preparing the data, by "
        "augmentation or inside the network. Compare rows within a data set only."
    )
    header = ["Data set", "Model", *(SCORES[key] for key in _KEYS), "Parameters", "Training seconds"]
    caption = (
        "Every model's accuracy (percent), invariance and cost. For δ L2 lower is better. Times compare only "
        "on the same hardware, which “About this run” lists."
    )
    table = Table("comparison", caption, [*header, "Saw labels", "Saw turned images", "Run"], rows)
    return [Section("All models compared", [Paragraph(introduction), table.without_empty_columns()])]


def _rows(result: DatasetResult) -> list[Sequence[Cell]]:
    models = {name: model for name, model in result.models.items() if model.by_angle}
    scores = zip(*(score_column(models.values(), key) for key in _KEYS), strict=True)
    return [
        [
            result.name,
            model_title(name),
            *cells,
            Number(model.parameters, 0),
            record(model, "train_seconds"),
            "yes" if model.uses_labels else "no",
            "yes" if model.saw_turned_images else "no",
            run_label(result, model),
        ]
        for (name, model), cells in zip(models.items(), scores, strict=True)
    ]
