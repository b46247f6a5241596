"""Write a line of JSON for each outermost watched call, as the program makes it."""

import inspect
import json
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from types import FrameType, ModuleType, SimpleNamespace, TracebackType
from typing import Any

from causalbridge.backends import wire
from causalbridge.backends.descriptors import Backend, Unsupported
from causalbridge.backends.registry import NATIVE
from causalbridge.backends.watches import Watch, watches_of
from causalbridge.errors import BridgeError
from causalbridge.migration.auditing.children import MAIN, SPAWNERS, Bequest, booting, is_starting
from causalbridge.migration.auditing.journal import MOST_BYTES, Journal, Site
from causalbridge.migration.auditing.taps import AfterImport, defined_in, tap

MOST_CELLS = 20_000_000
"""A larger table is not recorded, and its call is listed as not checked."""

_STANDARD_LIBRARY = inspect.__file__.removesuffix("inspect.py")
_PACKAGES = re.compile("(site|dist)-packages")
_last_spelt: tuple[Any, str] = (None, "null")
_inside = threading.local()
_lock = threading.Lock()


class Recorder:
    """Taps the backends' watched functions, now or when their modules are imported."""

    current: "Recorder | None" = None
    """Audits that overlap share one set of taps."""

    def __init__(self, backends: Iterable[Backend], setup: Mapping[str, Any]) -> None:
        """`setup` is handed on to the workers that the program starts."""
        Recorder.current = self
        self.journals: list[Journal] = []
        self._setup = setup
        self._backends = [backend for backend in backends if backend.watches]
        self._unloaded = self._backends.copy()
        self._watches: dict[str, list[tuple[Backend, Watch]]] = defaultdict(list)
        self._finder = AfterImport(self._wants, self._tap)
        self._undoings: list[Callable[[], None]] = []
        sys.meta_path.insert(0, self._finder)
        for name, module in sys.modules.copy().items():
            if self._wants(name):
                self._tap(module)

    def close(self) -> None:
        Recorder.current = None
        sys.meta_path.remove(self._finder)
        self._watches.clear()
        while self._undoings:
            self._undoings.pop()()

    def _wants(self, module: str) -> bool:
        # Watches load only with their library or drop-in, so a program with none pays nothing.
        package = module.partition(".")[0]
        for backend in [each for each in self._unloaded if package in _packages(each)]:
            self._unloaded.remove(backend)
            for watch in watches_of(backend):
                self._watches[watch.module].append((backend, watch))
        return module in self._watches or module in SPAWNERS

    def _tap(self, module: ModuleType) -> None:
        if module.__name__ in SPAWNERS and (prepare := defined_in(module, "get_preparation_data")):
            self._undoings.append(tap(prepare, self._spawn))
        for backend, watch in self._watches.get(module.__name__, ()):
            if function := defined_in(module, watch.call):
                listen = partial(self._listen, backend, watch, inspect.signature(function))
                self._undoings.append(tap(function, listen))

    def _spawn(self, *_: Any) -> "_Call":
        libraries = [_packages(backend)[0] for backend in self._backends]
        setup = {
            **self._setup,
            "backends": wire.encode(self._backends),
            "journals": [str(journal.path) for journal in self.journals],
            "started_at": self._caller(sys._getframe(1), libraries),
        }
        return _Spawning(setup)

    def _caller(self, tapped: FrameType, libraries: Collection[str]) -> tuple[str, int] | None:
        """The program's file and line; or `None` if the call comes from a library, or from us."""
        frame = nearest = tapped.f_back
        while frame:
            module = str(frame.f_globals.get("__name__"))
            package = module.partition(".")[0]
            if package in libraries or package.startswith("causalbridge"):
                return None
            if module == "multiprocessing.process" and "started_at" in self._setup:
                return self._setup["started_at"]  # type: ignore[no-any-return]
            if package == "__main__" or not _is_installed(frame.f_code.co_filename):
                break
            frame = frame.f_back
        frame = frame or nearest
        return (frame.f_code.co_filename, frame.f_lineno) if frame else None

    def _listen(self, backend: Backend, watch: Watch, signature: Any, *given: Any) -> "_Call":
        if getattr(_inside, "call", False) or is_starting():
            return _Call()
        if not any(journal.path.exists() for journal in self.journals):
            return _Call()  # A worker has outlived its audit.
        library = _packages(backend)[0]
        if (caller := self._caller(sys._getframe(1), [library])) is None:
            return _Call()
        theirs = watch.module.startswith(library)
        who = (backend.name, _version(backend)) if theirs else (NATIVE, None)
        site = Site(*who, watch.call, *caller)
        return _RecordedCall(site, watch, partial(_arguments, signature, *given), self.journals)


