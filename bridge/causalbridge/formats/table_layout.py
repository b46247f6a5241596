"""Find the table in a sheet as people lay it out: its separator, header, numbers and gaps."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd

from causalbridge.errors import FormatError

MISSING = ["", "*", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "<NA>"]
# Among numbers these mean that there is none. Among words they may be categories.
_NO_NUMBER = {".", "-", "--", "\u2013", "\u2014", "none", "null", "na", "n/a", "n.a.", "nan"}
_NO_NUMBER |= {"#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?"}
_SEPARATORS = ("\t", ";", ",", "|", " ")
_COMMENTS = ("#", "//")
_SUMMARY = r"((grand )?totals?|sum|mean|average):?"
_OPEN_QUOTE = re.compile(r'(^|[\t;,|])"[^"]*$')
_SPACES = " '\u00a0\u202f\u2019"
_NUMBER = {
    mark: re.compile(
        rf"[-+\u2212]?(([0-9]+|[1-9][0-9]{{0,2}}([{group}{_SPACES}][0-9]{{3}})+)([{mark}][0-9]*)?"
        rf"|[{mark}][0-9]+)([eE][-+]?[0-9]+)?"
    )
    for mark, group in (".,", ",.")
}


class Split(NamedTuple):
    separator: str
    rows: list[list[str]]
    width: int  # The most common number of cells in a row.


def records(lines: Iterable[str]) -> list[str]:
    """The `lines`, joined where a quoted cell runs on, as a wrapped heading does."""
    joined, runs_on = list[str](), False
    for line in lines:
        joined.append(joined.pop() + line if runs_on else line)
        runs_on ^= line.count('"') % 2 == 1 and (runs_on or bool(_OPEN_QUOTE.search(line)))
    return joined


def split_lines(lines: list[str]) -> Split:
    """The first lines of a file as cells, by the first separator that splits most of them."""
    best = None
    for separator in _SEPARATORS:
        split = _split(lines, separator)
        splits = split.width > 1 and not (separator == "," and _commas_are_decimal(split))
        if splits and (best is None or (separator != " " and _is_inside_cells(best, split))):
            best = split
    return best or _split(lines, "\x1f")


def find_header(rows: list[list[str]], width: int) -> tuple[int, list[str]]:
    """The place of the first row of data, and the names of the columns."""
    filled = [k for k, row in enumerate(rows) if any(row)]
    if not filled:
        raise FormatError("it is empty. Add a row of names and rows of data.")
    # A title fills few cells, even when a spreadsheet pads it out with separators.
    counts = {k: sum(map(bool, rows[k])) for k in filled if len(rows[k]) >= width}
    most = max(counts.values())
    full = [k for k, count in counts.items() if 2 * count > most or _is_indexed(rows, k)]
    while len(full) > 1 and _is_title(rows, *full[:3]):
        del full[0]
    place, names = full[0], rows[full[0]]
    above = rows[place - 1] if place - 1 in filled else []
    if _has_numbers(names) and len(above) == width - 1 and _names_a_row(above, rows[place:]):
        # R leaves out the name of the row labels, and some programs end rows with a separator.
        place, names = place - 1, ["", *above] if names[-1] else above
    elif _is_data(names, rows[place + 1 :]):
        return place, [f"X{k + 1}" for k in range(len(names))]
    elif names[0] == "#" and len(names) > width:  # As numpy's savetxt writes a header.
        names = names[1:]
    names = [name.replace("\n", " ") for name in (names[0].removeprefix("# "), *names[1:])]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise FormatError(f"two columns are named {name!r}. Rename or remove one.")
    return place + 1, names


def require_full_rows(lines: Iterable[str], width: int) -> None:
    """Raise if a row between spaces lacks a cell, since nothing tells which one."""
    short = None
    for line in lines:
        cells = line.split()
        if len(cells) >= width and short:
            raise FormatError(
                f"the row ({short[:80]}) has fewer cells than the header has names. "
                "Write NA where a value is missing."
            )
        if 1 < len(cells) < width and _has_numbers(cells) and not cells[0].startswith(_COMMENTS):
            short = " ".join(cells)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the `cells` must be using, if any shows it."""
    readings = ([mark for mark in ".," if _NUMBER[mark].fullmatch(cell)] for cell in cells)
    votes = Counter(marks[0] for marks in readings if len(marks) == 1)
    return max(votes, key=votes.__getitem__, default=None)


