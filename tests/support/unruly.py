"""A backend that misbehaves in the way that the query's x names."""

import os
import re
import sys
import threading

from causalbridge.plugin import Backend, handles
from causalbridge.queries.separation import DSeparated

UNRULY = Backend("unruly", "pytest", "pytest", ("json",), __name__)


@handles(DSeparated, "misbehave")
def misbehave(graph, query):
    match query.x[0]:
        case "spin":
            while True:
                pass
        case "spin in C":
            sum(range(10**12))
        case "deadlock":
            threading.Event().wait()
        case "swallow":
            try:
                threading.Event().wait()
            except BaseException:
                return True
        case "die":
            print("last words", file=sys.stderr, flush=True)
            os._exit(3)
        case "exit":
            sys.exit("giving up")
        case "raise":
            re.compile("(")
        case "chatter":
            print('{"status": "answered", "answer": false}')
            os.write(1, b"noise\n")
            sys.stdin.read()
        case "lie":
            return False
        case "seed":
            raise RuntimeError(hash("text"))
    return True
