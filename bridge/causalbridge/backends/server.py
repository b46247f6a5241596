"""Inside a worker: load one library, then answer one line of JSON with another."""

import _thread
import faulthandler
import importlib
import importlib.util
import json
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from importlib import metadata
from queue import SimpleQueue
from time import monotonic
from typing import IO, Any

from causalbridge.backends import wire
from causalbridge.backends.descriptors import Backend, Handler
from causalbridge.errors import BridgeError, GraphError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, fresh_name
from causalbridge.queries.base import renamed

LOADING_SECONDS = 180.0  # DoWhy imports in 2 to 10 s, and far slower before its bytecode is cached.
STILL_LOADING = b'{"status": "loading"}\n'


class _Overdue(BaseException):
    pass


class _Deadline:
    """Interrupts the main thread after some seconds. That spares the host a kill and a restart.

    A call that has been importing gets its time again, as loading is not what is being timed.
    """

    def __init__(self, seconds: float, on_extension: Callable[[], None]) -> None:
        self.passed, self.elapsed = False, 0.0
        self._seconds, self._on_extension = seconds, on_extension
        self._over = threading.Event()
        self._watcher = threading.Thread(target=self._watch, args=[len(sys.modules)], daemon=True)

    def __enter__(self) -> None:
        signal.signal(signal.SIGINT, self._on_signal)
        self._arm_last_resort()
        self._watcher.start()
        self._began = monotonic()

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self.elapsed = monotonic() - self._began
        self._watcher.join()
        faulthandler.cancel_dump_traceback_later()

    def _arm_last_resort(self) -> None:
        # A hang in C code stops every Python thread. If the host is gone too, only this ends it.
        faulthandler.dump_traceback_later(2 * self._seconds + 5, exit=True)

    def _watch(self, modules: int) -> None:
        main = threading.main_thread().ident or 0
        give_up = monotonic() + LOADING_SECONDS
        while not self._over.wait(self._seconds):
            frames = traceback.walk_stack(sys._current_frames()[main])
            importing = any(frame.f_code.co_name == "_find_and_load" for frame, _ in frames)
            if (importing or len(sys.modules) > modules) and monotonic() < give_up:
                modules = len(sys.modules)
                self._arm_last_resort()
                self._on_extension()
                continue
            self.passed = True
            if hasattr(signal, "pthread_kill"):  # This one also ends a wait on a lock.
                signal.pthread_kill(main, signal.SIGINT)
            else:
                _thread.interrupt_main()
            return

    def _on_signal(self, *_: object) -> None:
        if self.passed and not self._over.is_set():
            raise _Overdue


def serve(description: Any, requests: IO[bytes], replies: IO[bytes]) -> None:
    def send(reply: dict[str, Any]) -> None:
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()

    def listen() -> None:
        for line in requests:
            inbox.put(line)
        os._exit(0)  # The host is gone: never outlive it, even in the middle of a call.

    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=listen, daemon=True).start()
    warnings.simplefilter("ignore")
    backend: Backend = wire.decode(description)
    send(_load(backend))
    handlers = {(each.query.name, each.call): each for each in backend.handlers()}
    while True:
        request = json.loads(inbox.get())
        subject, query = wire.decode(request["question"])
        deadline = _Deadline(request["seconds"], lambda: send(json.loads(STILL_LOADING)))
        reply = _answer(handlers[query.name, request["call"]], subject, query, deadline)
        send(reply | {"seconds": deadline.elapsed})


def _load(backend: Backend) -> dict[str, Any]:
    for module in backend.imports[:1]:
        if importlib.util.find_spec(module.partition(".")[0]) is None:
            return {"status": "not_installed"}
    version = next((d.version for d in metadata.distributions(name=backend.distribution)), None)
    for position, module in enumerate(backend.imports):
        try:
            importlib.import_module(module)
        except Exception as error:
            # Only the first module is vital. The others may not be in every version.
            if position == 0:
                detail = f"import {module} failed with {_summary(error)}"
                return {"status": "crashed", "version": version, "detail": detail}
    return {"status": "answered", "version": version}


def _answer(handler: Handler, subject: Any, query: Any, deadline: _Deadline) -> dict[str, Any]:
    try:
        with deadline:
            reply = {"status": "answered", "answer": wire.encode(_call(handler, subject, query))}
    except GraphError as error:
        reply = {"status": "answered", "invalid": str(error)}
    except BridgeError as error:  # Ours, so no fault of the library's.
        reply = {"status": "unsupported", "detail": str(error)}
    except (Exception, SystemExit, _Overdue) as error:
        reply = {"status": "crashed", "detail": _summary(error)}
    # A library may swallow the interruption and go on, so trust nothing that it says afterwards.
    return {"status": "timed_out"} if deadline.passed else reply


def _call(handler: Handler, subject: Any, query: Any) -> Any:
    """Run the handler with integer names spelt as text, since some libraries take nothing else."""
    nodes = subject.nodes if isinstance(subject, Graph) else ()
    taken = set(nodes)
    spelt: dict[Name, Name] = {n: fresh_name(f"node{n}", taken) for n in nodes if type(n) is int}
    if spelt and (respelt := query.renamed(spelt)):
        answer = handler.run(subject.rename(spelt), respelt)
        return renamed(answer, {text: number for number, text in spelt.items()})
    return handler.run(subject, query)


def _summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".removesuffix(": ")
