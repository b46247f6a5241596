"""Names of nodes: strings and integers, in an order that no hash seed can change."""

import operator
from collections.abc import Iterable, Set
from typing import Any, TypeAlias

from causalbridge.errors import GraphError

Name: TypeAlias = str | int
Names: TypeAlias = Name | Iterable[Name]
"""One name, or a collection of them."""


def as_name(value: Any) -> Name:
    """`value` as a plain string or integer, which numpy's are not."""
    if type(value) is str or type(value) is int:
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if hasattr(value, "__index__") and not isinstance(value, bool):
        return operator.index(value)
    raise GraphError(f"A node's name must be a string or an integer, not {value!r}. Rename it.")


def as_names(value: Names | None) -> tuple[Name, ...]:
    """One name or many, as a tuple without repeats. A set is sorted."""
    if type(value) is str:
        return (value,)
    if value is None:
        return ()
    if isinstance(value, str) or not isinstance(value, Iterable):
        return (as_name(value),)
    names = map(as_name, value)
    unordered = isinstance(value, Set) and not isinstance(value, type({}.keys()))
    return ordered(names) if unordered else tuple(dict.fromkeys(names))


def name_order(name: Name) -> tuple[bool, Name]:
    """A sort key that puts integers before strings."""
    return isinstance(name, str), name


def ordered(names: Iterable[Name]) -> tuple[Name, ...]:
    return tuple(sorted(names, key=name_order))


def braces(names: Iterable[Name]) -> str:
    """A set as people write it.

    >>> braces({"B", "A"})
    '{A, B}'
    """
    return "{" + ", ".join(map(str, ordered(names))) + "}"


def fresh_name(stem: str, taken: Set[Name]) -> str:
    """`stem`, with underscores added until it is not taken."""
    while stem in taken:
        stem += "_"
    return stem
