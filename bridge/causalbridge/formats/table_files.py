"""Read a table from delimited text, Parquet, Stata or xlsx."""

from __future__ import annotations

import gzip
import io
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import pandas as pd

from causalbridge.errors import BridgeError, FormatError, LimitError, require_choice
from causalbridge.formats.table_layout import (
    MISSING,
    decimal_mark,
    find_header,
    records,
    require_full_rows,
    split_lines,
    tidy,
)

MAX_BYTES = 2**31
"""The most that a compressed file may unpack to."""
MAX_CELLS = 10**9
MAX_LINE = 2**22
HINT = "if a column is missing"
"""The key, in a table's `attrs`, of a sentence on where else its columns may be."""

_SAMPLE_LINES = 200


def read_table(
    path: str | os.PathLike[str], *, sheet: str | int | None = None, decimal: str | None = None
) -> pd.DataFrame:
    """Read a table of data from a file.

    Parameters
    ----------
    path
        A ``.parquet``, ``.dta`` or ``.xlsx`` file. Any other is UTF-8 text, gzipped if it ends in
        ``.gz``, with tabs, semicolons, commas, bars or spaces between its columns.
    sheet
        The name or place of the sheet in a workbook. By default, the first that holds a table.
    decimal
        The decimal mark, ``"."`` or ``","``. Needed only if the numbers do not show it.

    Examples
    --------
    >>> from tempfile import mkdtemp
    >>> path = Path(mkdtemp(), "trial.csv")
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
                return _with_index(pd.read_stata(path).replace("", None))  # Stata's missing text.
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
    except pd.errors.ParserError as error:
        mend = "Close each quote, and quote any cell that holds the separator"
        raise FormatError(
            f"Cannot read {path}: {str(error).split(': ')[-1].strip()}. {mend}."
        ) from error
    except Exception as error:  # Each reader fails in its own ways on a damaged file.
        reason = str(getattr(error, "strerror", None) or error).strip().rstrip(".")
        raise FormatError(f"Cannot read {path}: {reason}. Check the file.") from error


def _parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    with path.open("rb") as file:
        shape = parquet.read_metadata(file)
        _require_cells(shape.num_rows, shape.num_columns)
        return _with_index(parquet.ParquetFile(file).read().to_pandas())


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    """A saved index that has a name is a variable like any other."""
    named = all(name is not None and name not in table for name in table.index.names)
    return table.reset_index(drop=not named)


def _workbook(path: Path, sheet: str | int | None, decimal: str | None) -> pd.DataFrame:
    with zipfile.ZipFile(path) as archive:
        _require_bytes(sum(part.file_size for part in archive.infolist()))
    with pd.ExcelFile(path, "openpyxl") as book:
        sheets = book.sheet_names
        for each in book.book.worksheets:  # One stray cell far off would make pandas fill the rest.
            _require_cells(each.max_row or 0, each.max_column or 0)
        if sheet is None:
            sheet = next((name for name in sheets if _holds_table(book, name)), sheets[0])
        require_choice("sheet", sheet, sheets if isinstance(sheet, str) else range(len(sheets)))
        table = _sheet(
            pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False), decimal
        )
    if len(sheets) > 1:
        table.attrs[HINT] = (
            f" This is sheet {sheet!r} of {sheets}: choose another with sheet= or --sheet."
        )
    return table


def _holds_table(book: pd.ExcelFile, sheet: str | int) -> bool:
    """Whether two rows have two cells each, as an empty sheet or a cover note has not."""
    head = pd.read_excel(book, sheet, header=None, nrows=_SAMPLE_LINES)
    return bool((head.count(axis=1) > 1).sum() > 1)


def _sheet(cells: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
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
        separator, rows, width = split_lines(head := records(_head(text)))
        first, names = find_header(rows, width)
        decimal = decimal or decimal_mark(cell for row in rows[first:] for cell in row)
        text.seek(0)
        text.read(sum(map(len, head[:first])))
        # A spare column shows a row with a cell too many, which pandas would cut or shift.
        width = max(map(len, [names, *rows[first:]])) + 1
        body = pd.read_csv(
            text,
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            decimal=decimal or ".",
            skipinitialspace=True,
            na_values=MISSING,
            keep_default_na=False,
            low_memory=False,
        )
        if separator == " " and body[len(names) - 1].hasnans:
            text.seek(0)
            text.read(sum(map(len, head[:first])))
            require_full_rows(text, len(names))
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


def _require_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise LimitError(
            f"it spans {rows:,} rows and {columns:,} columns, which is over {MAX_CELLS:,} cells. "
            "Delete those that are not needed."
        )


def _require_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(f"it unpacks to over {MAX_BYTES >> 30} GiB. Save it as Parquet.")
