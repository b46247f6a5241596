"""The Bayesian Interchange Format: discrete networks as text.

What the format or pgmpy's reader cannot hold (a comma in a state, a state that is a number, a
node's role) is written in a plain spelling, with the exact one in a property of the variable.
"""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from causalbridge.errors import FormatError, GraphError, LimitError, did_you_mean
from causalbridge.formats.json_networks import storable
from causalbridge.formats.limits import MAX_PARENTS
from causalbridge.formats.tokens import any_number_of
from causalbridge.formula.contraction import MAX_CELLS, require_room
from causalbridge.graph.core import ROLES
from causalbridge.graph.names import Name, fresh_name
from causalbridge.network.core import Network
from causalbridge.network.mechanisms import Table

_PROPERTY = "causalbridge"

# Within quotes, characters with a meaning move to a private plane of Unicode until they are names.
_HIDE = {ord(char): 0x10FF00 + ord(char) for char in "{}()[],;| \t"}
_SHOW = {hidden: char for char, hidden in _HIDE.items()}

_QUOTE_OR_COMMENT = re.compile(r'"([^"\n]*)"|/\*.*?(?:\*/|\Z)|//[^\n]*', re.DOTALL)
_BODY = any_number_of(r"[^{}]++|\{[^{}]*+\}")
_BLOCK = re.compile(rf"[\s;]*+(network|variable|probability)\b([^{{}}]*+)\{{({_BODY})\}}", re.I)
_TYPE = re.compile(r"\btype\s+discrete\s*\[\s*(\d{1,9})\s*\]\s*\{([^{}]*)\}", re.I)
_EXACT = re.compile(rf"property\s+{_PROPERTY}\s*=\s*([^\s;]+)")
_ENTRY = re.compile(r"(table|default|property)\b(.*)", re.I | re.DOTALL)
_UNBRACKETED = r"(?![^][()]{0,200}[])])"
_UNSAFE = re.compile(r'[,;(){}|"\\]|[^\S ]|/(?=[/*])')


def parse(text: str) -> Network:
    """The network in `text`.

    >>> text = 'variable A { type discrete [2] {"1,000", more}; } probability (A) { table .4 .6; }'
    >>> parse(text).states["A"]
    ('1,000', 'more')
    """
    text = _QUOTE_OR_COMMENT.sub(_hidden, text)
    states: dict[str, list[str]] = {}
    exact: dict[str, dict[str, Any]] = {}
    families: dict[str, tuple[list[str], str]] = {}
    blocks = sorted(_blocks(text), key=lambda block: block[1].lower() == "probability")
    alike: dict[str, list[str]] = {}  # The names, by their spelling in lower case.
    where: dict[str, re.Match[str]] = {}
    block = None
    try:
        for block in blocks:
            keyword, name, body = block[1].lower(), _shown(block[2]), block[3]
            if keyword == "variable":
                _require_new(name, states, "declared")
                states[name] = _states(name, body)
                exact[name] = _exact(body, states[name])
                alike.setdefault(name.lower(), []).append(name)
            elif keyword == "probability":
                name, *parents = _family(block[2], states, alike)
                _require_new(name, families, "given probabilities")
                families[name], where[name] = (parents, body), block
        true = {name: exact[name].get("name", name) for name in states}
        tables: dict[Name, Table] = {}
        room = MAX_CELLS
        for name, own in states.items():
            block = where.get(name)
            if block is None:
                raise FormatError(f"{name!r} has no probability block. Add one.")
            parents, body = families[name]
            axes = [states[parent] for parent in parents]
            room -= math.prod(map(len, axes)) * len(own)
            require_room(MAX_CELLS - room, len(axes) + 1)
            cells = _cells(name, body, axes, len(own))
            _require_new(true[name], tables, "declared")
            tables[true[name]] = Table(
                exact[name].get("states", own), cells, map(true.__getitem__, parents)
            )
    except FormatError as error:
        raise FormatError(
            f"{_line(text, block.start(1))}{error}" if block else str(error)
        ) from None
    if not tables:
        raise FormatError("The text declares no variable. Give a network in BIF.")
    roles = {r: [true[n] for n in states if r in exact[n].get("roles", ())] for r in ROLES}
    positions = {true[n]: exact[n]["position"] for n in states if "position" in exact[n]}
    try:
        return Network(tables, positions=positions, **roles)
    except GraphError as error:
        raise FormatError(str(error)) from None


