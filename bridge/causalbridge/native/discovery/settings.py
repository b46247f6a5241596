"""The settings of a search, and the methods that take them. This module loads no numpy."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

from causalbridge.errors import QueryError, did_you_mean
from causalbridge.graph.names import Name

CustomTest: TypeAlias = Callable[[Name, Name, tuple[Name, ...]], float]
"""Takes x, y and the names given, and returns a p-value."""


class Method(NamedTuple):
    function: str
    """``module.name`` within this package. It takes a `Problem` and returns a `Discovery`."""
    settings: tuple[str, ...]


_TESTING = ("alpha", "test", "depth", "colliders", "separate_fixed")
_SCORING = ("score", "penalty", "prior", "max_parents", "turning")
METHODS = {
    "pc": Method("pc.pc", (*_TESTING, "priority")),
    "fci": Method("fci.fci", (*_TESTING, "selection_bias")),
    "ges": Method("methods_score.ges", _SCORING),
    "gies": Method("methods_score.ges", _SCORING),
    "ica-lingam": Method("methods_lingam.ica_lingam", ("alpha", "penalty", "seed")),
    "direct-lingam": Method("methods_lingam.direct_lingam", ("alpha", "penalty")),
}
TESTS = ("fisher-z", "chi-square", "g-squared", "mixed", "kernel", "oracle")
SCORES = ("bic", "gaussian-bic", "discrete-bic", "bdeu", "mixed-bic")
COLLIDERS = ("sepset", "max-p", "conservative", "majority", "union")
PRIORITIES = ("ambiguous", "stronger", "first", "last")

# Other spellings, the libraries' among them, without case or punctuation.
_SPELLINGS = {
    "direct-lingam": "lingam direct",
    "ica-lingam": "ica",
    "pc": "pcstable stablepc",
    "ges": "fges",
    "fisher-z": "fisher mvfisherz pearsonr gaussian partialcorrelation",
    "chi-square": "chisq chi2 chisquared",
    "g-squared": "gsq g2 gsquare gtest loglikelihood",
    "mixed": "dg dglrt degenerategaussian",
    "kernel": "kci hsic rcit rcot nonlinear",
    "oracle": "dseparation mseparation dsep separation",
    "gaussian-bic": "bicg localscorebic sembic",
    "discrete-bic": "bicd",
    "bdeu": "localscorebdeu",
    "mixed-bic": "mixed dg degenerategaussian",
    "sepset": "sepsets separatingset standard",
    "max-p": "pvalue",
}


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def spelt(what: str, value: object, choices: Iterable[str]) -> str:
    """The one of the `choices` that `value` names.

    >>> spelt("test", "ChiSq", TESTS)
    'chi-square'
    """
    if isinstance(value, str):
        if value in choices:
            return value
        for choice in choices:
            if _letters(value) in (_letters(choice), *_SPELLINGS.get(choice, "").split()):
                return choice
    raise QueryError(f"Unknown {what} {value!r}. {did_you_mean(value, choices)}")


@dataclass(frozen=True)
class Settings:
    """One run's settings, checked and in their own spelling. `cb.discover` describes them."""

    method: str = "pc"
    alpha: float = 0.01
    test: str | CustomTest | None = None
    depth: int | None = None
    colliders: str = "sepset"
    priority: str = "ambiguous"
    selection_bias: bool = True
    score: str | None = None
    penalty: float | None = None
    prior: float = 1.0
    max_parents: int | None = None
    turning: bool = True
    seed: int = 0
    separate_fixed: bool = False

    def __post_init__(self) -> None:
        content = vars(self)
        for name, choices in _CHOICES.items():
            value = content[name]
            if not (value is None and name in ("test", "score")) and not (
                name == "test" and callable(value)
            ):
                content[name] = spelt(name, value, choices)
        for name, top in (("alpha", 1), ("penalty", math.inf), ("prior", math.inf)):
            if name == "penalty" and content[name] is None:
                continue
            if not isinstance(content[name], float | Real) or not 0 < content[name] < top:
                wanted = "between 0 and 1" if top == 1 else "above 0"
                raise QueryError(f"{name} must be a number {wanted}, not {content[name]!r}.")
            content[name] = float(content[name])
        for name in ("depth", "max_parents", "seed"):
            if content[name] is not None:
                content[name] = whole_number(name, content[name])

    def used(self) -> dict[str, Any]:
        """The settings that the method reads."""
        return {name: getattr(self, name) for name in METHODS[self.method].settings}


_CHOICES: Mapping[str, Iterable[str]] = {
    "method": METHODS,
    "test": TESTS,
    "score": SCORES,
    "colliders": COLLIDERS,
    "priority": PRIORITIES,
}


def whole_number(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int | Integral) or int(value) < 0:
        raise QueryError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return int(value)
