"""Everything that is written from the results: the tables, the headline, and the wheel's list."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from causalbridge.crosscheck.fuzzing.faults import FAULTS
from causalbridge.crosscheck.known import KNOWN_FAULTS
from compat_matrix.building import PYTHONS

Column: TypeAlias = dict[str, Any]
"""The results of one environment."""

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / "compat_matrix/results"
_WORDS = dict(zip(FAULTS, ("wrong", "incomplete", "crashes", "hangs"), strict=True))
_MARKED = re.compile(r"(?<=<!-- matrix -->\n).*?(?=<!-- /matrix -->)", re.DOTALL)


def read(name: str) -> Column:
    return json.loads((RESULTS / f"{name}.json").read_text(encoding="utf-8"))  # type: ignore[no-any-return]


def generated() -> dict[Path, str]:
    """The text that each file should hold."""
    columns = {name: read(name) for name in PYTHONS}
    known = {library: _known(columns, library) for library in columns["current"]["calls"]}
    return {
        ROOT / "README.md": _between_marks("README.md", _headline(columns)),
        ROOT / "docs/compatibility.md": _between_marks("docs/compatibility.md", _page(columns)),
        ROOT / "bridge/causalbridge/crosscheck" / KNOWN_FAULTS: json.dumps(known, indent=1) + "\n",
    }


def _between_marks(name: str, blocks: Iterable[str]) -> str:
    text = (ROOT / name).read_text(encoding="utf-8")
    text, found = _MARKED.subn(lambda _: "\n\n".join(blocks) + "\n", text)
    if not found:
        raise RuntimeError(f"{name} lacks the lines <!-- matrix --> and <!-- /matrix -->.")
    return text


def _asked(call: dict[str, Any]) -> int:
    """How many cases the call took."""
    return sum(n for word, n in call["outcomes"].items() if word not in ("skipped", "unsupported"))


def _by_version(columns: dict[str, Column], library: str) -> dict[str, Column]:
    """For a version that is in two environments, the newer one."""
    return {column["versions"][library]: column for column in columns.values()}


def _known(columns: dict[str, Column], library: str) -> dict[str, Any]:
    return {
        version: [
            {"query": call["query"], "call": call["call"], "outcome": outcome}
            | {"rate": round(call["outcomes"][outcome] / _asked(call), 3)}
            | {key: case[key] for key in ("graph", "question", "evidence")}
            for call in column["calls"][library]
            for outcome, case in call["smallest"].items()
        ]
        for version, column in _by_version(columns, library).items()
    }


def _headline(columns: dict[str, Column]) -> Iterator[str]:
    rows = []
    for library in columns["current"]["calls"]:
        for version, column in _by_version(columns, library).items():
            # One call can answer two queries.
            seen: dict[str, set[str]] = defaultdict(set)
            for call in filter(_asked, column["calls"][library]):
                seen[call["call"]].update(call["smallest"])
            counts = [sum(fault in faults for faults in seen.values()) for fault in FAULTS]
            rows.append(
                [f"{library} {version}", len(seen), sum(not f for f in seen.values()), *counts]
            )
    yield _table(["Library", "Calls", "Always right", *map(str.capitalize, _WORDS.values())], rows)
    yield (
        f"Each call was tried on {columns['current']['graphs']} random graphs, and counts under "
        "each fault that it showed. [The matrix](docs/compatibility.md) gives rates and cases."
    )


def _page(columns: dict[str, Column]) -> Iterator[str]:
    def across(*path: str) -> Iterator[list[str]]:
        parts = list(columns.values())
        for key in path:
            parts = [part[key] for part in parts]
        return ([key, *(part[key] for part in parts)] for key in parts[-1])

    def headings(library: str) -> list[str]:
        return [f"{column['versions'][library]} ({name})" for name, column in columns.items()]

    yield "## Environments"
    yield _table(["", *columns], across("versions"))
    for library in columns["current"]["calls"]:
        names = headings(library)
        lines = list(zip(*(each["calls"][library] for each in columns.values()), strict=True))
        yield f"## {library}"
        yield _table(
            ["Query", "Call", *names],
            (
                [line[0]["query"], f"`{line[0]['call']}`", *map(_cell, line)]
                for line in sorted(lines, key=lambda line: line[0]["query"])
                if any(map(_asked, line))
            ),
        )
        everyone = {
            call["query"] for calls in columns["current"]["calls"].values() for call in calls
        }
        lacking = sorted(everyone - {line[0]["query"] for line in lines})
        yield f"Native in every version: {', '.join(lacking)}."
        yield f"### Smallest cases in {library}"
        yield _table(["Call", "Fault", "Versions", "Graph", "Case"], _cases(columns, library))
        yield f"### Conversions to {library} and back"
        yield _table(["", *names], across("conversions", library))
    yield "## The DoWhy drop-in"
    versions = {column["versions"]["dowhy"]: column["drop-in"] for column in columns.values()}
    steps = ([cell.partition(":")[0] for cell in line] for line in across("drop-in"))
    yield _table(["", *headings("dowhy")], steps)
    for version, outcomes in versions.items():
        for failure in sorted(set(outcomes.values()) - {"works"}):
            yield f"With DoWhy {version} it {failure}"


def _cell(call: dict[str, Any]) -> str:
    if not (asked := _asked(call)):
        return "native"
    words = _WORDS | {"differs": "differs", "unchecked": "unchecked"}
    found = [
        f"{word} {n}/{asked}" for key, word in words.items() if (n := call["outcomes"].get(key))
    ]
    return ", ".join(found).replace("wrong", "**wrong**") or f"right {asked}/{asked}"


def _cases(columns: dict[str, Column], library: str) -> Iterator[list[str]]:
    """Each fault of each call once, in the case of the newest version that has it."""
    faults: dict[tuple[str, str, str], dict[str, Any]] = defaultdict(dict)
    for version, known in _known(columns, library).items():
        for fault in known:
            faults[fault["query"], fault["call"], fault["outcome"]][version] = fault
    for (_, call, outcome), versions in sorted(faults.items()):
        *_, case = versions.values()
        said = "" if outcome == "timed out" else f": {case['evidence']}"
        shown = [f"`{case['graph']}`", f"`{case['question']}{said.replace('`', chr(39))}`"]
        yield [f"`{call}`", _WORDS[outcome], ", ".join(versions), *shown]


def _table(heading: list[str], rows: Iterable[list[Any]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    cells = ([str(cell).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