def render(network: Network) -> str:
    """`network` in BIF, with every digit of its probabilities."""
    graph, tables = network.graph, network.tables
    names = dict(zip(graph.nodes, _spelt(graph.nodes, words=True), strict=True))
    states = {node: _spelt(each, words=len(each) == 1) for node, each in network.states.items()}
    lines = ["network unknown {", "}"]
    for node, table in tables.items():
        own = states[node]
        lines += [
            f"variable {names[node]} {{",
            f"  type discrete [ {len(own)} ] {{ {', '.join(own)} }};",
        ]
        extras = {
            "name": node if node != names[node] else None,
            "states": storable(table.states) if list(table.states) != own else None,
            "roles": [role for role in ROLES if node in getattr(graph, role)] or None,
            "position": graph.positions.get(node),
        }
        if extras := {key: value for key, value in extras.items() if value is not None}:
            lines.append(f"  property {_PROPERTY} = {quote(json.dumps(extras), safe='')} ;")
        lines.append("}")
    for node, table in tables.items():
        parents = ", ".join(names[parent] for parent in table.parents)
        lines.append(f"probability ( {names[node]}{parents and ' | '}{parents} ) {{")
        rows = table.probabilities.reshape(-1, len(table.states)).tolist()
        for key, row in zip(product(*(states[p] for p in table.parents)), rows, strict=True):
            label = f"({', '.join(key)})" if key else "table"
            lines.append(f"  {label} {', '.join(map(repr, row))};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _spelt(values: Sequence[Any], *, words: bool) -> list[str]:
    """Distinct spellings that need no quotes. `words` have no spaces, and differ beyond case."""
    spellings: list[str] = []
    taken: set[Name] = set()
    for place, value in enumerate(values):
        text = _UNSAFE.sub("_", str(value)).strip() or "_"
        text = text.replace(" ", "_") if words else text
        key = text.lower() if words else text.replace(" ", "")
        taken.add(fresh := fresh_name(f"{key}_{place}" if key in taken else key, taken))
        spellings.append(text + fresh[len(key) :])
    return spellings


def _hidden(match: re.Match[str]) -> str:
    if match[1] is None:
        return " " + "\n" * match[0].count("\n")
    return f" {match[1].translate(_HIDE)} "


def _shown(text: str) -> str:
    return text.strip().translate(_SHOW)


def _line(text: str, position: int) -> str:
    return f"Line {text.count(chr(10), 0, position) + 1}: "


def _blocks(text: str) -> Iterator[re.Match[str]]:
    end = 0
    while block := _BLOCK.match(text, end):
        yield block
        end = block.end()
    if rest := text[end:].lstrip("; \t\r\n"):
        found = _shown(rest[:40].splitlines()[0])
        raise FormatError(
            f"{_line(text, len(text) - len(rest))}{found!r} does not begin a whole network, "
            "variable or probability block. Check its keyword and its braces."
        )


def _require_new(name: Name, known: Any, done: str) -> None:
    if name in known:
        raise FormatError(f"{name!r} is {done} twice. Remove one of the blocks.")


def _states(name: str, body: str) -> list[str]:
    declared = _TYPE.search(body)
    if not declared:
        raise FormatError(f"{name!r} needs a line such as: type discrete [ 2 ] {{ yes, no }};")
    count, listed = int(declared[1]), declared[2].strip().rstrip(",")
    # pgmpy writes commas within states unquoted. The declared count tells which commas separate.
    for separator in (",", r",\s", f",{_UNBRACKETED}", rf",\s{_UNBRACKETED}", r"\s+"):
        states = re.split(separator, listed)
        if len(states) == count and (separator != r"\s+" or "," not in listed):
            return [_shown(state) for state in states]
    raise FormatError(
        f"{name!r} should have {count} states, and lists {_shown(listed)[:200]!r}. "
        "Correct the count, or put quotes round any state that holds a comma."
    )


def _exact(body: str, states: list[str]) -> dict[str, Any]:
    """The exact name, states, roles and position, if we wrote them."""
    if not (found := _EXACT.search(body)):
        return {}
    try:
        exact = dict(json.loads(unquote(found[1])))
        listed = exact.get("states", states)
        hash((exact.get("name"), *listed, *exact.get("roles", ())))
    except (ValueError, TypeError, RecursionError):
        raise FormatError(f"The property {_PROPERTY!r} is damaged. Remove it.") from None
    if _spelt(listed, words=len(listed) == 1) != states:  # Edited since, and the edit wins.
        exact.pop("states", None)
    return exact


def _family(header: str, known: Collection[str], alike: dict[str, list[str]]) -> list[str]:
    inside = header.strip().removeprefix("(").removesuffix(")")
    if "|" in inside or _shown(inside) in known:
        child, _, parents = inside.partition("|")
        words = [child, *parents.split(",")]
    else:  # The first version of the format has no bar, and its commas are optional.
        words = inside.replace(",", " ").split()
    names = []
    for name in filter(None, map(_shown, words)):
        meant = [name] if name in known else alike.get(name.lower(), [])
        if len(meant) != 1:
            raise FormatError(f"No variable {name!r} is declared. {did_you_mean(name, known)}")
        names += meant
    if not names or len(set(names)) < len(names):
        raise FormatError("A probability block names its variable, then each parent once.")
    if len(names) > MAX_PARENTS + 1:
        raise LimitError(
            f"{names[0]!r} has more than the limit of {MAX_PARENTS} parents. Merge some."
        )
    return names


def _cells(name: str, body: str, axes: list[list[str]], size: int) -> Any:
    shape = (*map(len, axes), size)
    rows: dict[str, list[float]] = {}
    default = whole = None
    for entry in filter(None, map(str.strip, body.split(";"))):
        if entry[0] == "(":
            key, _, numbers = entry[1:].rpartition(")")
            if key in rows:
                raise FormatError(f"{name!r} has two rows for ({_shown(key)}). Remove one.")
            rows[key] = _numbers(name, numbers, size)
        elif not (keyword := _ENTRY.match(entry)):
            raise FormatError(f"{entry[:40]!r} is no row of {name!r}. Write (state, ...) 0.2, 0.8;")
        elif keyword[1].lower() == "table":
            if whole:
                raise FormatError(f"{name!r} has two tables. Keep one.")
            whole = _numbers(name, keyword[2], math.prod(shape))
        elif keyword[1].lower() == "default":
            default = _numbers(name, keyword[2], size)
    if whole and rows:
        raise FormatError(f"{name!r} has both a table and rows. Keep one or the other.")
    if whole:  # The variable's own state changes slowest.
        return np.moveaxis(np.reshape(whole, (size, *shape[:-1])), 0, -1)
    if len(rows) == math.prod(shape[:-1]):
        usual = [rows.get(", ".join(key)) for key in product(*axes)]
        if all(usual):
            return np.reshape(np.array(usual), shape)
    cells = np.full(shape, np.array(default or math.nan))
    filled = np.zeros(shape[:-1], bool)
    numbered = [{state: k for k, state in enumerate(states)} for states in axes]
    lengths = sorted({len(state) for states in axes for state in states}) if rows else []
    for key, row in rows.items():
        if filled[place := _place(name, key, numbered, lengths)]:
            raise FormatError(f"{name!r} has two rows for ({_shown(key)}). Remove one.")
        cells[place], filled[place] = row, True
    if not (default or filled.all()):
        place = tuple(map(int, np.unravel_index(filled.argmin(), filled.shape)))
        absent = ", ".join(states[k] for states, k in zip(axes, place, strict=True))
        raise FormatError(f"{name!r} has no row for ({absent}). Add it, or a default row.")
    return cells


def _place(name: str, key: str, axes: list[dict[str, int]], lengths: list[int]) -> tuple[int, ...]:
    """The states that `key` lists. Each has one of the `lengths`."""
    with suppress(KeyError, ValueError):
        return tuple(axis[_shown(word)] for axis, word in zip(axes, key.split(","), strict=True))
    # States hold commas, or only spaces part them, so try each length against what is left.
    readings: dict[str, tuple[int, ...]] = {key: ()}  # By the text still to be read.
    for states in axes:
        readings = {
            rest[size:]: (*place, states[state])
            for left, place in readings.items()
            for rest in [left.lstrip(" ,\t\r\n")]
            for size in lengths[: bisect_right(lengths, len(rest))]
            if rest[size : size + 1] in " ,\t\r\n"
            and (state := rest[:size].translate(_SHOW)) in states
        }
    places = [place for rest, place in readings.items() if not rest.strip()]
    if len(places) != 1:
        listed = "; ".join(", ".join([*states][:10]) for states in axes)
        raise FormatError(
            f"The row ({_shown(key)[:200]}) of {name!r} needs one state of each parent: {listed}."
        )
    return places[0]


def _numbers(name: str, text: str, count: int) -> list[float]:
    try:
        numbers = list(map(float, text.replace(",", " ").split()))
    except ValueError:
        numbers = []
    if len(numbers) != count:
        raise FormatError(
            f"{name!r} needs {count} numbers and then a semicolon where it has "
            f"{' '.join(text[:200].split())[:60]!r}. Decimals take a point."
        )
    return numbers
