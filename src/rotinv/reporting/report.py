"""Builds the report from a profile's results, and writes its files."""

import shutil
from pathlib import Path

from rotinv.reporting.deviations import deviations_section
from rotinv.reporting.document import Figure, Section, Table
from rotinv.reporting.explorer import explorer
from rotinv.reporting.figures.style import house_style
from rotinv.reporting.render import pages
from rotinv.reporting.render.csv_table import csv_table
from rotinv.reporting.render.latex_table import latex_table
from rotinv.reporting.scores import metrics_json, timings_json
from rotinv.reporting.sections import overview
from rotinv.reporting.sections.comparison import comparison
from rotinv.reporting.sections.iqvae import iqvae_study
from rotinv.reporting.sections.own_images import own_images
from rotinv.reporting.sections.swn_gcn import swn_gcn_study
from rotinv.reporting.sections.verdicts import verdict_sections
from rotinv.reporting.study import Study, is_upright_study, is_users

_SUBFOLDERS = ("tables", "figures")


def write_report(profile: str, datasets: dict[str, list[str]], folder: Path) -> None:
    """Reports on each data set's models from `folder`/results alone. Writes only once all is drawn."""
    study = Study.load(profile, datasets, folder / "results")
    with house_style():
        report = build_report(study)
    files: dict[str, str | bytes] = {
        "README.md": pages.markdown(report),
        "index.html": pages.html(report, explorer(study)),
        "metrics.json": metrics_json(study),
        "timings.json": timings_json(study),
    }
    for block in (block for _, section in report.walk() for block in section.blocks):
        if isinstance(block, Table):
            files |= {
                f"tables/{block.name}.csv": csv_table(block),
                f"tables/{block.name}.tex": latex_table(block),
            }
        elif isinstance(block, Figure):
            files |= {f"figures/{block.name}.{suffix}": content for suffix, content in block.files.items()}

    for subfolder in _SUBFOLDERS:
        shutil.rmtree(folder / subfolder, ignore_errors=True)
        (folder / subfolder).mkdir(parents=True)
    for path, content in files.items():
        (folder / path).write_bytes(
            content if isinstance(content, bytes) else content.encode(errors="replace")
        )


def build_report(study: Study) -> Section:
    verdicts, appendix = verdict_sections(study.of_papers)
    sections = [*verdicts, overview.about(study)] if study.results else []
    users = [result for result in study.results if is_users(result)]
    for result in users:
        sections += own_images(result, suffix=f" ({result.name})" if len(users) > 1 else "")
    if first := [result for result in study.of_papers if not is_upright_study(result)]:
        sections.append(iqvae_study(first))
    if second := [result for result in study.of_papers if is_upright_study(result)]:
        sections.append(swn_gcn_study(second))
    if study.of_papers:
        sections += [*comparison(study.of_papers), *appendix, deviations_section()]
    title = "IQVAE and SWN-GCN: results" if study.of_papers else "Rotation-invariant embeddings: results"
    return Section(title, overview.opening(study), sections)
