"""Start one of our modules in an interpreter that need not have causalbridge.

The interpreter runs this file, and borrows just the named packages from the host. So a library,
and all that it imports, come from the interpreter's own environment.
"""

import json
import os
import pkgutil
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import Distribution
from importlib.util import find_spec
from typing import Any


class Borrower(Distribution):
    """Finds the host's packages, and stands as the distribution that declares its plugins."""

    def __init__(self, folders: dict[str, str], plugins: list[str]) -> None:
        self.folders = folders
        self.texts = {
            "METADATA": "Name: causalbridge\nVersion: 0",
            "entry_points.txt": "\n".join(["[causalbridge]", *plugins]),
        }

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.folders[name]]) if name in self.folders else None

    def find_distributions(self, context: Any) -> Iterator[Distribution]:
        return iter([self] if context.name in (None, "causalbridge") else [])

    def read_text(self, filename: str) -> str | None:
        return self.texts.get(filename)

    def locate_file(self, path: Any) -> Any:
        raise NotImplementedError


def load(setup: dict[str, Any]) -> Any:
    """The function that `setup` names."""
    sys.path = setup["path"] or sys.path
    # In the host's own environment it is a last resort, for a host that itself was borrowed.
    place = len(sys.meta_path) if setup["path"] else 0
    sys.meta_path.insert(place, Borrower(setup["borrow"], setup["plugins"]))
    if not find_spec("numba"):
        os.environ["CAUSALBRIDGE_JIT"] = "never"
    return pkgutil.resolve_name(setup["entry"])


if __name__ == "__main__":
    sys.exit(load(json.loads(sys.argv.pop(1)))())
