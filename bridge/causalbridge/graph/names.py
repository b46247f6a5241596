"""Names of nodes: strings and integers, in an order that no hash seed can change."""

import operator
from collections.abc import Collection, Iterable, Set
from contextlib import suppress
from typing import Any, TypeAlias, TypeGuard

from causalbridge.errors import GraphError, did_you_mean

Name: TypeAlias = str | int
Names: TypeAlias = Name | Iterable[Name]
"""One name, or a collection of them."""


def as_name(value: Any) -> Name:
    """`value` as a plain string or integer, which numpy's are not."""
    if type(value) is str or type(value) is int:
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if not isinstance(value, bool):
        with suppress(TypeError):
            return operator.index(value)
    raise GraphError(f"A node's name must be a string or an integer, not {value!r}. Rename it.")


def as_names(value: Names | None) -> tuple[Name, ...]:
    """One name or many, as a tuple without repeats. A set is sorted."""
    if type(value) is str:
        return (value,)
    if value is None or (type(value) is tuple and not value):
        return ()
    if type(value) is not tuple and not is_collection(value):
        return (as_name(value),)
    names = map(as_name, value)
    unordered = isinstance(value, Set) and not isinstance(value, type({}.keys()))
    return ordered(names) if unordered else tuple(dict.fromkeys(names))


def is_collection(value: object) -> TypeGuard[Iterable[Any]]:
    """Whether `value` holds things. Text and numpy's scalars only seem to."""
    single = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    return not single and isinstance(value, Iterable)


def as_mapping(value: Any, argument: str, example: str) -> dict[Any, Any]:
    """A dict, or the like of one such as a Series, as a dict. `None` is an empty one."""
    if value is not None and not hasattr(value, "items"):
        raise GraphError(f"Give the {argument} as a dict such as {example}, not {value!r:.60}.")
    return {} if value is None else dict(value.items())


def among(nodes: Collection[Name], value: Names, argument: str) -> tuple[Name, ...]:
    """The names in `value`, if each is one of the `nodes`."""
    for name in (names := as_names(value)):
        if name not in nodes:
            raise GraphError(
                f"{name!r} is among the {argument}, but is not a node. {did_you_mean(name, nodes)}"
            )
    return names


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
