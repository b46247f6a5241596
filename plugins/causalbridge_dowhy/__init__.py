"""The DoWhy adapter, and a drop-in for DoWhy's ``CausalModel``.

The plugin host imports this package, so DoWhy is loaded only when one of these names is used.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from causalbridge_dowhy.dropin import (
        BridgeIdentifier,
        CausalModel,
        NativeEstimator,
        identify_effect,
    )

__all__ = ["BridgeIdentifier", "CausalModel", "NativeEstimator", "identify_effect"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        from causalbridge_dowhy import dropin
    except ModuleNotFoundError as error:
        error.add_note("The drop-in needs DoWhy. `causalbridge doctor` says how to install it.")
        raise
    return getattr(dropin, name)


def __dir__() -> list[str]:
    return __all__
