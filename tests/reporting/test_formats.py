"""Users' text stays text in every format."""

import html
import random
import shutil
import string
import subprocess

import pytest
from markdown_it import MarkdownIt

from rotinv.reporting.document import Bullets, Paragraph, Section, Table
from rotinv.reporting.figures.style import label
from rotinv.reporting.render import pages
from rotinv.reporting.render.latex_table import PREAMBLE, latex_table, latex_text
from rotinv.spreadsheet import text_cell
from tests.reporting.synthetic import HOSTILE


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t1", "\r=1", "  =1", "＝1"])
def test_a_formula_becomes_text(text):
    assert text_cell(text) == "'" + text


@pytest.mark.parametrize("text", ["", "a=1", "cell-1.png", "细胞"])
def test_other_cells_are_unchanged(text):
    assert text_cell(text) == text


def test_a_markdown_parser_reads_back_any_text():
    rng = random.Random(0)
    texts = [*HOSTILE, "1. a", "2024) a", "- a", "---", "__a__", "a_b_", "&amp;", "<http://a.b>", "a\n\n# b"]
    texts += ["".join(rng.choices(string.punctuation + "a1 " * 4, k=rng.randint(1, 8))) for _ in range(300)]
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for text in filter(str.strip, texts):
        blocks = [Paragraph(text), Bullets([text]), Table("t", "c", ["h", "i"], [[text, "last"]])]
        page = parser.render(pages.markdown(Section("Title", blocks)))
        expected = html.escape(" ".join(text.split()), quote=False).replace('"', "&quot;")
        for tag in ("p", "li", "td"):
            assert f"<{tag}>{expected}</{tag}>" in page, text


def test_html_escapes_names(own):
    page = (own / "index.html").read_text()
    assert HOSTILE[0] not in page and "&lt;img src=x" in page


def test_figure_labels_spell_out_missing_letters_and_keep_both_ends():
    assert label("细\ncafé") == "[U+7EC6] café"
    assert label("abcdefghijkl", longest=7) == "abc…jkl"


def test_latex_keeps_what_it_can_set():
    assert latex_text("a_b & é β 细") == r"a\_b \& \'e \ensuremath{\beta} {[U+7EC6]}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles_with_any_character(papers, own, tmp_path):
    characters = "".join(map(chr, [*range(0x500), *range(0x2000, 0x2270), 0x1F600, 0xDC80]))
    rows = [[characters[start : start + 40]] for start in range(0, len(characters), 40)]
    rows += [["[1pt]"], ["*"], *([name] for name in HOSTILE)]
    tables = [latex_table(Table("characters", " ".join(HOSTILE), ["Text"], rows))]
    tables += [path.read_text() for folder in (papers, own) for path in sorted(folder.glob("tables/*.tex"))]
    body = "\\clearpage\n".join(tables)
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}{PREAMBLE}\begin{{document}}{body}\end{{document}}"
    )
    # Draft mode reads no glyphs, so TeX has no bitmap fonts to make first.
    command = [
        "pdflatex",
        "-halt-on-error",
        "-interaction=nonstopmode",
        "-no-shell-escape",
        "-draftmode",
        "all.tex",
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
