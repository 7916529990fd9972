"""What was run: the warnings at the top of the report, then its data, budget and machines."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from rotinv.reporting import scale
from rotinv.reporting.document import Block, Bullets, Cell, Number, Paragraph, Section, Table, in_words
from rotinv.reporting.names import model_title
from rotinv.reporting.study import Study
from rotinv.results import DatasetResult, ModelResult


def _grouped[Key: Hashable](pairs: Iterable[tuple[Key, str]]) -> dict[Key, list[str]]:
    groups: dict[Key, list[str]] = defaultdict(list)
    for key, name in dict.fromkeys(pairs):
        groups[key].append(name)
    return groups


def opening(study: Study) -> list[Block]:
    text = f"This report is for the profile “{study.profile}”."
    if study.results:
        text += (
            " Where several seeds were run, scores are their mean ± standard deviation. Bold marks the best "
            "mean in a column, which is no test of significance."
        )
    notices = []
    found = [scale.shortfalls(r, model) for r in study.of_papers for model in r.models.values()]
    if any(found):
        counts = _grouped((word, str(index)) for index, words in enumerate(found) for word in words)
        tally = ", ".join(f"{word}: {len(runs)}" for word, runs in counts.items())
        notices.append(
            f"These are not the papers' runs: {sum(map(bool, found))} of {len(found)} differ in scale or "
            f"recipe ({tally}). Read a gap to a published figure with that in mind. {scale.LEGEND}"
        )
    if study.not_run:
        notices.append(f"Not run yet, and so missing below: {in_words(study.not_run)}.")
    if tuning := [result.name for result in study.results if result.split != "test"]:
        notices.append(f"Scores on {in_words(tuning)} are for validation images, not test images.")
    if _warnings(study):
        notices.append("Training raised warnings. They are listed under “About this run”.")
    return [Paragraph(text), *(Paragraph(notice, notice=True) for notice in notices)]


def about(study: Study) -> Section:
    warnings = _warnings(study)
    return Section(
        "About this run",
        sections=[
            Section("Data", [_data_table(study), Bullets(_data_notes(study))]),
            Section("Budget", [_budget_table(study)]),
            Section("Hardware and versions", [Bullets(_machines(study))]),
            Section("Training warnings", [Bullets(warnings) if warnings else Paragraph("None.")]),
        ],
    )


def _data_table(study: Study) -> Table:
    def row(result: DatasetResult) -> list[Cell]:
        info, limit = result.info, result.settings["extraction"].get("scored_images")
        counts = [info["source_count"], *(info["counts"][part] for part in ("train", "validation", "test"))]
        return [
            result.name,
            f"{info['channels']} × {info['size']} × {info['size']}",
            f"±{info['turn_degrees'] / 2:g}°" if info["turn_degrees"] else None,
            Number(len(info["classes"]), 0) if info["classes"] else None,
            *(Number(count, 0) for count in counts),
            result.split + (f", first {limit:,}" if limit and limit < info["counts"][result.split] else ""),
            info["source_hash"][:16],
        ]

    header = ["Data set", "Shape", "Turned by", "Classes", "In the source", "Training", "Validation", "Test"]
    rows = [row(result) for result in study.results]
    return Table(
        "data", "Numbers of images.", [*header, "Scored", "Source hash"], rows
    ).without_empty_columns()


def _data_notes(study: Study) -> list[str]:
    def notes(result: DatasetResult) -> list[str]:
        info, extraction = result.info, result.settings["extraction"]
        lines = [*info["notes"], info["split_method"], info["credit"]]
        if (limit := extraction.get("train_images")) and limit < info["counts"]["train"]:
            lines.append(f"Clusterings and classifiers are fitted on {limit:,} of the training images.")
        if (
            result.angles
            and (limit := extraction.get("angle_images"))
            and limit < info["counts"][result.split]
        ):
            lines.append(f"Measures by angle use {limit:,} of the scored images.")
        return [line for line in lines if line]

    shared = _grouped((line, result.name) for result in study.results for line in notes(result))
    merged = _grouped((", ".join(names), line.rstrip(".") + ".") for line, names in shared.items())
    return [f"{names}: {' '.join(lines)}" for names, lines in merged.items()]


def _budget_table(study: Study) -> Table:
    def budget(result: DatasetResult, model: ModelResult) -> tuple[Cell, ...]:
        record, paper = model.training[0], scale.papers_training(result, model)
        trained = record["steps"] > 0
        return (
            Number(len(model.seeds), 0),
            Number(record["steps"], 0),
            Number(record["images_seen"], 0),
            Number(record["epochs"]),
            paper and Number(paper.epochs, 0),
            f"{model.recipe['optimizer'].title()}, {model.recipe['batch_size']}" if trained else None,
            ", ".join(scale.shortfalls(result, model)),
        )

    groups = _grouped(
        ((result.name, budget(result, model)), name)
        for result in study.results
        for name, model in result.models.items()
    )
    rows = [[dataset, ", ".join(names), *cells] for (dataset, cells), names in groups.items()]
    header = ["Data set", "Models", "Seeds", "Steps", "Images seen", "Epochs", "Paper's epochs"]
    caption = "Training, for each seed."
    if any(model.uses_labels for result in study.of_papers for model in result.models.values()):
        caption += " The classifiers' published epochs are the default limit in the authors' code."
    return Table("budget", caption, [*header, "Optimiser, batch", "Run"], rows).without_empty_columns()


def _machines(study: Study) -> list[str]:
    hardware = [
        (f"Trained on {record['hardware']} in {record['precision']}", result.name)
        for result in study.results
        for model in result.models.values()
        for record in model.training
    ]
    versions = [
        (
            ", ".join(f"{library} {version}" for library, version in sorted(result.versions.items())),
            result.name,
        )
        for result in study.results
    ]
    return [
        f"{line}." if len(names) == len(study.results) else f"{line} ({', '.join(names)})."
        for line, names in _grouped([*hardware, *versions]).items()
    ]


def _warnings(study: Study) -> list[str]:
    return [
        f"{model_title(name)} on {result.name}, seed {seed}: {warning}"
        for result in study.results
        for name, model in result.models.items()
        for seed, record in zip(model.seeds, model.training, strict=True)
        for warning in record["warnings"]
    ]
