"""The pinned environments, and how they are built."""

import subprocess
from pathlib import Path

PINS = Path(__file__).with_name("environments")
PYTHONS = {"oldest": "3.11", "older": "3.11", "old": "3.12", "previous": "3.13", "current": "3.14"}
"""Each environment's Python, from the oldest libraries to the newest."""


def build(name: str, folder: Path) -> str:
    """Make the environment hold exactly its pins, and give its path."""
    path = str(folder / name)
    for arguments in (
        ["venv", "--no-project", "--allow-existing", "--python", PYTHONS[name], path],
        ["pip", "sync", "--python", path, str(PINS / f"{name}.txt")],
    ):
        subprocess.run(["uv", "--quiet", *arguments], check=True)
    return path
