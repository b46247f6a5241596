"""The built wheel does the main job away from the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support.corpus import ROOT


def test_the_wheel_works_in_a_folder_with_its_own_bridge_and_plugins(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    for name in ("bridge", "plugins"):
        (tmp_path / "project" / name).mkdir(parents=True)
        (tmp_path / "project" / name / "__init__.py").write_text("raise SystemExit('shadowed')")

    # -S skips the .pth file that points at the checkout.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    example = ROOT / "examples/smoking.dagitty"
    printed = subprocess.check_output(
        [sys.executable, "-S", "-m", "causalbridge", "check", example, "-z", "Tar", "--json"],
        cwd=tmp_path / "project",
        env=os.environ | {"PYTHONPATH": path},
    )
    rows = json.loads(printed)["rows"]
    assert {row["backend"] for row in rows if row["status"] == "answered"} >= {"pgmpy", "dowhy"}
