"""Reading and writing graphs, in whichever format the text or the file's name calls for."""

import os
import re
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from causalbridge.errors import BridgeError, FormatError, LimitError, did_you_mean
from causalbridge.formats import dagitty, dagitty_legacy, dot, edge_lists, gml, json, tetrad
from causalbridge.formats.disk import PathLike, read_text
from causalbridge.formats.disk import write_text as write_text
from causalbridge.formats.limits import MAX_BYTES
from causalbridge.formats.losses import loss_error, require_lossless
from causalbridge.formats.tokens import BLANK
from causalbridge.graph.core import Graph


class Format(NamedTuple):
    """A module of this folder with ``parse(text)`` and a writer. It is imported when needed."""

    module: str
    suffixes: tuple[str, ...]
    header: str = "(?!)"  # How a text in this format begins, and no other does.
    writer: str = "render"


FORMATS = {
    "dagitty": Format("dagitty", (".dagitty", ".dag"), dagitty.HEADER),
    "dot": Format("dot", (".dot", ".gv"), dot.HEADER),
    "gml": Format("gml", (".gml",), gml.HEADER),
    "json": Format("json", (".json",), json.HEADER),
    "tetrad": Format("tetrad", (".txt", ".tetrad"), tetrad.HEADER),
    "csv": Format("edge_lists", (".csv",), writer="render_csv"),
    "tsv": Format("edge_lists", (".tsv",), writer="render_tsv"),
    "edgelist": Format("edge_lists", (".edgelist", ".edges")),
}


def read(path: PathLike, *, format: str | None = None) -> Graph:
    """Read a graph from a file, which may be packed as .gz.

    Parameters
    ----------
    path
        A file of dagitty, DOT, GML, Tetrad text, our JSON, an edge list, or edges as typed.
    format
        "dagitty", "dot", "gml", "json", "tetrad", "csv", "tsv" or "edgelist". By default the
        content and the suffix decide.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write(parse("X -> Y"), file := pathlib.Path(folder, "graph.dot"))
    ...     read(file)
    <Graph dag: X -> Y>
    """
    text = read_text(_checked(path))
    # Many formats are saved as .txt, so that suffix says nothing to a reader.
    hint = None if _suffix(path) == ".txt" else _format_of(path)
    try:
        return _parse(text, format, hint)
    except BridgeError as error:
        raise type(error)(f"{os.fspath(path)}: {error}") from None


def write(
    obj: Graph, path: PathLike, *, format: str | None = None, allow_loss: bool = False
) -> None:
    """Write a graph to a file. If that fails, a file that was there is untouched.

    Parameters
    ----------
    obj
        The graph.
    path
        The suffix chooses the format, and a further .gz packs the file.
    format
        Overrides the suffix. See `read` for the names.
    allow_loss
        Write what the format can hold. By default any loss raises `LossError`.
    """
    by_suffix = _format_of(_checked(path))
    if not (format := format or by_suffix):
        suffixes = " ".join(each.suffixes[0] for each in FORMATS.values())
        raise FormatError(
            f"The name {os.fspath(path)} does not say which format to write. "
            f"End it in one of {suffixes}, or name the format."
        )
    write_text(path, render(obj, format, allow_loss))


def parse(text: str, format: str | None = None) -> Graph:
    """Read a graph from text in any format, or from edges as people type them.

    >>> parse("A->B->C, A<->C")
    <Graph admg: A -> B; B -> C; A <-> C>
    """
    return _parse(text, format, None)


def render(graph: Graph, format: str, allow_loss: bool = False) -> str:
    """The graph as text. It is read back, and any difference raises `LossError`.

    >>> print(render(parse("X -> Y"), "csv"), end="")
    source,target
    X,Y
    """
    if not isinstance(graph, Graph):
        raise FormatError(f"Cannot write a {type(graph).__name__}. Pass it through cb.graph first.")
    chosen = _named(format)
    text: str = getattr(_module(chosen), chosen.writer)(graph)
    if not allow_loss:
        try:
            returned = _parse(text, None, format)
        except LimitError:
            raise
        except BridgeError as error:
            raise loss_error(format, f"the means to read it back ({error})") from None
        require_lossless(graph, returned, format)
    return text


def _parse(text: str, format: str | None, hint: str | None) -> Graph:
    if len(text) > MAX_BYTES:
        raise LimitError(f"The text is past the limit of {MAX_BYTES // 10**6} MB. Split it.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip().startswith("```"):  # Pasted from Markdown. Line numbers stay as they were.
        text = re.sub(r"(?m)^[ \t]*+```.*", "", text)
    if re.fullmatch(BLANK, text):
        raise FormatError("There is no graph in this text. Write edges such as X -> Y.")
    by_header = (name for name, each in FORMATS.items() if re.match(each.header, text))
    format = format or next(by_header, hint)
    module = _module(_named(format)) if format else None
    if module in (None, dagitty) and dagitty_legacy.recognises(text):
        module = dagitty_legacy
    graph: Graph = (module or (edge_lists if edge_lists.recognises(text) else dagitty)).parse(text)
    return graph


def _named(format: str) -> Format:
    name = str(format).lower()
    if name not in FORMATS:
        raise FormatError(f"Unknown format {format!r}. {did_you_mean(format, FORMATS)}")
    return FORMATS[name]


def _module(format: Format) -> Any:
    return import_module(f"{__package__}.{format.module}")


def _checked(path: PathLike) -> PathLike:
    if not isinstance(path, str | os.PathLike):
        raise FormatError(f"Expected the path of a file, but got a {type(path).__name__}.")
    return path


def _suffix(path: PathLike) -> str:
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def _format_of(path: PathLike) -> str | None:
    return next((name for name, each in FORMATS.items() if _suffix(path) in each.suffixes), None)
