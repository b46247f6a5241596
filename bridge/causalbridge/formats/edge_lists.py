"""Edge lists: a row for each edge, with commas, semicolons, tabs, bars or spaces between cells."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from causalbridge.errors import FormatError
from causalbridge.formats.attributes import spellings
from causalbridge.formats.marks import MARK, WORDS, read_mark
from causalbridge.formats.tokens import excerpt
from causalbridge.formats.twins import require_declared, twins
from causalbridge.graph.core import Graph
from causalbridge.graph.origins import ORIGINS

_HEADINGS = [
    *[("source", "target"), ("from", "to"), ("cause", "effect"), ("parent", "child")],
    *[
        ("src", "dst"),
        ("start", "end"),
        ("tail", "head"),
        ("source", "destination"),
        ("origin", "destination"),
    ],
    *[(f"{stem}1", f"{stem}2") for stem in ("node", "var", "variable", "vertex")],
]
_MARK_HEADINGS = ("mark", "type", "edgetype", "arrow")
_TOP = 20  # How many lines may hold titles and the header.
_WORD_FOR = {mark: word for word, mark in WORDS.items()}
# A leading apostrophe keeps a spreadsheet from running a name, and us from skipping it.
_GUARDED = re.compile(r"'*[-=+@#]")
_NUMBER = re.compile(r"[-+]?[\d.,]++(?:[eE][-+]?\d++)?")

_COMMENT = re.compile(r"^[ \t]*+#.*|\Asep=.$", re.MULTILINE)  # Excel may begin with sep=;
_STATEMENT = re.compile(r"->|<-|--|-[o@]\s|[→←↔\[]|\{(?!['}])")

Row = tuple[int, list[str]]


class _Header(NamedTuple):
    separator: str
    cells: list[str]
    source: int
    target: int
    mark: int | None
    origin: int | None


def recognises(text: str) -> bool:
    """Whether `text` is rows of cells, and not statements such as ``A -> B`` or ``A; B``."""
    lines = _top(text)
    header = _header(lines)
    if header and len(header.cells) > 2:
        return True
    if any(re.search(rf"[,;](?:{MARK})(?:[,;]|$)", line) for line in lines):
        return True
    return bool(header or len(lines) > 1) and not _STATEMENT.search(_COMMENT.sub("", text))


def parse(text: str) -> Graph:
    """Read an edge list. A row with one name is a node without edges.

    >>> parse("from,to,type\\nX,Y,directed\\nX,Y,<->\\nW")
    <Graph admg: X -> Y; X <-> Y; W>
    """
    lines = _top(text)
    header = _header(lines)
    nodes, edges, origins, alone = [], [], {}, set()
    rows = _headed(text, header) if header else ((*row, "") for row in _unheaded(text, lines))
    for number, a, mark, b, origin in rows:
        names = [_unguard(name) for name in (a, b) if name]
        nodes += names
        if not (known := read_mark(mark or "->")):
            raise _bad_row(number, [a, b], f"has the mark {excerpt(mark)}. Write -> <-> or --")
        if len(names) == 2:
            edges.append((names[0], known, names[1]))
            if origin.lower() in ORIGINS:
                origins[edges[-1]] = origin
        else:
            alone.update(names)
    if nodes and not (header or edges):
        raise FormatError("No row has two names. Give each edge's source and target.")
    require_declared(dict.fromkeys(nodes), alone, "give each a row of its own as well")
    first = edges[0][::2] if edges and not header else ()
    if list(first) == nodes[:2] and _looks_like_heading(nodes[:2], nodes[2:]):
        raise FormatError(
            f"The first row, {excerpt(', '.join(nodes[:2]))}, may be a header or an edge, as no "
            "other row has its names. Head the columns source and target."
        )
    return Graph(edges, nodes, origins=origins)


def _looks_like_heading(first: list[str], others: list[str]) -> bool:
    words = all(re.search(r"[^\W\d]{3}", name) for name in first)
    return words and len(set(others)) < len(others) and set(first).isdisjoint(others)


def _render(graph: Graph, separator: str) -> str:
    marked = any(mark != "->" for _, mark, _ in graph.edges)
    joined = {name for edge in graph.edges for name in edge[::2]}
    written = spellings(graph, r"[\r\n]|^\s|\s$|^$")
    cell = {name: "'" * bool(_GUARDED.match(text)) + text for name, text in written.items()}
    rows = [["source", "target", "mark", "origin"]]
    for a, mark, b in graph.edges:
        origin = graph.origins.get((a, mark, b), "")
        rows.append([cell[a], cell[b], _WORD_FOR.get(mark, mark), origin])
    alike = {text for group in twins(written.values()) for text in group}
    alone = (name for name in graph.nodes if name not in joined or written[name] in alike)
    rows += [[cell[name], "", "", ""] for name in alone]
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator="\n")
    writer.writerows(row[: 4 if graph.origins else 2 + marked] for row in rows)
    return out.getvalue()


render = partial(_render, separator=" ")
render_csv = partial(_render, separator=",")
render_tsv = partial(_render, separator="\t")


def _top(text: str) -> list[str]:
    lines = re.finditer(r"(?m)^[ \t]*+\S.*", _COMMENT.sub("", text))
    return [line[0] for line in islice(lines, _TOP)]


def _rows(text: str, separator: str) -> Iterator[Row]:
    """Each row with its line number, but for comments, empty rows and empty cells at the end."""
    source = io.StringIO(_COMMENT.sub("", text))
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if any("\n" in cell for cell in row):
                raise _bad_row(reader.line_num, row, "ends a name that spans lines. Check quotes")
            if cells:
                yield reader.line_num, cells
    except csv.Error as error:
        raise FormatError(f"Line {reader.line_num} is not a row of cells: {error}.") from None


def _header(lines: list[str]) -> _Header | None:
    for line, separator in product(lines, "\t,;| "):
        cells = next(csv.reader([line[:2000]], delimiter=separator, skipinitialspace=True))
        keys = [re.sub(r"[\s_.]", "", cell.lower()) for cell in cells]
        for source, target in _HEADINGS:
            sentence = separator == " " and len(line.split()) > 4
            if source in keys and target in keys and not (sentence or _STATEMENT.search(line)):
                mark = next((keys.index(key) for key in _MARK_HEADINGS if key in keys), None)
                _, cells = next(_rows(line, separator))
                origin = keys.index("origin") if "origin" in keys and source != "origin" else None
                ends = keys.index(source), keys.index(target)
                return _Header(separator, cells, *ends, mark, origin)
    return None


def _headed(text: str, header: _Header) -> Iterator[tuple[int, str, str, str, str]]:
    """The line, source, mark, target and origin of each row below the header."""
    width, ends = len(header.cells), (header.source, header.target)
    rows = _rows(text, header.separator)
    for number, cells in rows:
        if cells == header.cells:
            break
        if len(cells) == width:
            raise _bad_row(number, cells, "may be a title or an edge. Put the header above it")
    for number, cells in rows:
        if len(cells) > width:
            raise _bad_row(number, cells, "has more cells than the header. Quote its names")
        row: dict[int | None, str] = defaultdict(str, enumerate(cells))
        marks = (cell for k, cell in enumerate(cells) if k not in ends and read_mark(cell))
        mark = next(marks, "") if header.mark is None else row[header.mark]
        yield number, row[header.source], mark, row[header.target], row[header.origin]


def _unheaded(text: str, lines: list[str]) -> Iterator[tuple[int, str, str, str]]:
    separator = max("\t,;|", key=lambda sign: sum(sign in line for line in lines))
    if not any(separator in line for line in lines) or re.search(r" \{['}]", lines[0]):
        separator, text = " ", text.replace("\t", " ")
    for number, cells in _rows(text, separator):
        match [cell for cell in cells if cell]:
            case [a] if not re.search(r"[\s,;<>]|--", a):
                yield number, a, "", ""
            case [a, b] if not read_mark(a) and not read_mark(b):
                yield number, a, "", b
            case [a, mark, b] if read_mark(mark):
                yield number, a, mark, b
            case [a, b, mark] if read_mark(mark):
                yield number, a, mark, b
            case [a, b, weight] if _NUMBER.fullmatch(weight):
                yield number, a, "", b
            # networkx writes each edge's attributes as a dict.
            case [a, b, data, *_] if data[0] == "{" and "'mark'" not in "".join(cells):
                yield number, a, "", b
            case _:
                raise _bad_row(
                    number,
                    cells,
                    "is not an edge. Give two names and perhaps a mark, or add a header that names "
                    "the source and target. For an adjacency matrix, use cb.from_matrix",
                )


def _unguard(cell: str) -> str:
    return cell[1:] if cell[0] == "'" and _GUARDED.match(cell) else cell


def _bad_row(number: int, cells: list[str], fault: str) -> FormatError:
    return FormatError(f"The row at line {number}, {excerpt(', '.join(cells))}, {fault}.")
