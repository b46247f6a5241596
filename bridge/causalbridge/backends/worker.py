"""A library in a process of its own, where a hang or a crash costs one answer and no more."""

import atexit
import contextlib
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, Literal, TypeAlias

from causalbridge.backends import wire
from causalbridge.backends.deadline import LOADING_SECONDS
from causalbridge.backends.descriptors import AnyQuery, Backend
from causalbridge.backends.server import STILL_LOADING
from causalbridge.errors import BackendError

Status: TypeAlias = Literal["answered", "unsupported", "crashed", "timed_out", "not_installed"]

_GRACE_SECONDS = 1.5  # For a worker to stop a call by itself, before it is killed.
_DECODING_BYTES_A_SECOND = 5e6
_QUIET = {"MPLBACKEND": "Agg", "TQDM_DISABLE": "1", "HF_HUB_OFFLINE": "1"}


@dataclass(frozen=True)
class Reply:
    status: Status
    answer: Any = None
    detail: str | None = None
    invalid: str | None = None
    """Why the answer is no valid graph, if it is not."""


class Worker:
    """One backend in one interpreter. It starts on first use, and again after a kill."""

    def __init__(self, backend: Backend, python: str | None = None, hash_seed: int = 0) -> None:
        if python is not None and not shutil.which(python):
            raise BackendError(f"{python} is not a program. Give the path of a Python interpreter.")
        self.backend, self.python, self.hash_seed = backend, python, hash_seed
        self.version: str | None = None
        self.busy = 0.0
        """Seconds spent inside the library's calls."""
        self._lock = threading.RLock()
        self._process: _Process | None = None
        self._failure: Reply | None = None

    def start(self) -> Reply | None:
        """Load the library. Gives the reason if that fails, and does not try again."""
        with self._lock:
            if self._failure is None and not (self._process and self._process.is_alive()):
                self.close()
                greeting = self._exchange(self._setup(), LOADING_SECONDS)
                self.version = greeting.pop("version", None)
                if greeting["status"] == "not_installed":
                    greeting["detail"] = f"Install it with: {self.backend.install_command}"
                if greeting["status"] != "answered":
                    self._failure = Reply(**greeting)
                    self.close()
            return self._failure

    def call(self, call: str, subject: Any, query: AnyQuery, seconds: float) -> Reply:
        """Put `query` to one call of the library, which gets its own copy of everything."""
        request = {"call": call, "question": wire.encode([subject, query]), "seconds": seconds}
        with self._lock:
            if failure := self.start():
                return failure
            reply = self._exchange(request, seconds + _GRACE_SECONDS)
            self.busy += reply.pop("seconds", 0.0)
        if reply["status"] == "timed_out":
            reply["detail"] = f"no answer in {seconds:g} s"
        return Reply(**reply | {"answer": wire.decode(reply.get("answer"))})

    def close(self) -> None:
        """Stop the process. Any thread may call this, also during another's call."""
        process, self._process = self._process, None
        if process:
            process.kill()

    def _exchange(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        if self._process is None:
            seed = {"PYTHONHASHSEED": str(self.hash_seed)}
            self._process = _Process(self.python, os.environ | _QUIET | seed)
        process, line = self._process, None
        try:
            line = process.exchange(json.dumps(request).encode() + b"\n", seconds)
        except Empty:
            return {"status": "timed_out", "detail": f"no answer in {seconds:g} s"}
        finally:
            if not line:  # Also after Ctrl-C: a late reply must never answer the next request.
                self.close()
        return json.loads(line) if line else {"status": "crashed", "detail": process.last_words}

    def _setup(self) -> dict[str, Any]:
        borrowed = ("causalbridge", "lazy_loader", "pluggy", self.backend.calls.partition(".")[0])
        return {
            "backend": wire.encode(self.backend),
            "borrow": {name: _folder_holding(name) for name in borrowed},
            "path": None if self.python else list(map(str, sys.path)),
        }


class _Process:
    def __init__(self, python: str | None, environment: dict[str, str]) -> None:
        if python:  # The host's own search path would mix the two environments.
            environment = {
                k: v for k, v in environment.items() if k not in ("PYTHONPATH", "PYTHONHOME")
            }
        self.last_words = ""
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._popen = subprocess.Popen(
            # -I would ignore PYTHONHASHSEED.
            [python or sys.executable, "-P", "-s", str(Path(__file__).with_name("boot.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            start_new_session=True,
        )
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._listen, args=[self._popen.stdout], daemon=True).start()

    def is_alive(self) -> bool:
        return self._popen.poll() is None

    def exchange(self, request: bytes, seconds: float) -> bytes:
        """The reply, which is empty if the process died. Raises `Empty` if none comes in time."""
        assert self._popen.stdin
        with contextlib.suppress(OSError, ValueError):  # A dead process shows as an empty reply.
            self._log.truncate(0)
            self._popen.stdin.write(request)
            self._popen.stdin.flush()
        seconds += len(request) / _DECODING_BYTES_A_SECOND
        while (line := self._lines.get(timeout=seconds)) == STILL_LOADING:
            continue
        return line

    def kill(self) -> None:
        with contextlib.suppress(OSError):
            if hasattr(os, "killpg"):  # With whatever processes the library has started.
                os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.kill()
        status = self._popen.wait()
        with self._log, contextlib.suppress(OSError), self._popen.stdin or contextlib.nullcontext():
            self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 300))
            last_line = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            self.last_words = f"its process ended with status {status}. {last_line}".strip()

    def _listen(self, replies: IO[bytes]) -> None:
        with replies:
            for line in replies:
                self._lines.put(line if line.endswith(b"\n") else b"")
        self._lines.put(b"")


def _folder_holding(package: str) -> str:
    spec = importlib.util.find_spec(package)
    if spec is None:
        raise BackendError(f"The module {package}, which holds a backend's handlers, is missing.")
    return str(Path(next(iter(spec.submodule_search_locations or [spec.origin or ""]))).parent)


_pool: dict[tuple[int, Backend, str | None, int], Worker] = {}


def shared_worker(backend: Backend, python: str | None = None, hash_seed: int = 0) -> Worker:
    """The worker that this process keeps for a backend, so that its library is loaded once."""
    key = (os.getpid(), backend, python, hash_seed)
    return _pool.get(key) or _pool.setdefault(key, Worker(backend, python, hash_seed))


@atexit.register
def close_workers() -> None:
    for key, worker in list(_pool.items()):
        if key[0] == os.getpid():
            worker.close()
