"""Edge lists: a row for each edge, with commas, semicolons, tabs, bars or spaces between cells."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from causalbridge.errors import FormatError
from causalbridge.formats.marks import MARK, WORDS, read_mark
from causalbridge.formats.tokens import excerpt
from causalbridge.graph.core import Graph

_HEADINGS = [
    *[("source", "target"), ("from", "to"), ("cause", "effect"), ("parent", "child")],
    *[("src", "dst"), ("tail", "head"), ("source", "destination"), ("origin", "destination")],
    *[(f"{stem}1", f"{stem}2") for stem in ("node", "var", "variable", "vertex")],
]
_MARK_HEADINGS = ("mark", "type", "edge", "edgetype", "arrow", "direction", "interaction", "e")
_TOP = 20  # How many lines may hold titles and the header.
_WORD_FOR = {mark: word for word, mark in WORDS.items()}
# A leading apostrophe keeps a spreadsheet from running a name, and us from skipping it.
_GUARDED = re.compile(r"'*[-=+@#\s]")
_NUMBER = re.compile(r"[-+]?[\d.,]++(?:[eE][-+]?\d++)?|\{.*|")  # networkx writes {'weight': 1}.

Row = tuple[int, list[str]]


def recognises(text: str) -> bool:
    """Whether `text` is rows of cells, and not statements such as ``A -> B`` or ``A; B``."""
    lines = _top(text)
    if _header(lines) or any(re.search(rf"[,;](?:{MARK})(?:[,;]|$)", line) for line in lines):
        return True
    return len(lines) > 1 and not re.search(
        r"->|<-|--|-[o@]\s|[→←↔\[]|\{(?!['}])", "\n".join(lines)
    )


def parse(text: str) -> Graph:
    """Read an edge list. A row with one name is a node without edges.

    >>> parse("from,to,type\\nX,Y,directed\\nX,Y,<->\\nW")
    <Graph admg: X -> Y; X <-> Y; W>
    """
    lines = _top(text)
    if header := _header(lines):
        separator, headings, columns = header
        rows = _rows(text, separator)
        next((row for row in rows if row[1] == headings), None)
    else:
        separator = max("\t,;|", key=lambda sign: sum(sign in line for line in lines))
        separator = separator if any(separator in line for line in lines) else " "
        rows = _rows(text.replace("\t", " ") if separator == " " else text, separator)
    nodes, edges = [], []
    for number, cells in rows:
        if header:
            if len(cells) > len(headings):
                raise _bad_row(number, cells, "has more cells than the header. Quote its names")
            a, b, mark = (cells[k] if k is not None and k < len(cells) else "" for k in columns)
        else:
            a, b, mark = _unheaded(number, cells)
        names = [_unguard(name) for name in (a, b) if name]
        nodes += names
        if not (known := read_mark(mark or "->")):
            raise _bad_row(number, cells, f"has the mark {excerpt(mark)}. Write -> <-> or --")
        if len(names) == 2:
            edges.append((names[0], known, names[1]))
        elif not header and not edges and " " in a:
            raise _bad_row(number, cells, "may be a title or a node. Add a header: source,target")
    return Graph(edges, nodes)


def _render(graph: Graph, separator: str) -> str:
    marked = any(mark != "->" for _, mark, _ in graph.edges)
    joined = {name for edge in graph.edges for name in edge[::2]}
    cell = {name: "'" * bool(_GUARDED.match(str(name))) + str(name) for name in graph.nodes}
    rows = [["source", "target", "mark"]]
    rows += [[cell[a], cell[b], _WORD_FOR.get(mark, mark)] for a, mark, b in graph.edges]
    rows += [[cell[name], "", ""] for name in graph.nodes if name not in joined]
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator="\n")
    writer.writerows(row[: 2 + marked] for row in rows)
    return out.getvalue()


render = partial(_render, separator=" ")
render_csv = partial(_render, separator=",")
render_tsv = partial(_render, separator="\t")


def _top(text: str) -> list[str]:
    return [line[1] for line in islice(re.finditer(r"(?m)^[ \t]*+([^#\s].*)", text), _TOP)]


def _rows(text: str, separator: str) -> Iterator[Row]:
    """Each row with its line number, but for comments, empty rows and empty cells at the end."""
    source = io.StringIO(re.sub(r"(?m)^[ \t]*+#.*", "", text))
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


def _header(lines: list[str]) -> tuple[str, list[str], tuple[int, int, int | None]] | None:
    """The separator, the header's cells, and the columns of the source, target and mark."""
    for line in lines:
        for separator in "\t,;| ":
            cells = next(csv.reader([line[:2000]], delimiter=separator, skipinitialspace=True))
            keys = [re.sub(r"[\s_.]", "", cell.lower()) for cell in cells]
            for source, target in _HEADINGS:
                if source in keys and target in keys and not re.search(MARK, line):
                    mark = next((keys.index(key) for key in _MARK_HEADINGS if key in keys), None)
                    headings = next(_rows(line, separator))[1]
                    return separator, headings, (keys.index(source), keys.index(target), mark)
    return None


def _unheaded(number: int, cells: list[str]) -> tuple[str, str, str]:
    match [cell for cell in cells if cell]:
        case [a]:
            return a, "", ""
        case [a, b]:
            return a, b, ""
        case [a, mark, b] if read_mark(mark):
            return a, b, mark
        case [a, b, mark] if read_mark(mark):
            return a, b, mark
        case [a, b, weight, *more] if _NUMBER.fullmatch(weight) and (not more or weight[0] == "{"):
            return a, b, ""
    raise _bad_row(
        number,
        cells,
        "is not an edge. Give two names and perhaps a mark, or add a header that names the source "
        "and target. For an adjacency matrix, use cb.from_matrix",
    )


def _unguard(cell: str) -> str:
    return cell[1:] if cell[0] == "'" and _GUARDED.match(cell) else cell


def _bad_row(number: int, cells: list[str], fault: str) -> FormatError:
    return FormatError(f"The row at line {number}, {excerpt(', '.join(cells))}, {fault}.")
