"""Background knowledge for discovery, and the files in which Tetrad keeps it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from itertools import product
from typing import Any, TypeAlias

from causalbridge.errors import BridgeError, FormatError, QueryError, did_you_mean, require_choice
from causalbridge.formats.disk import PathLike, read_text, write_text
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import as_edge
from causalbridge.graph.names import Name, Names, as_name, as_names

Pair: TypeAlias = tuple[Name, Name]

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
_WORD = re.compile(r'"([^"]+)"|([^\s,;]+)')
_TIER = re.compile(r"(\d{1,9})\s?([*-]{0,2})[.:]?(?=[\s,;]|$)(.*)")


@dataclass(frozen=True, init=False, repr=False)
class Knowledge:
    """What is known about a graph before the data are seen.

    Parameters
    ----------
    required, forbidden
        Arrows, each as ``(cause, effect)`` or ``"cause -> effect"``.
    tiers
        Groups of names, earliest first. No arrow points into an earlier tier.
    forbid_within
        The tiers, counted from 0, whose members do not cause one another.
    next_only
        The tiers, counted from 0, whose members are direct causes in no tier beyond the next.
    strict
        Whether a name that is not a column is an error. If not, the result reports it, and ``*``
        in a name stands for any text. Files are not strict, as one often serves several tables.

    Examples
    --------
    >>> Knowledge(forbidden=["B -> C"], tiers=[["A"], ["B", "C"]]).forbidden
    (('B', 'C'),)
    """

    required: tuple[Pair, ...]
    forbidden: tuple[Pair, ...]
    tiers: tuple[tuple[Name, ...], ...]
    forbid_within: tuple[int, ...]
    next_only: tuple[int, ...]
    strict: bool

    def __init__(
        self,
        required: Any = (),
        forbidden: Any = (),
        tiers: Iterable[Names] | Mapping[Any, Any] | None = (),
        forbid_within: int | Iterable[int] = (),
        next_only: int | Iterable[int] = (),
        strict: bool = True,
    ) -> None:
        groups = _tiers(tiers or ())
        vars(self).update(
            required=_pairs(required),
            forbidden=_pairs(forbidden),
            tiers=groups,
            forbid_within=_places(forbid_within, len(groups)),
            next_only=_places(next_only, len(groups)),
            strict=strict,
        )
        try:
            arrows = Graph(self.required)
        except BridgeError as error:
            raise QueryError(f"The required edges cannot all hold. {error}") from None
        for fault in self._contradictions(arrows):
            raise QueryError(f"The knowledge contradicts itself: {fault}. Change one of them.")

    def __bool__(self) -> bool:
        return bool(self.required or self.forbidden or any(self.tiers))

    def __repr__(self) -> str:
        stated = (f"{key}={value}" for key, value in vars(self).items() if value not in ((), True))
        return f"Knowledge({', '.join(stated)})"

    @property
    def names(self) -> tuple[Name, ...]:
        groups = (*self.tiers, *self.required, *self.forbidden)
        return tuple(dict.fromkeys(name for group in groups for name in group))

    def tiers_forbid(self, cause: int, effect: int) -> bool:
        """Whether the tiers rule out an arrow from the tier `cause` to the tier `effect`."""
        if cause == effect:
            return cause in self.forbid_within
        return cause > effect or (effect > cause + 1 and cause in self.next_only)

    def rename(self, names: Mapping[Name, Name]) -> Knowledge:
        """The same knowledge under new `names`. Names left out stay."""
        for name in names:
            require_choice("name in the knowledge", name, self.names)
        return self._substituted({name: [names.get(name, name)] for name in self.names})

    def matched(self, columns: Sequence[Name]) -> tuple[Knowledge, list[Name]]:
        """The knowledge about these `columns`, under their names, and the names that fit none."""
        by_text: dict[Name, list[Name]] = {str(column): [column] for column in columns}
        by_text |= {column: [column] for column in columns}
        found = {name: by_text.get(name) or by_text.get(str(name), []) for name in self.names}
        for name in [name for name, matches in found.items() if not matches]:
            if self.strict:
                hint = did_you_mean(name, columns)
                raise QueryError(f"The knowledge names {name!r}, which is not a column. {hint}")
            pattern = re.sub(r"([?[])", r"[\1]", str(name).casefold())
            found[name] = [c for c in columns if fnmatchcase(str(c).casefold(), pattern)]
        if found and not any(found.values()):
            listed = ", ".join(map(str, self.names[:10]))
            raise QueryError(f"No name in the knowledge ({listed}) is a column. Check the names.")
        return self._substituted(found), [name for name, matches in found.items() if not matches]

    @classmethod
    def read(cls, path: PathLike) -> Knowledge:
        """Read one of Tetrad's knowledge files."""
        text = read_text(path)
        try:
            return cls.parse(text)
        except BridgeError as error:
            raise type(error)(f"Cannot read {path}: {error}") from None

    @classmethod
    def parse(cls, text: str) -> Knowledge:
        """Read the text of one of Tetrad's knowledge files."""
        sections = _sections(text)
        tiers: dict[int, list[str]] = {}
        signs: dict[int, str] = {}
        for number, line in sections["addtemporal"]:
            if not (match := _TIER.fullmatch(line)):
                raise FormatError(f"line {number} has no tier number. Write it as '1 age sex'.")
            tiers.setdefault(int(match[1]), []).extend(_words(match[3]))
            signs[int(match[1])] = signs.get(int(match[1]), "") + match[2]
        order = sorted(tiers)
        return cls(
            required=_arrows(sections["requiredirect"], sections["requiredgroup"]),
            forbidden=_arrows(sections["forbiddirect"], sections["forbiddengroup"]),
            tiers=[tiers[tier] for tier in order],
            forbid_within=[place for place, tier in enumerate(order) if "*" in signs[tier]],
            next_only=[place for place, tier in enumerate(order) if "-" in signs[tier]],
            strict=False,
        )

    def text(self) -> str:
        """The knowledge as Tetrad writes it. A name with a space in it is quoted."""
        tiers = [
            f"{k + 1}{'*' * (k in self.forbid_within)}{'-' * (k in self.next_only)} {_line(tier)}"
            for k, tier in enumerate(self.tiers)
        ]
        lines = ["/knowledge", "addtemporal", *tiers, "", "forbiddirect"]
        lines += [*map(_line, self.forbidden), "", "requiredirect", *map(_line, self.required)]
        return "\n".join(lines) + "\n"

    def write(self, path: PathLike) -> None:
        write_text(path, self.text())

    def _substituted(self, new: Mapping[Name, Sequence[Name]]) -> Knowledge:
        def pairs(old: Iterable[Pair]) -> list[Pair]:
            return [(c, d) for a, b in old for c, d in product(new[a], new[b]) if c != d]

        tiers = [[each for name in tier for each in new[name]] for tier in self.tiers]
        edges = pairs(self.required), pairs(self.forbidden)
        return Knowledge(*edges, tiers, self.forbid_within, self.next_only, self.strict)

    def _contradictions(self, arrows: Graph) -> Iterator[str]:
        tier: dict[Name, int] = {}
        for place, group in enumerate(self.tiers):
            yield from (f"{n} is in two tiers" for n in group if tier.setdefault(n, place) != place)
        forbidden = set(self.forbidden)
        for a, b in self.required:
            if (a, b) in forbidden:
                yield f"{a} -> {b} is both required and forbidden"
            if a in tier and b in tier and self.tiers_forbid(tier[a], tier[b]):
                yield f"{a} -> {b} is required, but the tiers forbid it"
        for a in filter(tier.__contains__, arrows.nodes):
            for b in as_names(arrows.descendants(a)):
                if tier.get(b, tier[a]) < tier[a]:
                    yield f"required edges lead from {a} to {b}, which is in an earlier tier"


