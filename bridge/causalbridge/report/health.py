"""What `doctor` found."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

from causalbridge import __version__
from causalbridge.crosscheck.doctor import Checkup
from causalbridge.crosscheck.fuzzing.faults import FAULTS
from causalbridge.queries.base import plain
from causalbridge.report.text import count, table


@dataclass(frozen=True, repr=False)
class Health:
    backends: Sequence[Checkup]

    def to_dict(self) -> dict[str, Any]:
        versions = {"causalbridge": __version__, "python": platform.python_version()}
        return versions | {"backends": plain(self.backends)}

    def text(self, full: bool = False) -> str:
        lines = table(
            [c.backend, c.version or "-", c.status.replace("_", " "), c.python or "", c.mend or ""]
            for c in self.backends
        )
        heading = f"causalbridge {__version__} on Python {platform.python_version()}"
        versions = {(c.backend, c.version): c for c in self.backends if c.version}
        faults = ("\n".join(_known(each, full)) for each in versions.values())
        blocks = ["\n".join([heading, *lines]), *faults]
        if not full and any(each.known_faults for each in self.backends):
            blocks.append("--all, or text(full=True), shows each fault with its smallest case.")
        return "\n\n".join(blocks)

    def __repr__(self) -> str:
        return self.text()


def _known(checkup: Checkup, full: bool) -> list[str]:
    name, faults = f"{checkup.backend} {checkup.version}", checkup.known_faults
    if faults is None:
        return [f"{name} is not in the compatibility matrix. `causalbridge fuzz` finds its faults."]
    if not faults:
        return [f"{name} has no known fault."]
    lines = [f"Known faults of {name}, in {count(len({f.call for f in faults}), 'call')}:"]
    for outcome in FAULTS:
        found = [fault for fault in faults if fault.outcome == outcome]
        if full:
            for fault in found:
                lines.append(f"  {outcome.upper()}  {fault.call}, in {fault.rate:.1%} of cases")
                lines.append(f"      {fault.question} of {fault.graph}: {fault.evidence}")
        elif found:
            queries = ", ".join(sorted({fault.query for fault in found}))
            lines += wrap(f"  {outcome:<12}{queries}", 100, subsequent_indent=" " * 14)
    return lines
