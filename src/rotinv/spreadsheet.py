"""Keeps users' text from running as a formula when a spreadsheet opens a CSV file."""

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def text_cell(text: str) -> str:
    """`text`, behind an apostrophe if it starts like a formula. Not for numbers, since -1 does."""
    if text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_STARTS):
        return f"'{text}"
    return text
