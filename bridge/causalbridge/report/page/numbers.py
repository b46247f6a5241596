"""Numbers as a reader wants them, and the scale of a plot."""

import math
from collections.abc import Iterable
from typing import TypeAlias

Interval: TypeAlias = tuple[float, float] | None


def figure(value: float, interval: Interval = None) -> str:
    """`value`, to two digits of the width of `interval`, or else to three of its own.

    >>> figure(0.71234, (0.65, 0.78)), figure(-1234.5), figure(3e-9)
    ('0.71', '\N{MINUS SIGN}1,234', '3e-09')
    """
    width = interval[1] - interval[0] if interval else 0
    if not math.isfinite(value):
        text = "unknown" if math.isnan(value) else "-" * (value < 0) + "\N{INFINITY}"
    elif not value:
        text = "0"
    else:
        scale = width if 1e-6 * abs(value) < width < math.inf else abs(value) / 10
        places = 1 - math.floor(math.log10(scale))
        text = f"{value:z,.{max(places, 0)}f}" if -10 < places < 7 else f"{value:.3g}"
    return "\N{MINUS SIGN}" + text[1:] if text[0] == "-" else text


def bounded(interval: Interval) -> bool:
    return all(map(math.isfinite, interval or ()))


def span(interval: tuple[float, float], like: Interval = None) -> str:
    return " to ".join(figure(end, like or interval) for end in interval)


def reach(values: Iterable[float], like: Interval = None) -> str:
    """From the least to the greatest of `values`.

    >>> reach([2.0, 0.5, 1.0], (0, 1)), reach([0.0, 0.0])
    ('0.5 to 2.0', '0')
    """
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(figure(ordered[end], like) for end in (0, -1)))


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.2g}"


def share(value: float) -> str:
    return f"{value:.{int(0 < value < 0.095)}%}".replace(".0%", "%")


class Axis:
    """A scale with round ticks that holds zero and every finite one of `values`."""

    def __init__(self, values: Iterable[float]) -> None:
        ends = [0.0, *filter(math.isfinite, values)]
        low, high = min(ends), max(ends) if any(ends) else 1.0
        rough = (high - low) / 5
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * k for k in (1, 2, 5, 10) if power * k >= rough)
        self.low, self.high = low - 0.25 * rough, high + 0.25 * rough
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        self.ticks = {
            k * step: f"{k * step:,g}".replace("-", "\N{MINUS SIGN}", k < 0) for k in steps
        }

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def at(self, value: float) -> str:
        """How far along `value` lies. One that is off the scale lies at its end."""
        return f"{min(max((value - self.low) / (self.high - self.low), 0), 1):.2%}"
