"""Update code that was written for older releases of the libraries."""

import os
from collections.abc import Iterable
from pathlib import Path

from causalbridge.errors import require_choice
from causalbridge.migration.rewriting.project import Project, find_files
from causalbridge.migration.rewriting.rulebook import plugins_rules
from causalbridge.progress import progress
from causalbridge.report.migration import Migration

PathLike = str | os.PathLike[str]


def migrate(
    paths: PathLike | Iterable[PathLike], *, to: str = "current", write: bool = False
) -> Migration:
    """Rewrite old calls of pgmpy, DoWhy and causal-learn. None of the code is run.

    Parameters
    ----------
    paths
        Scripts, notebooks and folders.
    to
        ``"current"`` for the installed libraries' own calls, or ``"bridge"`` to switch to our
        drop-ins as well.
    write
        Whether to replace the files. Each is replaced in one step.

    Returns
    -------
    Migration
        Its `files` have each one's `path`, `new` bytes and `diff`. Its `notices` list what could
        not be rewritten safely, with the mend.
    """
    require_choice("target", to, ("current", "bridge"))
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = find_files(Path(each).expanduser() for each in given)
    project = Project(files, plugins_rules(), dropins=to == "bridge")
    outcomes = [project.migrate(file) for file in progress(files, "Migrating", len(files))]
    return Migration(outcomes).write() if write else Migration(outcomes)
