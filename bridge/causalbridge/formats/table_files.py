"""Read a table from delimited text, Parquet, Stata or xlsx."""

from __future__ import annotations

import csv
import gzip
import io
import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import pandas as pd

from causalbridge.errors import BridgeError, FormatError, LimitError, require_choice
from causalbridge.formats.table_layout import MISSING, decimal_mark, find_header, tidy

MAX_BYTES = 2**31
"""The most that a compressed file may unpack to."""
MAX_CELLS = 10**9
MAX_LINE = 2**22

_SEPARATORS = ("\t", ";", ",", "|", " ")
_SAMPLE_LINES = 200
_DIGITS = re.compile(r"[-+\d\s,.eE*]+")


def read_table(
    path: str | os.PathLike[str], *, sheet: str | int = 0, decimal: str | None = None
) -> pd.DataFrame:
    """Read a table of data from a file.

    Parameters
    ----------
    path
        A ``.parquet``, ``.dta`` or ``.xlsx`` file. Any other is UTF-8 text, gzipped if it ends in
        ``.gz``, with tabs, semicolons, commas, bars or spaces between its columns.
    sheet
        The name or place of the sheet in a workbook.
    decimal
        The decimal mark, ``"."`` or ``","``. Needed only if the numbers do not show it.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "trial.csv"
    >>> _ = path.write_text("Trial of May\\n\\ndose;gain\\n1;0,5\\n2;*\\n")
    >>> read_table(path)
       dose  gain
    0     1   0.5
    1     2   NaN
    """
    require_choice("decimal mark", decimal, (None, ".", ","))
    path = Path(path).expanduser()
    try:
        match path.suffix.lower():
            case ".parquet" | ".pq":
                return _parquet(path)
            case ".dta":
                return _with_index(pd.read_stata(path))
            case ".xlsx" | ".xlsm":
                return _workbook(path, sheet, decimal)
            case ".xls" | ".ods" | ".sav" | ".rds" | ".rdata" | ".pkl" | ".json" | ".zip":
                raise FormatError("this kind of file is not read. Save it as CSV, xlsx or Parquet.")
        return _delimited(path, decimal)
    except BridgeError as error:
        raise type(error)(f"Cannot read {path}: {error}") from None
    except UnicodeDecodeError as error:
        raise FormatError(f"Cannot read {path}: it is not UTF-8 text. Save it as UTF-8.") from error
    except MemoryError:
        raise
    except Exception as error:  # Each reader fails in its own ways on a damaged file.
        reason = str(getattr(error, "strerror", None) or error).strip().rstrip(".")
        raise FormatError(f"Cannot read {path}: {reason}. Check the file.") from error


def _parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    with path.open("rb") as file:
        shape = parquet.read_metadata(file)
        _require_cells(shape.num_rows * shape.num_columns)
        return _with_index(parquet.ParquetFile(file).read().to_pandas())


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    """A saved index that has a name is a variable like any other."""
    named = all(name is not None and name not in table for name in table.index.names)
    return table.reset_index(drop=not named)


def _workbook(path: Path, sheet: str | int, decimal: str | None) -> pd.DataFrame:
    with zipfile.ZipFile(path) as archive:
        _require_bytes(sum(part.file_size for part in archive.infolist()))
    cells = pd.read_excel(path, sheet, header=None, dtype=object, na_filter=False)
    rows = [[str(cell).strip() for cell in row] for row in cells.head(_SAMPLE_LINES).to_numpy()]
    first, names = find_header(rows, cells.shape[1])
    body = cells[first:]
    typed = [cell for cell in body.head(_SAMPLE_LINES).to_numpy().flat if isinstance(cell, str)]
    body = body.mask(body.isin(MISSING)).infer_objects()
    return tidy(body, names, decimal or decimal_mark(typed))


def _delimited(path: Path, decimal: str | None) -> pd.DataFrame:
    packed = path.suffix.lower() == ".gz"
    with gzip.open(path) if packed else path.open("rb") as raw:
        if packed:
            _require_bytes(raw.seek(MAX_BYTES + 1))
            raw.seek(0)
        text = io.TextIOWrapper(raw if raw.seekable() else io.BytesIO(raw.read()), "utf-8-sig")
        lines = list(_head(text))
        splits = (_split(lines, separator) for separator in _SEPARATORS)
        separator, rows, width = next(filter(_is_table, splits), None) or _split(lines, "\x1f")
        first, names = find_header(rows, width)
        decimal = decimal or decimal_mark(cell for row in rows[first:] for cell in row)
        text.seek(0)
        for _ in range(first):
            text.readline()
        # The spare column shows a row with a cell too many, which pandas would cut or shift.
        body = pd.read_csv(
            text,
            sep=r"\s+" if separator == " " else separator,
            names=range(max(len(names), *map(len, rows[first:]), 0) + 1),
            decimal=decimal or ".",
            skipinitialspace=True,
            na_values=MISSING,
            keep_default_na=False,
            low_memory=False,
        )
    return tidy(body, names, decimal)


def _head(text: IO[str]) -> Iterator[str]:
    room = 4 * MAX_LINE
    for _ in range(_SAMPLE_LINES):
        if room < 0 or not (line := text.readline(MAX_LINE)):
            return
        if len(line) == MAX_LINE:
            raise LimitError(f"a line is over {MAX_LINE:,} characters long. Save it as Parquet.")
        if "\0" in line:
            raise FormatError("it is not UTF-8 text. Save it as UTF-8 CSV.")
        room -= len(line)
        yield line


def _split(lines: list[str], separator: str) -> tuple[str, list[list[str]], int]:
    """The cells of each line, and the most common number of them."""
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    try:
        rows = [next(csv.reader([ln], delimiter=separator, skipinitialspace=True)) for ln in lines]
    except csv.Error:  # A whole wide line taken for one cell.
        return separator, [], 1
    rows = [[cell.strip() for cell in row] for row in rows]
    widths = Counter(len(row) for row in reversed(rows) if any(row))
    return separator, rows, max(widths, key=widths.__getitem__, default=1)


def _is_table(split: tuple[str, list[list[str]], int]) -> bool:
    """Whether the separator splits the rows, and the names above them too."""
    separator, rows, width = split
    filled = [row for row in rows if any(row)]
    first = next((k for k, row in enumerate(filled) if len(row) == width), 0)
    # Commas that leave the line of names whole, above cells such as "5 2", are decimal marks.
    decimal = separator == "," and first > 0 and _DIGITS.fullmatch(",".join(filled[first]))
    return width > 1 and not decimal


def _require_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(f"it unpacks to over {MAX_BYTES >> 30} GiB. Save it as Parquet.")


def _require_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise LimitError(f"it has over {MAX_CELLS:,} cells. Keep fewer rows or columns.")