def as_knowledge(source: Any) -> Knowledge:
    """`Knowledge` from itself, None, a dict of its arguments, a Tetrad file, or such a text."""
    if source is None:
        return _NOTHING
    if isinstance(source, Knowledge):
        return source
    if isinstance(source, Mapping):
        for key in source:
            require_choice("kind of knowledge", key, [each.name for each in fields(Knowledge)])
        return Knowledge(**source)
    if isinstance(source, str) and "\n" in source:
        return Knowledge.parse(source)
    if isinstance(source, str | os.PathLike):
        return Knowledge.read(source)
    raise QueryError(
        f"A {type(source).__name__} is not background knowledge. Give a Knowledge, a dict with "
        "the keys required, forbidden or tiers, or the path of a Tetrad knowledge file."
    )


def _pairs(arrows: Any) -> tuple[Pair, ...]:
    arrows = arrows.edges if isinstance(arrows, Graph) else () if arrows is None else arrows
    arrows = [arrows] if isinstance(arrows, str) or not isinstance(arrows, Iterable) else arrows
    pairs: dict[Pair, None] = {}
    for arrow in sorted(arrows, key=repr) if isinstance(arrows, Set) else arrows:
        written = isinstance(arrow, str) and re.fullmatch(r"(.+?)\s*(<?)-?->\s*(.+)", arrow.strip())
        a, mark, b = as_edge((written[1], f"{written[2]}->", written[3]) if written else arrow)
        if mark != "->":
            raise QueryError(f"Knowledge is about arrows, not {a} {mark} {b}. Write {a} -> {b}.")
        pairs[a, b] = None
    return tuple(pairs)


