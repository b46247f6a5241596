"""The script that a worker's interpreter runs. That interpreter need not have causalbridge.

It borrows just the named packages from the host, so the library and all that the library imports
come from the interpreter's own environment.
"""

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder


class Borrower:
    def __init__(self, folders: dict[str, str]) -> None:
        self.folders = folders

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.folders[name]]) if name in self.folders else None


def main() -> None:
    # Libraries print, and may read. Keep both pipes for the protocol alone.
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: PTH123, SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    setup = json.loads(requests.readline())
    sys.path = setup["path"] or sys.path
    sys.meta_path.insert(0, Borrower(setup["borrow"]))

    from causalbridge.backends.server import serve

    serve(setup["backend"], requests, replies)


if __name__ == "__main__":
    main()
