"""Inside a worker: load one library, then answer one line of JSON with another."""

import importlib
import importlib.util
import json
import os
import warnings
from importlib import metadata
from typing import IO, Any

from causalbridge.backends import wire
from causalbridge.backends.deadline import Deadline, Overdue
from causalbridge.backends.descriptors import Backend, Handler
from causalbridge.errors import BridgeError, GraphError
from causalbridge.graph.core import Graph
from causalbridge.graph.names import Name, fresh_name
from causalbridge.queries.base import renamed

STILL_LOADING = b'{"status": "loading"}\n'


def serve(description: Any, requests: IO[bytes], replies: IO[bytes]) -> None:
    def send(reply: dict[str, Any]) -> None:
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()

    deadline = Deadline(on_extension=lambda: send(json.loads(STILL_LOADING)))
    warnings.simplefilter("ignore")
    backend: Backend = wire.decode(description)
    send(_load(backend))
    handlers = {(each.query.name, each.call): each for each in backend.handlers()}
    for request in map(json.loads, requests):
        subject, query = wire.decode(request["question"])
        handler = handlers[query.name, request["call"]]
        send(_answer(handler, subject, query, deadline, request["seconds"]))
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


def _answer(
    handler: Handler, subject: Any, query: Any, deadline: Deadline, seconds: float
) -> dict[str, Any]:
    try:
        with deadline.within(seconds):
            reply = {"status": "answered", "answer": wire.encode(_call(handler, subject, query))}
    except GraphError as error:
        reply = {"status": "answered", "invalid": str(error)}
    except BridgeError as error:  # Ours, so no fault of the library's.
        reply = {"status": "unsupported", "detail": str(error)}
    except (Exception, SystemExit, Overdue) as error:
        reply = {"status": "crashed", "detail": _summary(error)}
    # A library may swallow the interruption and go on, so trust nothing that it says afterwards.
    return ({"status": "timed_out"} if deadline.passed else reply) | {"seconds": deadline.elapsed}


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
