"""Names that look like one name typed in two ways, which would split a node in silence."""

import unicodedata
from collections.abc import Collection, Iterable

from causalbridge.errors import FormatError
from causalbridge.graph.names import Name

_SHORTEST = 3  # Among symbols such as x and X, letter case is meant.


def twins(names: Iterable[Name]) -> list[list[str]]:
    """The groups of names that differ only in case, outer spaces and stops, or Unicode form."""
    groups: dict[str, list[str]] = {}
    for name in names:
        if isinstance(name, str):
            key = unicodedata.normalize("NFKC", name).casefold().strip().rstrip(".")
            if len(key) >= _SHORTEST:
                groups.setdefault(key, []).append(name)
    return [group for group in groups.values() if group[1:]]


def require_declared(names: Iterable[Name], declared: Collection[Name], how: str) -> None:
    for group in twins(names):
        if not all(name in declared for name in group):
            raise FormatError(
                f"{group[0]!a} and {group[1]!a} may be one node. Spell them alike or, if they are "
                f"two, {how}."
            )
