"""Which files to migrate."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from causalbridge.errors import FormatError

_NOT_THE_USERS = {"site-packages", "dist-packages", "node_modules", "__pycache__"}


def find_files(paths: Iterable[Path]) -> list[Path]:
    """Each script and notebook once, in order."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise FormatError(f"There is no file or folder {path}. Check the path.")
        for file in _walk(path) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _walk(top: Path) -> Iterator[Path]:
    inside = top.resolve()
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if _is_users(Path(folder, name)))
        for file in (Path(folder, name) for name in sorted(names)):
            # A link out of the folder leads to a file that the user did not name.
            leaves = file.is_symlink() and not file.resolve().is_relative_to(inside)
            if file.suffix in (".py", ".ipynb") and file.is_file() and not leaves:
                yield file


def _is_users(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _NOT_THE_USERS:
        return False
    return not any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))  # noqa: PTH110
