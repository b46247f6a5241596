"""Judge the answers that a program gets from the libraries."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from causalbridge.backends.registry import registry
from causalbridge.migration.auditing.journal import whole_lines
from causalbridge.migration.auditing.judging import rows_of
from causalbridge.migration.auditing.launching import Launch
from causalbridge.migration.auditing.recording import recording
from causalbridge.progress import progress
from causalbridge.report.audits import Audit


@contextmanager
def audit() -> Iterator[Audit]:
    """Record each outermost call to a library inside the block, and judge them as it ends.

    The calls give the libraries' own results. Afterwards the libraries are as they were, also
    after an exception. The report that the block is given fills as the block ends.
    """
    report = Audit()
    with tempfile.TemporaryDirectory() as folder:
        journal = Path(folder, "journal")
        try:
            with recording(registry().backends.values(), journal):
                yield report
        finally:
            with journal.open("rb") as lines:
                report.rows += progress(rows_of(whole_lines(lines)), "answers")


def audit_program(
    program: str | PathLike[str],
    arguments: Sequence[str] = (),
    *,
    python: str | None = None,
    as_module: bool = False,
    **streams: Any,
) -> Audit:
    """Run a script or a notebook unchanged, in a process of its own, and judge its calls.

    Parameters
    ----------
    program, arguments
        What to run.
    python
        Another interpreter, whose libraries it is then to use.
    as_module
        Whether `program` names a module, as after ``python -m``.
    **streams
        `stdin`, `stdout` and `stderr`, as `subprocess.Popen` takes them.
    """
    report, launch = Audit(), Launch(program, arguments, python, as_module=as_module, **streams)
    lines = iter(launch)
    try:
        for row in rows_of(lines):
            report.rows.append(row)
    except KeyboardInterrupt as interruption:
        vars(interruption)["report"] = report
        raise
    finally:
        lines.close()
    report.status = launch.status
    return report
