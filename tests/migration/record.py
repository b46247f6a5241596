"""Record what the old programs print under the old libraries.

    python tests/migration/record.py OLD_PYTHON

OLD_PYTHON has pgmpy 0.1.26, DoWhy 0.11.1 and causal-learn 0.1.3.8.
"""

import contextlib
import io
import json
import runpy
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).parent
PROGRAMS = sorted(path for path in (HERE / "programs").glob("*.py") if path.stem != "surveys")
RECORD = HERE / "old_outputs.json"


def printed(program):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        runpy.run_path(str(program), run_name="__main__")
    return output.getvalue().splitlines()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        sys.exit(subprocess.call([sys.argv[1], __file__]))
    sys.path.insert(0, str(HERE / "programs"))
    programs = [*PROGRAMS, *sorted(HERE.glob("programs/silent/*.py"))]
    record = {
        "versions": {name: version(name) for name in ("pgmpy", "dowhy", "causal-learn")},
        "printed": {program.stem: printed(program) for program in programs},
    }
    RECORD.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
