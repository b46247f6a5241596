"""What `doctor` found."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from causalbridge import __version__
from causalbridge.crosscheck.doctor import Checkup
from causalbridge.queries.base import plain
from causalbridge.report.text import table


@dataclass(frozen=True, repr=False)
class Health:
    backends: Sequence[Checkup]

    def to_dict(self) -> dict[str, Any]:
        versions = {"causalbridge": __version__, "python": platform.python_version()}
        return versions | {"backends": plain(self.backends)}

    def __repr__(self) -> str:
        lines = table(
            [c.backend, c.version or "-", c.status.replace("_", " "), c.python or "", c.mend or ""]
            for c in self.backends
        )
        heading = f"causalbridge {__version__} on Python {platform.python_version()}"
        return "\n".join([heading, *lines])
