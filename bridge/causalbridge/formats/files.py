"""Reading and writing graphs and networks, in the format that the text or file's name calls for."""

from __future__ import annotations

import os
import re
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from causalbridge.errors import BridgeError, FormatError, LimitError, did_you_mean
from causalbridge.formats import dagitty, dagitty_legacy, dot, edge_lists, gml, json, tetrad
from causalbridge.formats.disk import PathLike, read_text
from causalbridge.formats.disk import write_text as write_text
from causalbridge.formats.limits import MAX_BYTES
from causalbridge.formats.losses import loss_error, require_lossless
from causalbridge.formats.tokens import BLANK
from causalbridge.graph.core import Graph

if TYPE_CHECKING:  # A network needs numpy, which a graph does without.
    from causalbridge.network.core import Network

_BIF_HEADER = rf'{BLANK}(?i:network|variable)\s++(?:"[^"\n]*+"|[\w.-]++)\s*+\{{'


class Format(NamedTuple):
    """A module of this folder with ``parse(text)`` and a writer. It is imported when needed."""

    module: str
    suffixes: tuple[str, ...]
    header: str = "(?!)"  # How a text in this format begins, and no other does.
    writer: str = "render"
    holds: tuple[str, ...] = ("graph",)  # Or the kinds of network.


FORMATS = {
    "dagitty": Format("dagitty", (".dagitty", ".dag"), dagitty.HEADER),
    "dot": Format("dot", (".dot", ".gv"), dot.HEADER),
    "gml": Format("gml", (".gml",), gml.HEADER),
    "json": Format("json", (".json",), json.HEADER, holds=("graph", "discrete", "linear")),
    "tetrad": Format("tetrad", (".txt", ".tetrad"), tetrad.HEADER),
    "csv": Format("edge_lists", (".csv",), writer="render_csv"),
    "tsv": Format("edge_lists", (".tsv",), writer="render_tsv"),
    "edgelist": Format("edge_lists", (".edgelist", ".edges")),
    "bif": Format("bif", (".bif",), _BIF_HEADER, holds=("discrete",)),
}


def read(path: PathLike, *, format: str | None = None) -> Graph | Network:
    """Read a graph, or a network if there are tables or coefficients, from a file or its .gz.

    Parameters
    ----------
    path
        A file of dagitty, DOT, GML, Tetrad text, BIF, our JSON, an edge list, or edges as typed.
    format
        "dagitty", "dot", "gml", "json", "tetrad", "csv", "tsv", "edgelist" or "bif". By default
        the content and the suffix decide.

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
    obj: Graph | Network, path: PathLike, *, format: str | None = None, allow_loss: bool = False
) -> None:
    """Write a graph or network to a file. If that fails, a file that was there is untouched.

    Parameters
    ----------
    obj
        The graph or network. Only BIF and JSON hold a network's numbers.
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


def parse(text: str, format: str | None = None) -> Graph | Network:
    """Read a graph or network from text in any format, or from edges as people type them.

    >>> parse("A->B->C, A<->C")
    <Graph admg: A -> B; B -> C; A <-> C>
    """
    return _parse(text, format, None)


def render(obj: Graph | Network, format: str, allow_loss: bool = False) -> str:
    """The graph or network as text. It is read back, and any difference raises `LossError`.

    >>> print(render(parse("X -> Y"), "csv"), end="")
    source,target
    X,Y
    """
    chosen = _named(format)
    if not isinstance(obj, Graph):
        from causalbridge.network.core import Network

        if not isinstance(obj, Network):
            raise FormatError(
                f"Cannot write a {type(obj).__name__}. Pass it through cb.graph or cb.as_network."
            )
    if ("graph" if isinstance(obj, Graph) else obj.kind) not in chosen.holds:
        if isinstance(obj, Graph) or "graph" not in chosen.holds:
            raise FormatError(f"A {format} file needs discrete tables. Write this one as .json.")
        if not allow_loss:
            raise loss_error(format, "the tables" if obj.tables else "the coefficients")
        obj = obj.graph
    text: str = getattr(_module(chosen), chosen.writer)(obj)
    if not allow_loss:
        try:
            returned = _parse(text, None, format)
        except LimitError:
            raise
        except BridgeError as error:
            raise loss_error(format, f"the means to read it back ({error})") from None
        _require_same(obj, returned, format)
    return text


def _require_same(obj: Graph | Network, returned: Any, format: str) -> None:
    if isinstance(obj, Graph):
        require_lossless(obj, returned, format)
        return
    require_lossless(obj.graph, returned.graph, format)
    if changed := [node for node, states in obj.states.items() if states != returned.states[node]]:
        raise loss_error(format, f"the type of the states of {changed[0]!r} (they become text)")


def _parse(text: str, format: str | None, hint: str | None) -> Graph | Network:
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
    module = module or (edge_lists if edge_lists.recognises(text) else dagitty)
    found: Graph | Network = module.parse(text)
    return found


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
