"""One causal graph, the same question to each library, and a verdict with evidence.

The public names are listed in ``__init__.pyi``. Each is loaded when first used.
"""

import importlib

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# These names are both a function and a folder. Python binds a folder to its name on first
# import, so get that over with and free the name for the function.
for _name in ("graph", "crosscheck", "report"):
    importlib.import_module(f"{__name__}.{_name}")
    del globals()[_name]
