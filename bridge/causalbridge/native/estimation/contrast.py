"""What is compared with what: the values of the treatments, the outcome, and for whom."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from causalbridge.errors import DataError, QueryError, did_you_mean
from causalbridge.graph.names import Name
from causalbridge.native.estimation.sample import FEW_LEVELS, Array, Sample

TARGETS = ("average", "treated", "controls")

_BASELINES = {
    *("no", "n", "false", "off", "none", "never", "absent", "negative", "low", "before", "pre"),
    *("control", "controls", "ctrl", "placebo", "untreated", "unexposed", "baseline", "standard"),
    *("old", "failure", "fail"),
}
_NEGATIONS = ("no ", "not ", "non", "no_", "not_", "no-", "not-")
_PRESENT = {"yes", "y", "true", "treated", "treatment", "treat", "exposed", "active", "success"}


@dataclass(frozen=True)
class Contrast:
    """Each treatment goes from one value to another, or else rises by one unit from its own."""

    x: tuple[Name, ...]
    values: Mapping[Name, tuple[float, float]]  # Treated, then control, as the sample codes them.
    has_arms: bool  # Whether some rows took the treated values, and some the control values.
    target: str = "average"

    def worlds(self, sample: Sample) -> tuple[Sample, Sample, float]:
        """The sample if treated and if not, and the factor that makes their gap the effect."""
        rising = [name for name in self.x if name not in self.values]
        # With no fixed values, a small step each way gives the slope.
        step = 0.5 if self.values else min(0.05 * float(sample[name].std()) for name in rising)
        treated, control = (
            sample.setting(
                {name: pair[side] for name, pair in self.values.items()}
                | {name: sample[name] + sign * step for name in rising}
            )
            for side, sign in enumerate((1, -1))
        )
        return treated, control, 0.5 / step

    def arms(self, sample: Sample) -> tuple[Array, Array]:
        """Which rows were treated, and which were controls."""
        treated, control = (
            np.all([sample[name] == pair[side] for name, pair in self.values.items()], axis=0)
            for side in (0, 1)
        )
        return treated, control

    def population(self, sample: Sample) -> Array:
        """The weight of each row in the average that is wanted, with mean one."""
        if self.target == "average":
            return sample.weights
        weights: Array = sample.weights * self.arms(sample)[self.target == "controls"]
        return weights / weights.mean()

    def shown(self, sample: Sample, side: int) -> dict[Name, Any]:
        """The treated (0) or control (1) values, as the user's table has them."""
        return {name: sample.label(name, pair[side]) for name, pair in self.values.items()}

    def require_rows(self, sample: Sample) -> None:
        """Raise unless the treatments vary enough in `sample` to be compared."""
        for name in self.x:
            if np.ptp(sample[name]) == 0:
                raise DataError(
                    f"The treatment {name!r} is constant: it is "
                    f"{sample.label(name, sample[name][0])!r} in every usable row. "
                    "Give data in which it varies."
                )
        for side, arm in enumerate(self.arms(sample) if self.has_arms else ()):
            if (count := np.count_nonzero(arm)) < 2:
                raise DataError(
                    f"{'Only one' if count else 'No'} usable row has "
                    f"{assignments(self.shown(sample, side))}. "
                    "Give more data, or choose other treatment and control values."
                )


def make_contrast(
    sample: Sample, x: Sequence[Name], treated: Any, control: Any, target: str, as_dose: bool
) -> Contrast:
    """The contrast that the user asked for. With `as_dose`, numbers are never categories."""
    asked = zip(x, _each(x, treated, "treatment"), _each(x, control, "control"), strict=True)
    pairs = {name: _pair(sample, name, a, b, as_dose) for name, a, b in asked}
    values = {name: pair for name, pair in pairs.items() if pair}
    has_arms = len(values) == len(x) and all(
        name in sample.labels
        or (
            sample.count(name) <= (2 if as_dose else FEW_LEVELS)
            and set(pair) <= set(sample.levels[name])
        )
        for name, pair in values.items()
    )
    contrast = Contrast(tuple(x), values, has_arms, target)
    contrast.require_rows(sample)
    if len(values) == len(x) and all(a == b for a, b in values.values()):
        raise QueryError("The treatment and control values are the same. Change one of them.")
    if target != "average" and not has_arms:
        raise QueryError(
            f"The effect on the {target} needs groups of treated and control rows, but "
            f"{', '.join(map(repr, x))} is taken as a dose. Ask for the average effect."
        )
    return contrast


