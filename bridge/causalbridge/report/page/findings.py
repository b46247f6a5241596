"""All that is known about one effect. A part that could not be had is `None`, with a reason."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from causalbridge.errors import BridgeError
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import Edge
from causalbridge.graph.names import Name

if TYPE_CHECKING:
    from causalbridge.crosscheck.rows import Row
    from causalbridge.formula.checker import DerivationCheck
    from causalbridge.formula.derivation import Derivation
    from causalbridge.native.classes.possible import PossibleEffects
    from causalbridge.native.discovery.result import Discovery
    from causalbridge.native.estimation.estimand import Estimand
    from causalbridge.native.estimation.result import Comparison, Estimate
    from causalbridge.native.falsification import GraphTest
    from causalbridge.native.fragility import EdgeSensitivity
    from causalbridge.native.identification import Identification
    from causalbridge.native.paths import Path


Verdict = Literal["identified", "unsettled", "refused", "unidentifiable", "no answer"]
"""What the graph says. It refuses an analysis that was asked for and is not valid, and it gives no
answer if it stands for no class."""


class Source(NamedTuple):
    """A file that was read. Its folder is left out, since the page is for passing on."""

    name: str
    sha256: str


@dataclass(repr=False)
class Findings:
    graph: Graph
    """With the treatment and outcome marked, and each node that has no column marked latent."""
    x: tuple[Name, ...]
    y: Name
    sources: list[Source] = field(default_factory=list)
    shape: tuple[int, int] | None = None
    """The rows and columns of the data."""
    unmeasured: tuple[Name, ...] = ()
    discovery: Discovery | None = None
    learnt: bool = False
    """Whether the graph, or a part of it, was learnt from data."""

    verdict: Verdict = "no answer"
    estimand: Estimand | None = None
    refused: tuple[Name, ...] | None = None
    """A set that was asked for, and is not valid."""
    unsettled: list[Edge] = field(default_factory=list)
    witness: Path | None = None
    """A path that shows why there is no estimand."""
    identification: Identification | None = None
    derivation: Derivation | None = None
    proof_check: DerivationCheck | None = None

    rows: list[Row] = field(default_factory=list)
    """Each library's answers."""
    estimate: Estimate | None = None
    comparison: Comparison | None = None
    """The estimate, and then the same effect by other sets and estimators."""
    possible: PossibleEffects | None = None
    test: GraphTest | None = None
    edits: EdgeSensitivity | None = None

    gaps: dict[str, str] = field(default_factory=dict)
    """For each part that is missing, why."""

    @contextmanager
    def attempt(self, part: str) -> Iterator[None]:
        """Work out one part. If it cannot be had, note why, so that the others still come."""
        try:
            yield
        except BridgeError as error:
            self.gaps[part] = str(error)

    @property
    def effect(self) -> str:
        *others, last = map(str, self.x)
        return f"effect of {', '.join(others)}{' and ' * bool(others)}{last} on {self.y}"
