"""Find the table in a sheet as people lay it out: its header, its numbers and its gaps."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from causalbridge.errors import FormatError

MISSING = ["", "*", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "<NA>"]
# Among numbers these mean that there is none; among words they may be categories.
_NO_NUMBER = {".", "-", "--", "\u2013", "\u2014", "none", "null", "na", "n/a", "n.a.", "nan", ""}
_SPACES = " '\u00a0\u202f\u2019"
_NUMBER = {
    mark: re.compile(
        rf"[-+\u2212]?(([0-9]+|[1-9][0-9]{{0,2}}([{group}{_SPACES}][0-9]{{3}})+)([{mark}][0-9]*)?"
        rf"|[{mark}][0-9]+)([eE][-+]?[0-9]+)?"
    )
    for mark, group in (".,", ",.")
}


def find_header(rows: list[list[str]], width: int) -> tuple[int, list[str]]:
    """The place of the first row of data, and the names of the columns."""
    filled = [
        k for k, row in enumerate(rows) if any(row) and not row[0].startswith(("# ", "##", "//"))
    ]
    if not filled:
        raise FormatError("it is empty. Add a row of names and rows of data.")
    most = max(sum(map(bool, rows[k])) for k in filled if len(rows[k]) >= width)
    # A title fills few cells, even when a spreadsheet pads it out with separators.
    full = [k for k in filled if 2 * sum(map(bool, rows[k])) > most]
    place = next((k for k in full if len(rows[k]) >= width), full[0])
    above = rows[place - 1] if place - 1 in filled else []
    if any(map(_is_number, rows[place])) and _are_words(above) and len(above) in (width - 1, most):
        if len(above) > 1:  # R leaves out the name of the row labels; some end rows with a comma.
            return place, ["", *above] if rows[place][-1] else above
    below = [rows[k] for k in full if k > place]
    if len(below) > 1 and place + 1 not in filled and _are_words(below[0]):
        if any(map(_is_number, below[1])):  # A title that happens to hold separators.
            place = full[full.index(place) + 1]
    names = rows[place]
    if all(_is_number(name) or name in MISSING for name in names):
        if not all(name.isdigit() for name in names if name) or len(set(names)) < len(names):
            return place, [f"X{k + 1}" for k in range(len(names))]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise FormatError(f"two columns are named {name!r}. Rename or remove one.")
    return place + 1, names


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the `cells` must be using, if any shows it."""
    votes = Counter(
        marks[0]
        for cell in cells
        if len(marks := [mark for mark in ".," if _NUMBER[mark].fullmatch(cell)]) == 1
    )
    return max(votes, key=votes.__getitem__, default=None)


def tidy(body: pd.DataFrame, names: list[str], decimal: str | None) -> pd.DataFrame:
    """`body` under its `names`, with numbers as numbers, and without empty rows and margins."""
    body = body.dropna(how="all")
    columns = {}
    for place, (_, column) in enumerate(body.items()):
        name = names[place] if place < len(names) else ""
        if not name and column.isna().all():
            continue
        if place >= len(names) or not isinstance(body.index[0:0], pd.RangeIndex | pd.Index):
            row = ", ".join(map(str, body[column.notna()].iloc[0].dropna()))
            raise FormatError(
                f"the row ({row[:80]}) has more cells than the header has names. "
                "Put quotes round any cell that holds the separator."
            )
        name = name or f"Unnamed: {place}"
        columns[name] = column if column.dtype.kind != "O" else _typed(column, name, decimal)
    return pd.DataFrame(columns, copy=False).reset_index(drop=True)


def _typed(column: pd.Series, name: str, decimal: str | None) -> pd.Series:
    """A column that was read as text, as numbers if that is what all its cells hold."""
    cells = {
        cell: cell.strip() if isinstance(cell, str) else cell for cell in column.dropna().unique()
    }
    cells = {cell: None if text in MISSING else text for cell, text in cells.items()}
    words = [t for t in cells.values() if isinstance(t, str) and t.lower() not in _NO_NUMBER]
    numeric = words or any(isinstance(text, int | float) for text in cells.values())
    if numeric and all(map(_is_number, words)):
        mark = decimal_mark(words) or decimal
        if mark is None and (unclear := [word for word in words if "," in word]):
            raise FormatError(
                f"{unclear[0]!r} in column {name!r} may hold a decimal comma or a thousands "
                "separator. Say which mark is the decimal one, with decimal= or --decimal."
            )
        if all(map(_NUMBER[mark or "."].fullmatch, words)):
            plain = str.maketrans({",": "", ".": "", "\u2212": "-"} | dict.fromkeys(_SPACES, ""))
            plain[ord(mark or ".")] = "."
            cells |= {cell: None for cell, text in cells.items() if isinstance(text, str)}
            numbers = {word: float(word.translate(plain)) for word in words}
            cells |= {c: numbers.get(c.strip()) for c in cells if isinstance(c, str)}
    return column.map(cells).infer_objects()


def _is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def _are_words(row: list[str]) -> bool:
    return not any(map(_is_number, row))
