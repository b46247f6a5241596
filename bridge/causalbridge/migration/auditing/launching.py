"""Start a program under audit in a process of its own, and follow its record as it grows."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any

from causalbridge.backends import interpreters, wire
from causalbridge.backends.registry import registry
from causalbridge.errors import FormatError
from causalbridge.migration.auditing.children import booting
from causalbridge.migration.auditing.journal import whole_lines
from causalbridge.queries.base import query_types
from causalbridge.signals import on_interruption

_POLL_SECONDS = 0.02
_BRIEF_SECONDS = 0.3  # A program that ends sooner has loaded no library.
_FAREWELL_SECONDS = 5.0  # For a program to tidy up after Ctrl-C, which reaches it too.


class Launch:
    """Iterate to run the program and get the lines of its record. Then it has a `status`."""

    def __init__(
        self,
        program: str | os.PathLike[str],
        arguments: Sequence[str] = (),
        python: str | None = None,
        sources: Mapping[Path, bytes] = {},
        variables: Mapping[str, str] = {},
        as_module: bool = False,
        **streams: Any,
    ) -> None:
        if not as_module:
            _require_runnable(Path(program))
        self.status: int | None = None
        self._last_moment = inf
        self._program = {"program": os.fspath(program), "as_module": as_module}
        self._arguments, self._sources = arguments, sources
        # As a shell would start it: with its own search path, user site and descriptors.
        command = interpreters.command(f"{__package__}.programs:main", python or sys.executable)
        self._command = [word for word in command if word != "-s"]
        environment = {**variables, **os.environ}
        self._options: dict[str, Any] = streams | {"env": environment, "close_fds": False}

    def __iter__(self) -> Generator[bytes, None, None]:
        with tempfile.TemporaryDirectory() as folder, Path(folder, "journal").open("w+b") as lines:
            setup = self._write_setup(Path(folder))
            process = subprocess.Popen([*self._command, setup, *self._arguments], **self._options)
            try:
                with on_interruption(self._note_interruption):
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_BRIEF_SECONDS)
                    if process.returncode is None and (os.cpu_count() or 1) > 1:
                        _prepare_to_judge()
                    while self.status is None and monotonic() < self._last_moment:
                        with suppress(subprocess.TimeoutExpired):
                            self.status = process.wait(_POLL_SECONDS)
                        yield from whole_lines(lines)
            finally:
                process.kill()
                process.wait()
        if self._last_moment < inf:
            raise KeyboardInterrupt

    def _note_interruption(self, *_: object) -> None:
        """After the first Ctrl-C the calls so far are still judged. The second stops at once."""
        if self._last_moment < inf:
            raise KeyboardInterrupt
        self._last_moment = monotonic() + _FAREWELL_SECONDS

    def _write_setup(self, folder: Path) -> str:
        backends = [each for each in registry().backends.values() if each.watches]
        sources = {}
        for number, (path, content) in enumerate(self._sources.items()):
            Path(folder, str(number)).write_bytes(content)
            sources[str(path.resolve())] = str(folder / str(number))
        setup = {
            **self._program,
            "sources": sources,
            "journals": [str(folder / "journal")],
            "backends": wire.encode(backends),
            "boot": booting(),
        }
        Path(folder, "setup").write_text(json.dumps(setup))
        return str(folder / "setup")


def _prepare_to_judge() -> None:
    """On a spare core, while the program loads its own libraries."""
    for module in ("pandas", "scipy.special"):
        import_module(module)
    query_types()


def _require_runnable(program: Path) -> None:
    if not program.is_file():
        raise FormatError(f"{program} is not a file. Give a Python script or a notebook.")
    if program.suffix.lower() == ".ipynb":
        try:
            json.loads(program.read_bytes())["cells"]
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise FormatError(f"{program} is not a notebook of format 4: {error!r}") from None
