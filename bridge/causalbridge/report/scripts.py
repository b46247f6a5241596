"""A finding as a script for a bug report. The backend's plugin writes the calls."""

import json
import pkgutil
import textwrap

from causalbridge.backends import wire
from causalbridge.backends.descriptors import Backend
from causalbridge.crosscheck.fuzzing.cases import Case
from causalbridge.crosscheck.fuzzing.faults import Finding
from causalbridge.crosscheck.fuzzing.lanes import HANG_SECONDS
from causalbridge.crosscheck.rows import native_row
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import show

# Every value goes in by `repr`, so no name can become code.
_SCRIPT = """\
# Shows a fault of {library}. Run it with no arguments.
import os
import subprocess
import sys
import threading
import traceback

FINDING = {finding!r}
RIGHT = {right!r}
WHY = {why!r}


def ask():
{body}


def show():
    try:
        print("It gives:", ask())
    except Exception:
        print("It crashes:", traceback.format_exc())


if os.environ.get("PYTHONHASHSEED") != {seed!r}:  # The order of sets can decide the answer.
    os.environ["PYTHONHASHSEED"] = {seed!r}
    sys.exit(subprocess.call([sys.executable, __file__]))
sys.stdout.reconfigure(errors="backslashreplace")
{imports}
print(FINDING)
call = threading.Thread(target=show, daemon=True)
call.start()
call.join({seconds:g})
if call.is_alive():
    print("It hangs: no answer in {seconds:g} s")
print("Right:", RIGHT)
print("Why:", WHY, flush=True)
os._exit(0)
"""


def script(backend: Backend, finding: Finding) -> str:
    case, row = finding.case, finding.row
    own = backend.scripts and pkgutil.resolve_name(backend.scripts)(
        row.call, case.subject, case.query
    )
    lines = (own or _through_the_handler(backend, row.call, case)).splitlines()
    imports = [line for line in lines if line.startswith(("import ", "from "))]
    hangs = row.status == "timed_out"
    return _SCRIPT.format(
        library=repr(f"{backend.distribution} {row.version}")[1:-1],
        finding=f"{row.outcome.upper()}: {row.call}, asked {case.query} of {case.graph}",
        right=_right(backend, finding),
        why=row.witness or f"the question is sound, and the call ends with: {row.detail}",
        body=textwrap.indent("\n".join(line for line in lines if line not in imports), "    "),
        imports="\n".join(imports),
        seed=str(case.hash_seed),
        seconds=HANG_SECONDS if hangs else 60,
    )


def _right(backend: Backend, finding: Finding) -> str:
    """The whole right answer, under the definition by which the call was found at fault."""
    case, row = finding.case, finding.row
    handler = next(h for h in backend.handlers(type(case.query)) if h.call == row.call)
    subject, query = handler.restate(case.subject, case.query)
    if row.verdict == "incomplete" and query.judge(subject, row.answer).verdict == "wrong":
        query = case.query
    answer = native_row(subject, query).answer
    if isinstance(answer, Graph):
        return "; ".join(map(show, answer.edges)) or "no edges"
    return query.describe(answer)


def _through_the_handler(backend: Backend, call: str | None, case: Case) -> str:
    """For a plugin that writes no script for this call. This one needs causalbridge."""
    encoded = json.dumps(wire.encode([backend, case.subject, case.query]))
    return (
        "import json\n"
        "from causalbridge.backends.wire import decode\n"
        f"backend, subject, query = decode(json.loads({encoded!r}))\n"
        f"handler = next(h for h in backend.handlers(type(query)) if h.call == {call!r})\n"
        "return query.describe(handler.run(*handler.restate(subject, query)))"
    )
