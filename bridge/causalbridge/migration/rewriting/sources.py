"""A script or notebook as one text of Python, and the way back to the file's own bytes."""

import io
import json
import re
import tokenize
from collections.abc import Sequence
from typing import Any

from libcst import CSTLogicError, ParserSyntaxError

from causalbridge.errors import FormatError
from causalbridge.migration.rewriting.installed import parse

BEYOND_LIBCST = ParserSyntaxError, CSTLogicError
"""What it raises for sound code, such as two t-strings side by side."""
UNREADABLE = SyntaxError, ValueError, RecursionError, MemoryError, *BEYOND_LIBCST
_STAND_IN = "_causalbridge_masked_{}_"
_BOUNDARY = "_causalbridge_cell_\n"
_TIMED = re.compile(r"%(?:time|timeit|prun)(?:\s+-[nr]\s*\d+|\s+-[oq])*\s+(?=\w)")
_MAGIC = re.compile(r"[%!?]|[\w, ]+=\s*[%!]|.*\?\s*$|(?:pip|conda|cd|ls|pwd)\b")
_PYTHON_CELL = re.compile(r"\s*%%(?:time|timeit|capture|prun)\b")


def lines_of(text: str) -> list[str]:
    """Lines as Python counts them. `str.splitlines` also breaks at form feeds and the like."""
    return list(io.StringIO(text, newline=""))


class Script:
    """`cells` holds the text under each cell's number, which for a script is `None`."""

    def __init__(self, data: bytes) -> None:
        parse(data)
        self._encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        self.code = data.decode(self._encoding)
        if self.code.encode(self._encoding) != data:
            raise FormatError("its encoding would not be written back alike. Save it as UTF-8")
        self.cells: dict[int | None, str] = {None: self.code}
        self.masked: list[str] = []
        self.unread: list[int] = []

    def split(self, code: str) -> dict[int | None, str]:
        return {None: code}

    def locate(self, line: int) -> tuple[int | None, int]:
        return None, line

    def encode(self, cells: dict[int | None, str]) -> bytes:
        return cells[None].encode(self._encoding)


class Notebook:
    """The code cells in order, with a stand-in for each piece that is not Python."""

    def __init__(self, data: bytes) -> None:
        self._text = data.decode()
        self._spans = _source_spans(self._text)
        self.cells: dict[int | None, str] = {
            number: "".join(json.loads(self._text[span])) for number, span in self._spans.items()
        }
        self.masked: list[str] = []
        self.unread: list[int] = []
        """The cells with a syntax error."""
        self._code = {n: self._python(n, self.cells[n]) + "\n" for n in self._spans}
        self.code = "".join(code + _BOUNDARY for code in self._code.values())

    def _mask(self, text: str) -> str:
        self.masked.append(text)
        return _STAND_IN.format(len(self.masked) - 1)

    def _python(self, number: int, cell: str) -> str:
        if cell.lstrip().startswith("%%") and not _PYTHON_CELL.match(cell):
            return self._mask(cell)
        lines = lines_of(cell)
        while True:  # Only a line that Python refuses is a magic: `% x` may continue a sum.
            try:
                parse("".join(lines))
                return "".join(lines)
            except SyntaxError as error:
                at = min(error.lineno or 1, len(lines)) - 1
            while at > 0 and not _MAGIC.match(lines[at].lstrip()):
                at -= 1  # A quote in a magic can put the error further down.
            text = lines[at].strip()
            if timed := _TIMED.match(text):
                lines[at] = lines[at].replace(timed[0], self._mask(timed[0]) + ";", 1)
            elif _MAGIC.match(text):
                while text.endswith("\\") and "".join(lines[at + 1 : at + 2]).strip():
                    lines[at] = lines[at].replace(text, self._mask(text[:-1]) + ";\\", 1)
                    at, text = at + 1, lines[at + 1].strip()
                lines[at] = lines[at].replace(text, self._mask(text), 1)
            else:
                self.unread.append(number)
                return self._mask(cell)

    def split(self, code: str) -> dict[int | None, str]:
        def unmask(found: re.Match[str]) -> str:
            return self.masked[int(found[1])]

        cells = (cell.removesuffix("\n") for cell in code.split(_BOUNDARY)[:-1])
        restored = (re.sub(_STAND_IN.format(r"(\d+)") + ";?", unmask, cell) for cell in cells)
        return dict(zip(self.cells, restored, strict=True))

    def locate(self, line: int) -> tuple[int | None, int]:
        for number, code in self._code.items():
            if line <= (length := len(lines_of(code)) + 1):
                return number, line
            line -= length
        raise IndexError(line)

    def encode(self, cells: dict[int | None, str]) -> bytes:
        """Only the changed sources are written anew, so all else stays to the byte."""
        text, escaped = self._text, self._text.isascii()
        for number, span in reversed(self._spans.items()):
            if cells[number] != self.cells[number]:
                new = _like(text[span], lines_of(cells[number]), escaped)
                text = text[: span.start] + new + text[span.stop :]
        return text.encode()


def _source_spans(text: str) -> dict[int, slice]:
    """Where each code cell's source lies in the JSON, by the cell's number from 1."""
    spans, outline, end = list[slice](), [], 0
    for key in re.finditer(r'"source"\s*:\s*(?=["\[])', text):
        if key.start() >= end:
            outline += [text[end : key.end()], str(len(spans))]
            end = json.JSONDecoder().raw_decode(text, key.end())[1]
            spans.append(slice(key.end(), end))
    notebook: Any = json.loads("".join([*outline, text[end:]]).removeprefix("\ufeff"))
    try:
        cells = enumerate(notebook["cells"], 1)
        found = {n: spans[cell["source"]] for n, cell in cells if cell["cell_type"] == "code"}
        for span in found.values():
            "".join(json.loads(text[span]))
    except (LookupError, TypeError):
        raise FormatError("it is not a notebook of format 4. Save it again in Jupyter") from None
    return found


def _like(old: str, lines: Sequence[str], escaped: bool) -> str:
    """`lines` as JSON in the style of `old`."""
    if not old.startswith("["):
        return json.dumps("".join(lines), ensure_ascii=escaped)
    inside = old[1:-1]
    lead, tail = inside[: -len(inside.lstrip())], inside[len(inside.rstrip()) :]
    separator = "," + (lead or (" " if '", "' in old else ""))
    return f"[{lead}{separator.join(json.dumps(s, ensure_ascii=escaped) for s in lines)}{tail}]"