class _Call:
    """Leaves an error just as the library raised it, with no frame of ours."""

    def __enter__(self) -> list[Any]:
        self.results: list[Any] = []
        return self.results

    def __exit__(self, _: object, error: BaseException | None, at: TracebackType | None) -> None:
        if error and at:
            error.__traceback__ = at.tb_next


@dataclass
class _Spawning(_Call):
    """Adds the audit to what a new worker is sent."""

    setup: dict[str, Any]

    def __exit__(self, _: object, error: BaseException | None, at: TracebackType | None) -> None:
        super().__exit__(_, error, at)
        for data in self.results:
            if self.setup["sources"] and "init_main_from_path" in data:
                self.setup["script"] = data.pop("init_main_from_path")
                data["init_main_from_name"] = MAIN
            data["causalbridge"] = Bequest(self.setup)


@dataclass
class _RecordedCall(_Call):
    site: Site
    watch: Watch
    arguments: Callable[[], SimpleNamespace]
    journals: list[Journal]
    subject: str = "null"
    excuse: str | None = None
    """Why the call cannot be checked. No failure of ours may reach the program."""

    def __enter__(self) -> list[Any]:
        try:
            if any(journal.sizes[self.site] > MOST_BYTES for journal in self.journals):
                raise Unsupported(f"the calls at this line have filled {MOST_BYTES >> 20} MB")
            self._reading = self.watch.read(self.arguments())
            self.subject = _spelt(next(self._reading, None))
        except Exception as failure:
            self.excuse = _excuse(failure)
        _inside.call = True
        return super().__enter__()

    def __exit__(self, _: object, error: BaseException | None, at: TracebackType | None) -> None:
        _inside.call = False
        super().__exit__(_, error, at)
        try:
            claims = json.dumps(self.excuse or self._claims(error))
        except Exception as failure:
            claims = json.dumps(_excuse(failure))
        for journal in self.journals:
            journal.write(self.site, self.subject, claims)

    def _claims(self, error: BaseException | None) -> list[Any]:
        if error and not (self.watch.none_on and self.watch.none_on in str(error)):
            raise Unsupported(f"it raised {type(error).__name__}")
        try:
            first = self._reading.send(None if error else self.results[0])
        except StopIteration:
            return []
        return [[*map(_encoded, claim)] for claim in (first, *self._reading)]


def _is_installed(file: str) -> bool:
    return file.startswith(("<frozen", _STANDARD_LIBRARY)) or _PACKAGES.search(file) is not None


def _arguments(signature: inspect.Signature, args: Any, kwargs: Any) -> SimpleNamespace:
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    values = bound.arguments
    if any(isinstance(value, Iterator) for value in values.values()):
        raise Unsupported("an argument can be read only once")
    # The library may change these before the claims are read from them.
    changeable = {k: copy(v) for k, v in values.items() if type(v) in (list, set, dict)}
    return SimpleNamespace(**values | changeable)


def _encoded(value: Any) -> Any:
    table = getattr(value, "data", value)
    if hasattr(table, "iloc") and table.size > MOST_CELLS:
        raise Unsupported(f"its table has over {MOST_CELLS:,} cells")
    return wire.encode(value)


def _spelt(subject: Any) -> str:
    """A graph or a network cannot change, so the same one is not encoded again."""
    global _last_spelt
    last, text = _last_spelt
    if subject is not last:
        text = json.dumps(_encoded(subject))
        if type(subject).__name__ in ("Graph", "Network"):
            _last_spelt = subject, text
    return text


def _excuse(error: Exception) -> str:
    if isinstance(error, BridgeError):
        return str(error)
    return f"the call could not be read ({type(error).__name__}: {error})"


def _packages(backend: Backend) -> tuple[str, str]:
    """The library's package, and its plugin's."""
    return backend.imports[0].partition(".")[0], backend.calls.partition(".")[0]


@cache
def _version(backend: Backend) -> str | None:
    return next((d.version for d in metadata.distributions(name=backend.distribution)), None)


@contextmanager
def recording(backends: Iterable[Backend], path: Path) -> Iterator[None]:
    """Record into a file, and leave the libraries as they were."""
    path.touch()
    journal = Journal(path)
    with _lock:
        recorder = Recorder.current or Recorder(backends, {"boot": booting(), "sources": {}})
        recorder.journals = [*recorder.journals, journal]
    try:
        yield
    finally:
        with _lock:
            recorder.journals = [each for each in recorder.journals if each is not journal]
            if not recorder.journals:
                recorder.close()