def numeric_outcome(sample: Sample, y: Name, value: Any) -> tuple[Sample, Any]:
    """The sample with `y` as a number; for a categorical `y`, as whether it has one value."""
    labels = sample.labels.get(y)
    rest = {name: known for name, known in sample.labels.items() if name != y}
    if value is None and labels is None:
        return sample, None
    if value is None and labels and all(isinstance(label, int | float) for label in labels):
        numbers = np.array(labels, dtype=float)
        recoded = sample.setting({y: numbers[sample.codes(y)]})
        return replace(recoded, labels=rest, levels={**sample.levels, y: np.sort(numbers)}), None
    if value is None and labels:
        if len(labels) > 2:
            raise DataError(
                f"The outcome {y!r} holds text: {_listed(labels)}. Make it numeric, or give the "
                "outcome value whose probability you want."
            )
        value = labels[-1 - _baseline(labels)]
    code = _code(sample, y, value)
    recoded = sample.setting({y: (sample[y] == code).astype(float)})
    levels = {**sample.levels, y: np.array([0.0, 1.0])}
    return replace(recoded, labels=rest, levels=levels), sample.label(y, code)


def assignments(values: Mapping[Name, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _each(x: Sequence[Name], value: Any, what: str) -> list[Any]:
    if isinstance(value, Mapping):
        for name in value:
            if name not in x:
                raise QueryError(f"{name!r} is not a treatment. {did_you_mean(name, x)}")
        return [value.get(name) for name in x]
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [value] * len(x)
    if len(values := list(value)) != len(x):
        raise QueryError(f"Give one {what} value for each of the {len(x)} treatments.")
    return values


def _pair(
    sample: Sample, name: Name, treated: Any, control: Any, as_dose: bool
) -> tuple[float, float] | None:
    a, b = (None if value is None else _code(sample, name, value) for value in (treated, control))
    if a is not None and b is not None:
        return a, b
    labels = sample.labels.get(name)
    levels = sample.levels[name].tolist() if name in sample.levels else []
    if len(levels) == 2 and {a, b} <= {None, *levels}:
        if labels and _baseline(labels):
            levels.reverse()
        b = next(level for level in levels if level != a) if b is None else b
        return next(level for level in levels if level != b), b
    if labels and len(labels) > 2:
        if not {0, 1} <= set(labels):
            raise QueryError(
                f"The treatment {name!r} has the categories {_listed(labels)}. Say which two to "
                "compare, as the treatment value and the control value."
            )
        return _code(sample, name, 1) if a is None else a, _code(
            sample, name, 0
        ) if b is None else b
    coded = not as_dose and 1 < len(levels) <= 5 and levels == list(range(len(levels)))
    if a is None and b is None and not coded:
        return None
    usual, role = (1.0, "treatment") if a is None else (0.0, "control")
    if not sample[name].min() <= usual <= sample[name].max():
        raise QueryError(
            f"The {role} value is {usual:g} by default, and {name!r} is never near that. Give both "
            "the treatment value and the control value."
        )
    return 1.0 if a is None else a, 0.0 if b is None else b


def _baseline(labels: list[Any]) -> int:
    """Which of two categories stands for "without": the first, unless their words say otherwise."""
    words = [str(label).strip().casefold() for label in labels]
    absence = [(w in _BASELINES or w.startswith(_NEGATIONS)) - (w in _PRESENT) for w in words]
    return absence.index(max(absence))


def _code(sample: Sample, name: Name, value: Any) -> float:
    if (labels := sample.labels.get(name)) is not None:
        for code, label in enumerate(labels):
            if label == value or str(value) in (str(label), str(label).removesuffix(".0")):
                return float(sample.levels[name][code])
        raise DataError(f"Column {name!r} never holds {value!r}. {did_you_mean(value, labels)}")
    try:
        number = float({"true": 1, "false": 0}.get(str(value).casefold(), value))
    except (TypeError, ValueError):
        number = np.nan
    if not np.isfinite(number):
        raise QueryError(f"Column {name!r} holds numbers, and {value!r} is not one. Give a number.")
    return number


def _listed(labels: list[Any]) -> str:
    return ", ".join(map(repr, labels[:8])) + (", ..." if len(labels) > 8 else "")
