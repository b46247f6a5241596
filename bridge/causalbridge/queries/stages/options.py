"""Whether a call is computed natively or handed to the library."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import wraps
from inspect import Parameter, signature
from typing import Any, TypeAlias

Covered: TypeAlias = Mapping[str, Collection[Any] | Callable[[Any], Any]]
"""For each parameter that is computed natively, its values or a test of them."""
Function: TypeAlias = Callable[..., Any]


class Uncovered(Exception):
    """A native function found, before it did anything, that the call is the library's."""


def anything(_: object) -> bool:
    return True


def covers(covered: Covered, library: Function, arguments: Mapping[str, Any]) -> bool:
    """Whether each argument is `covered`. One that is not listed must be the library's default,
    so an option that a later release adds is never ignored."""
    parameters = signature(library).parameters

    def allowed(name: str, value: Any) -> bool:
        if parameters[name].kind is Parameter.VAR_KEYWORD and name not in covered:
            return not value
        rule = covered.get(name, [parameters[name].default])
        if callable(rule):
            return bool(rule(value))
        return not getattr(value, "ndim", 0) and value in rule

    return all(allowed(name, value) for name, value in arguments.items())


def instead_of(library: Function, covered: Covered) -> Callable[[Function], Function]:
    """Give a native function the signature and defaults of the `library`'s.

    It is passed the arguments that it names. The library is called instead if an argument is not
    `covered`, or if the native function raises `Uncovered`.
    """
    theirs = signature(library)

    def decorate(native: Function) -> Function:
        wanted = signature(native).parameters

        @wraps(native)
        def call(*positional: Any, **named: Any) -> Any:
            bound = theirs.bind(*positional, **named)
            bound.apply_defaults()
            if covers(covered, library, bound.arguments):
                with suppress(Uncovered):
                    return native(**{k: v for k, v in bound.arguments.items() if k in wanted})
            return library(*positional, **named)

        vars(call).update(__signature__=theirs)
        call.__doc__ = f"{native.__doc__ or ''}\n\n{library.__doc__ or ''}"
        return call

    return decorate