def tidy(body: pd.DataFrame, names: list[str], decimal: str | None) -> pd.DataFrame:
    """`body` under its `names`, with numbers as numbers, and without empty rows and margins."""
    body = _without_notes(body.dropna(how="all"), names)
    columns = {}
    for place, (_, column) in enumerate(body.items()):
        name = names[place] if place < len(names) else ""
        if not name and column.isna().all():
            continue
        if place >= len(names):
            row = ", ".join(map(str, body[column.notna()].iloc[0].dropna()))
            raise FormatError(
                f"the row ({row[:80]}) has more cells than the header has names. "
                "Put quotes round any cell that holds the separator."
            )
        name = name or f"Unnamed: {place}"
        columns[name] = _whole(
            _typed(column, name, decimal) if column.dtype.kind == "O" else column
        )
    return pd.DataFrame(columns, copy=False).reset_index(drop=True)


def _split(lines: list[str], separator: str) -> Split:
    if separator == " ":
        lines = [" ".join(filter(None, re.split(r"[ \t\n]", line))) for line in lines]
    try:
        rows = [next(csv.reader([ln], delimiter=separator, skipinitialspace=True)) for ln in lines]
    except csv.Error:  # A whole wide line was taken for one cell.
        rows = [[line] for line in lines]
    rows = [[cell.strip() for cell in row] for row in rows]
    data = [row for row in rows if any(row) and not row[0].startswith(_COMMENTS)] or rows
    widths = Counter(len(row) for row in reversed(data) if any(row))
    return Split(separator, rows, max(widths, key=widths.__getitem__, default=1))


def _is_inside_cells(inner: Split, outer: Split) -> bool:
    """Whether `inner` only cuts up lists, such as "a;b", in the cells that `outer` gives."""
    few, more = (
        {k for k, row in enumerate(split.rows) if len(row) == split.width}
        for split in (inner, outer)
    )
    headless = any(map(str.isdigit, "".join(inner.rows[min(few)])))
    return few < more and (headless or outer.width > inner.width)


def _commas_are_decimal(split: Split) -> bool:
    """Whether commas leave the first line whole, and below it stand only inside numbers."""
    first, *rest = (",".join(row) for row in split.rows if any(row))
    numbers = (part for line in rest for part in line.split() if "," in part)
    return "," not in first and all(map(_NUMBER[","].fullmatch, numbers))


def _is_indexed(rows: list[list[str]], place: int) -> bool:
    """Whether this is the header of one column, beside row labels that have no name."""
    return len(rows[place]) == 2 and not rows[place][0] and not _has_numbers(rows[place])


def _is_title(rows: list[list[str]], place: int, then: int, last: int | None = None) -> bool:
    """Whether a row that has cells enough stands above a better header, which is `then`."""
    row, below = rows[place], rows[then]
    if _has_numbers(below) and not below[0].startswith(_COMMENTS):
        return False
    # A lone # may name a column, or start the header that numpy's savetxt writes.
    if row[0] != "#" and (row[0].startswith(_COMMENTS) or (row[-1] and len(row) > len(below))):
        return True
    apart = row[0].startswith((*_COMMENTS, "sep=")) or not any(rows[place + 1])
    return apart and last is not None and (_has_numbers(rows[last]) or _is_title(rows, then, last))


