"""Update code that was written for older releases of the libraries."""

import os
from collections.abc import Iterable
from pathlib import Path

from causalbridge.errors import QueryError, require_choice
from causalbridge.migration import verification
from causalbridge.migration.rewriting.files import find_files
from causalbridge.migration.rewriting.project import Project
from causalbridge.migration.rewriting.rulebook import TARGETS, plugins_rules
from causalbridge.progress import progress
from causalbridge.report.migration import Migration

PathLike = str | os.PathLike[str]


def migrate(
    paths: PathLike | Iterable[PathLike],
    *,
    to: str = "current",
    write: bool = False,
    verify: PathLike | None = None,
) -> Migration:
    """Rewrite old calls of pgmpy, DoWhy and causal-learn. Only `verify` runs the code.

    Parameters
    ----------
    paths
        Scripts, notebooks and folders.
    to
        ``"current"`` mends what the installed libraries broke, and changes no answer of code that
        works. ``"next"`` also leaves deprecated calls whose successors can answer otherwise.
        ``"bridge"`` is ``"current"`` with our drop-ins.
    write
        Whether to replace the files. Each is replaced in one step.
    verify
        The old environment, or its interpreter. Each program is then run there as it is, and here
        as rewritten, and the answers are compared. If one fails, nothing is written.

    Returns
    -------
    Migration
        Its `files` have each one's `path`, `new` bytes and `diff`. Its `notices` list what could
        not be rewritten safely, with the mend.
    """
    require_choice("target", to, TARGETS)
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    named = [Path(each).expanduser() for each in given]
    files = find_files(named)
    project = Project(files, plugins_rules(), to)
    outcomes = [project.migrate(file) for file in progress(files, "Migrating", len(files))]
    migration = Migration(outcomes)
    if verify is not None:
        rewritten = {file.path: file.new for file in migration.changed}
        if not (programs := verification.programs_among(outcomes, named)):
            raise QueryError("There is no program to verify. Name a script that uses this code.")
        runs = progress(programs, "Verifying")
        migration = Migration(
            outcomes, [verification.verify(p, rewritten, str(verify)) for p in runs]
        )
    return migration.write() if write and migration.verified else migration
