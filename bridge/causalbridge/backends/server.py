"""Inside a worker: load one library, then answer one line of JSON with another."""

import gc
import importlib
import importlib.util
import json
import os
import traceback
import warnings
from functools import partial
from importlib import metadata
from time import process_time
from typing import Any

from causalbridge.backends import wire
from causalbridge.backends.deadline import Deadline, Overdue
from causalbridge.backends.descriptors import Backend, Handler
from causalbridge.errors import BridgeError, GraphError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, fresh_name
from causalbridge.queries.base import renamed

PULSE = b"\n"
MISFIT = "the adapter does not fit this version"


def serve() -> None:
    # Libraries print, and may read. Keep both pipes for the protocol alone.
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: PTH123, SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def write(line: bytes) -> None:
        try:
            replies.write(line)
            replies.flush()
        except OSError:
            os._exit(0)

    def send(**reply: Any) -> None:
        write(json.dumps(reply).encode() + b"\n")

    warnings.simplefilter("ignore")
    backend: Backend = wire.decode(json.loads(requests.readline()))
    gc.disable()
    greeting = _load(backend)
    found = backend.handlers() if greeting["status"] == "answered" else []
    handlers = {(each.query.name, each.call): each for each in found}
    gc.freeze()  # Else each full collection walks all that the library has loaded.
    gc.enable()
    send(**greeting)
    deadline = Deadline(pulse=partial(write, PULSE))
    for line in requests:
        began, request, answers = process_time() - deadline.total, json.loads(line), []
        things = wire.decode(request["things"])
        for call, subject, query, seconds in request["jobs"]:
            handler = handlers[things[query].name, call]
            run = partial(_call, handler, things[subject], things[query])
            answers.append(_answer(backend, run, deadline, seconds))
            if deadline.passed:
                break
        send(answers=answers, overhead=process_time() - deadline.total - began)
    os._exit(0)  # The host is gone. Wait for no thread that the library has left.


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


def _answer(backend: Backend, run: Any, deadline: Deadline, seconds: float) -> dict[str, Any]:
    try:
        reply = {"status": "answered", "answer": wire.encode(deadline.run(run, seconds))}
    except GraphError as error:
        reply = {"status": "answered", "invalid": str(error)}
    except BridgeError as error:  # Ours, so no fault of the library's.
        reply = {"status": "unsupported", "detail": str(error)}
    except NotImplementedError as error:
        reply = {"status": "unsupported", "detail": f"it declines: {_summary(error)}"}
    except (Exception, SystemExit, Overdue) as error:
        reply = {"status": "crashed", "detail": _summary(error)}
        if _is_misfit(backend, error):
            reply = {"status": "unsupported", "detail": f"{MISFIT} ({_summary(error)})"}
    # A library may swallow the interruption and go on, so trust nothing that it says afterwards.
    return ({"status": "timed_out"} if deadline.passed else reply) | {"seconds": deadline.elapsed}


def _is_misfit(backend: Backend, error: BaseException) -> bool:
    """Whether a name or signature was not as the adapter expects, with no library code at work."""
    if not isinstance(error, AttributeError | ImportError | TypeError):
        return False
    library = {module.partition(".")[0] for module in backend.imports}
    modules = (f.f_globals.get("__name__", "") for f, _ in traceback.walk_tb(error.__traceback__))
    return library.isdisjoint(module.partition(".")[0] for module in modules)


def _call(handler: Handler, subject: Any, query: Any) -> Any:
    if (spelt := spelling(subject)) and (respelt := query.renamed(spelt)):
        answer = handler.run(subject.rename(spelt), respelt)
        return renamed(answer, {text: number for number, text in spelt.items()})
    return handler.run(subject, query)


def spelling(subject: Any) -> dict[Name, Name]:
    """The text that a handler gets for each integer name, as some libraries take nothing else."""
    nodes = subject.nodes if isinstance(subject, Graph) else ()
    taken = set(nodes)
    return {name: fresh_name(f"node{name}", taken) for name in nodes if type(name) is int}


def _summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".removesuffix(": ")
