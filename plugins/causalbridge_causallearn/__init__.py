"""The causal-learn adapter, and drop-ins for its searches.

The plugin host imports this package, so causal-learn is loaded only when one of these is used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from causalbridge_causallearn.dropin.fci import fci
    from causalbridge_causallearn.dropin.ges import ges
    from causalbridge_causallearn.dropin.lingam import DirectLiNGAM, ICALiNGAM
    from causalbridge_causallearn.dropin.pc import pc

__all__ = ["DirectLiNGAM", "ICALiNGAM", "fci", "ges", "pc"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        module = import_module(f"{__name__}.dropin.{'lingam' if 'LiNGAM' in name else name}")
    except ModuleNotFoundError as error:
        error.add_note("The drop-in needs causal-learn: pip install causal-learn")
        raise
    return getattr(module, name)


def __dir__() -> list[str]:
    return __all__