def _names_a_row(names: list[str], rows: list[list[str]]) -> bool:
    """Whether `names` is one short because rows start with a label or end with a separator."""
    labels = [row[0] for row in rows if any(row)]
    labelled = len(set(labels)) == len(labels) and not decimal_mark(labels)
    return not _has_numbers(names) and (labelled or not rows[0][-1])


def _is_data(row: list[str], below: list[list[str]]) -> bool:
    """Whether a first row holds values: numbers, and words that recur in their columns.

    Whole numbers that all differ are taken for names.
    """
    cells = [cell for cell in row if cell]
    numeric = _has_numbers(cells) and all(
        _is_number(cell)
        or cell in MISSING
        or any(r[k : k + 1] == [cell] for r in below if r != row)
        for k, cell in enumerate(row)
    )
    return numeric and (not all(map(str.isdigit, cells)) or len(set(cells)) < len(cells))


def _without_notes(body: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Drop comments, repeats of the header, and the totals and lines of text under the data."""
    start = next((place for place, name in enumerate(names) if name), 0)
    if body.empty or (first := body.iloc[:, start]).dtype.kind != "O":
        return body
    text = first.astype(str).str.strip()
    alone = body.count(axis=1).eq(1) & (sum(map(bool, names)) > 1)
    # A lone cell that is a number or a word met higher up belongs to a row with gaps.
    lone = body[alone].stack().dropna().astype(str).str.strip().droplevel(1)
    worded = ~lone.str.match(r"[-+.\d]") & ~lone.isin(text[~alone])
    under = alone[::-1].cummin() & worded.reindex(body.index, fill_value=False)
    notes = alone & text.str.startswith(_COMMENTS) | under
    repeats = text.eq(names[start])
    for place, name in enumerate(names):
        repeats &= (
            not name or not repeats.any() or body.iloc[:, place].astype(str).str.strip().eq(name)
        )
    body, text = body[~(notes | repeats)], text[~(notes | repeats)]
    # A word such as "total" that also occurs higher up is a category.
    summaries = text.tail(4).str.fullmatch(_SUMMARY, case=False, na=False)[::-1].cummin()
    labels = text.tail(int(summaries.sum()))
    return body if text.isin(labels).sum() > len(labels) else body.drop(labels.index)


def _typed(column: pd.Series, name: str, decimal: str | None) -> pd.Series:
    """A column that was read as text, as numbers if that is what all its cells hold."""
    cells: dict[Any, Any] = {cell: cell for cell in column.dropna().unique()}
    texts = {cell: cell.strip() for cell in cells if isinstance(cell, str)}
    cells |= {cell: None if text in MISSING else text for cell, text in texts.items()}
    words = [t for t in texts.values() if t not in MISSING and t.lower() not in _NO_NUMBER]
    if (words or len(texts) < len(cells)) and all(map(_is_number, words)):
        mark = decimal_mark(words) or decimal
        if mark is None and (unclear := [word for word in words if "," in word]):
            raise FormatError(
                f"{unclear[0]!r} in column {name!r} may hold a decimal comma or a thousands "
                "separator. Say which mark is the decimal one, with decimal= or --decimal."
            )
        if all(map(_NUMBER[mark or "."].fullmatch, words)):
            plain = str.maketrans(
                dict.fromkeys(_SPACES + ".,", "") | {mark or ".": ".", "\u2212": "-"}
            )
            numbers = {word: float(word.translate(plain)) for word in words}
            cells |= {cell: numbers.get(text, float("nan")) for cell, text in texts.items()}
    return column.map(cells).infer_objects()


def _whole(column: pd.Series) -> pd.Series:
    """Floats that are all whole as integers, since an empty row must not change a column's type."""
    if column.dtype.kind != "f" or not all(map(float.is_integer, column.head(20).tolist())):
        return column
    whole = (column.round() == column).all() and column.abs().max() < 2**53
    return column.astype("int64") if whole else column


def _is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def _has_numbers(row: list[str]) -> bool:
    return any(map(_is_number, row))
