"""The pgmpy adapter, and drop-ins for its ``CausalInference``, ``PC`` and ``GES``.

The plugin host imports this package, so pgmpy is loaded only when one of these names is used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from causalbridge_pgmpy.dropin.discovery import GES, PC
    from causalbridge_pgmpy.dropin.inference import CausalInference

__all__ = ["GES", "PC", "CausalInference"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "inference" if name == "CausalInference" else "discovery"
    try:
        return getattr(import_module(f"{__name__}.dropin.{module}"), name)
    except ModuleNotFoundError as error:
        error.add_note("The drop-in needs pgmpy. `causalbridge doctor` says how to install it.")
        raise


def __dir__() -> list[str]:
    return __all__