def _tiers(tiers: Any) -> tuple[tuple[Name, ...], ...]:
    if isinstance(tiers, str | Set) or not isinstance(tiers, Iterable):
        raise QueryError(f"Give the tiers as a list of lists, earliest first, not {tiers!r}.")
    if not isinstance(tiers, Mapping):
        return tuple(map(as_names, tiers))
    if all(isinstance(tier, int) for tier in tiers.values()):  # The tier of each name.
        times = sorted(set(tiers.values()))
        return tuple(tuple(as_name(n) for n in tiers if tiers[n] == time) for time in times)
    numbered = all(isinstance(key, int) for key in tiers)
    return tuple(as_names(tiers[key]) for key in (sorted(tiers) if numbered else tiers))


def _places(chosen: int | Iterable[int], tiers: int) -> tuple[int, ...]:
    if isinstance(chosen, bool):
        return tuple(range(tiers * chosen))
    places = list(chosen) if isinstance(chosen, Iterable) else [chosen]
    for place in places:
        require_choice("tier, counted from 0,", place, range(tiers))
    return tuple(sorted(set(map(int, places))))


def _sections(text: str) -> dict[str, list[tuple[int, str]]]:
    sections: dict[str, list[tuple[int, str]]] = {name: [] for name in _SECTIONS}
    current, stray = None, None
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.strip().strip(",;").strip()
        word = line.casefold().rstrip(":")
        if word == "/knowledge":
            current = stray = None  # What stands above this line is a title.
        elif word in sections:
            current = sections[word]
        elif line and not line.startswith(("//", "#")):
            if current is None:
                stray = stray or f"line {number}, {line[:40]!r}, is in no section"
            else:
                current.append((number, line))
    if stray or current is None:
        raise FormatError(
            f"{stray or 'it has no section'}. Begin each with addtemporal, forbiddirect or "
            "requiredirect, on a line of its own."
        )
    return sections


def _arrows(single: list[tuple[int, str]], grouped: list[tuple[int, str]]) -> list[Pair]:
    arrows: list[Pair] = []
    for number, line in single:
        words = _words(re.sub(r"-?->|==>", " ", line))
        if len(words) != 2:
            raise FormatError(f"line {number}, {line[:40]!r}, is not an edge. Write two names.")
        arrows.append((words[0], words[1]))
    if len(grouped) % 2:
        raise FormatError(f"the causes on line {grouped[-1][0]} lack effects. Add a line of them.")
    for (_, causes), (_, effects) in zip(grouped[::2], grouped[1::2], strict=True):
        arrows += [(a, b) for a, b in product(_words(causes), _words(effects)) if a != b]
    return arrows


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(line)]


def _line(names: Sequence[Name]) -> str:
    line = " ".join(str(n) if re.fullmatch(r"\w+", str(n)) else f'"{n}"' for n in names)
    if _words(line) != [str(name) for name in names] or len(line.splitlines()) > 1:
        raise FormatError(f"A knowledge file cannot hold one of the names {names}. Rename it.")
    return line


_NOTHING = Knowledge()
