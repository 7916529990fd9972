from dataclasses import fields
from pathlib import Path

from rotinv.data.options import DataOptions
from rotinv.evaluation.options import EvaluationOptions
from rotinv.extraction.options import ExtractionOptions
from rotinv.models import model_class
from rotinv.reporting.deviations import deviations_section, manual_page
from rotinv.reporting.document import Table
from rotinv.training.recipe import Recipe


def test_the_manual_holds_the_reports_deviations():
    page = Path(__file__).parents[2] / "docs" / "deviations.md"
    remedy = "run: python -m rotinv.reporting.deviations > docs/deviations.md"
    assert page.read_text(encoding="utf-8") == manual_page() + "\n", remedy


def test_every_parameter_named_exists():
    schemas = [("data.", DataOptions), ("extraction.", ExtractionOptions), ("evaluation.", EvaluationOptions)]
    schemas += [("", model_class(kind).Options) for kind in ("autoencoder", "swn_gcn", "e2cnn", "cnn")]
    known = {prefix + field.name for prefix, schema in [*schemas, ("", Recipe)] for field in fields(schema)}
    tables = [block for block in deviations_section().blocks if isinstance(block, Table)]
    named = {name for table in tables for cell in table.columns[-1] if cell for name in cell.split(", ")}
    assert named and not named - known
