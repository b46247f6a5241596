"""The hooks that a plugin implements. It is found by an entry point in the group `causalbridge`."""

from collections.abc import Iterable

import pluggy

from causalbridge.backends.descriptors import Backend, Converter

hookspec = pluggy.HookspecMarker("causalbridge")
hookimpl = pluggy.HookimplMarker("causalbridge")


@hookspec
def causalbridge_backends() -> Iterable[Backend]:
    """Give the backends that this plugin adds, without importing their libraries."""
    raise NotImplementedError


@hookspec
def causalbridge_converters() -> Iterable[Converter]:
    """Give the converters that this plugin adds, without importing their libraries."""
    raise NotImplementedError
