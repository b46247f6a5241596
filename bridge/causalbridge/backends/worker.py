"""A library in a process of its own, where a hang or a crash costs one answer and no more."""

import atexit
import contextlib
import json
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from time import monotonic
from typing import IO, Any, Literal, NamedTuple, TypeAlias

from causalbridge.backends import interpreters, wire
from causalbridge.backends.deadline import LOADING_SECONDS
from causalbridge.backends.descriptors import AnyQuery, Backend
from causalbridge.backends.server import PULSE

Status: TypeAlias = Literal["answered", "unsupported", "crashed", "timed_out", "not_installed"]

_GRACE_SECONDS = 2.5  # For a worker to stop a call by itself, before it is killed.
_DECODING_BYTES_A_SECOND = 5e6
_SETTINGS = {
    "MPLBACKEND": "Agg",
    "TQDM_DISABLE": "1",
    "HF_HUB_OFFLINE": "1",
    "CAUSALBRIDGE_JIT": "never",  # Compiling would count against the library's time limit.
}


@dataclass(frozen=True)
class Reply:
    status: Status
    answer: Any = None
    detail: str | None = None
    invalid: str | None = None
    """Why the answer is no valid graph, if it is not."""
    seconds: float = 0.0
    """The CPU time of the handler."""


class Job(NamedTuple):
    call: str
    subject: Any
    query: AnyQuery
    seconds: float


class Worker:
    """One backend in one interpreter. It starts on first use, and again after a kill."""

    def __init__(self, backend: Backend, python: str | None = None, hash_seed: int = 0) -> None:
        if python is not None:
            interpreters.interpreter(python)
        self.backend, self.python, self.hash_seed = backend, python, hash_seed
        self.version: str | None = None
        self.overhead = 0.0
        """The CPU time that its process has spent on requests, outside the handlers."""
        self._lock = threading.RLock()
        self._process: _Process | None = None
        self._failure: Reply | None = None

    def start(self) -> Reply | None:
        """Load the library. Gives the reason if that fails, and does not try again."""
        with self._lock:
            if self._failure is None and not (self._process and self._process.is_alive()):
                self.close()
                greeting = self._exchange(wire.encode(self.backend), LOADING_SECONDS)
                self.version = greeting.pop("version", None)
                if greeting["status"] == "not_installed":
                    greeting["detail"] = (
                        f"Install it with: {self.backend.install_command} "
                        "(or uv pip install, if pip refuses this Python)"
                    )
                if greeting["status"] != "answered":
                    self._failure = Reply(**greeting)
                    self.close()
            return self._failure

    def call(self, call: str, subject: Any, query: AnyQuery, seconds: float) -> Reply:
        """Put `query` to one call of the library, which gets its own copy of everything."""
        return self.call_many([Job(call, subject, query, seconds)])[0]

    def call_many(self, jobs: Sequence[Job]) -> list[Reply]:
        """Replies to the `jobs`, up to the first that times out. What they share is sent once."""
        things = {id(thing): thing for job in jobs for thing in (job.subject, job.query)}
        place = {key: k for k, key in enumerate(things)}
        request = {
            "things": wire.encode(list(things.values())),
            "jobs": [(j.call, place[id(j.subject)], place[id(j.query)], j.seconds) for j in jobs],
        }
        with self._lock:
            if failure := self.start():
                return [failure] * len(jobs)
            reply = self._exchange(request, max(job.seconds for job in jobs) + _GRACE_SECONDS)
            self.overhead += reply.get("overhead", 0.0)
        if "answers" not in reply and jobs[1:]:  # One of them ended the process. Learn which.
            replies: list[Reply] = []
            for job in jobs:
                replies.append(self.call(*job))
                if replies[-1].status == "timed_out":
                    break
            return replies
        return list(map(_reply, jobs, reply.get("answers", [reply])))

    def close(self) -> None:
        """Stop the process. Any thread may call this, also during another's call."""
        process, self._process = self._process, None
        if process:
            process.kill()

    def _exchange(self, request: Any, seconds: float) -> dict[str, Any]:
        if self._process is None:
            seed = {"PYTHONHASHSEED": str(self.hash_seed)}
            entry = "causalbridge.backends.server:serve"
            self._process = _Process(
                interpreters.command(entry, self.python, [self.backend.calls]),
                interpreters.environment(self.python) | _SETTINGS | seed,
            )
        process, line = self._process, None
        try:
            line = process.exchange(json.dumps(request).encode() + b"\n", seconds)
        except Empty:
            return {"status": "timed_out", "detail": f"no answer in {seconds:g} s"}
        finally:
            if not line:  # Also after Ctrl-C: a late reply must never answer the next request.
                self.close()
        return json.loads(line) if line else {"status": "crashed", "detail": process.last_words}


def _reply(job: Job, said: dict[str, Any]) -> Reply:
    if said["status"] == "timed_out":
        return Reply("timed_out", detail=f"no answer in {job.seconds:g} s")
    return Reply(**said | {"answer": wire.decode(said.get("answer"))})


class _Process:
    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self._heard = 0.0
        self.last_words = ""
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._popen = subprocess.Popen(
            command,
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
        """The reply, which is empty if the process died. Raises `Empty` after so long a silence."""
        assert self._popen.stdin
        with contextlib.suppress(OSError, ValueError):  # A dead process shows as an empty reply.
            self._log.truncate(0)
            self._popen.stdin.write(request)
            self._popen.stdin.flush()
        seconds += len(request) / _DECODING_BYTES_A_SECOND
        self._heard = monotonic()
        while (left := self._heard + seconds - monotonic()) > 0:
            with contextlib.suppress(Empty):
                return self._lines.get(timeout=left)
        return self._lines.get_nowait()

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
                self._heard = monotonic()
                if line != PULSE:
                    self._lines.put(line if line.endswith(b"\n") else b"")
        self._lines.put(b"")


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
