"""A table as LaTeX that pdflatex compiles, whatever its cells hold."""

from collections.abc import Sequence
from math import sqrt

from pylatexenc import latexencode

from rotinv.reporting.document import Cell, Code, Number, Table

PREAMBLE = r"\usepackage[T1]{fontenc} \usepackage{array,booktabs,graphicx,longtable}"

# The library's macros for other characters, Cyrillic for one, need fonts and packages beyond the preamble.
_COMPILES = {*range(0x21, 0x7F), *range(0xC0, 0x180), *range(0x391, 0x3CA), *map(ord, "§°±²³µ·–—‘’“”…→−≤≥")}
_COMPILES -= set(map(ord, "ĦħĸĿŀŉŦŧſΪΫάέήίΰ"))
_MACROS = {
    code: macro for code, macro in latexencode.get_builtin_uni2latex_dict().items() if code in _COMPILES
}
# After the \\ that ends a row, a bracket or a star would be read as its argument.
_MACROS |= {ord("["): "{[}", ord("*"): "{*}", ord("`"): r"\textasciigrave", ord('"'): r"\textquotedbl"}
_MACROS |= {ord("‖"): r"\ensuremath{\|}", ord("′"): r"\ensuremath{'}", ord("ᵀ"): r"\textsuperscript{T}"}
_MACROS[0x7F] = "{[U+007F]}"  # the library would pass it on as ASCII
_ENCODER = latexencode.UnicodeToLatexEncoder(
    conversion_rules=[latexencode.UnicodeToLatexConversionRule(latexencode.RULE_DICT, _MACROS)],
    unknown_char_policy=lambda character: f"{{[U+{ord(character):04X}]}}",
    unknown_char_warning=False,
)
_LONGEST_UNWRAPPED = 70


def latex_text(cell: Cell) -> str:
    text = _ENCODER.unicode_to_latex(" ".join(str(cell or "").split()))
    if isinstance(cell, Code):
        return r"\texttt{" + text.replace(".", r".\allowbreak{}").replace(r"\_", r"\_\allowbreak{}") + "}"
    return rf"\textbf{{{text}}}" if isinstance(cell, Number) and cell.best else text


def latex_table(table: Table) -> str:
    caption = rf"\caption{{{latex_text(table.caption)}}}\label{{tab:{table.name}}}"
    head = [r"\toprule", _row(table.header), r"\midrule"]
    body = [*map(_row, table.rows), r"\bottomrule"]
    lengths = [max(len(str(cell or "")) for cell in ["a short word", *cells]) for cells in table.columns]
    if max(lengths) > _LONGEST_UNWRAPPED:
        shares = [sqrt(length) / sum(map(sqrt, lengths)) for length in lengths]
        columns = "".join(
            rf">{{\raggedright\arraybackslash}}p{{\dimexpr {share:.3f}\linewidth-2\tabcolsep}}"
            for share in shares
        )
        lines = [rf"{{\footnotesize\begin{{longtable}}{{{columns}}}", rf"{caption} \\", *head, *body]
        lines += [r"\end{longtable}}"]
    else:
        columns = "".join("r" if numeric else "l" for numeric in table.numeric)
        lines = [r"\begin{table}[htbp]", r"\centering", caption]
        lines += [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
        lines += [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}}", r"\end{table}"]
    return "\n".join([f"% Needs {PREAMBLE}", *lines, ""])


def _row(cells: Sequence[Cell]) -> str:
    return " & ".join(map(latex_text, cells)) + r" \\"
