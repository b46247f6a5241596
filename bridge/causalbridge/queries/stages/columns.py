"""A table checked for discovery, with its columns left in the caller's order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from causalbridge.errors import DataError
from causalbridge.native.discovery.dataset import Dataset, listed
from causalbridge.native.discovery.degeneracy import as_numbers
from causalbridge.native.discovery.preparation import prepare

__all__ = ["Dataset", "checked"]


def checked(
    table: Any, names: Sequence[str], *, categories: bool = False, gaps: bool = False
) -> Dataset:
    """The columns, all as numbers or all as `categories`. Constant, repeated and collinear ones
    are refused, and so are missing values unless `gaps`."""
    data = prepare(table, names, categorical=names if categories else ())
    if data.incomplete and not gaps:
        raise DataError(f"Values are missing in {listed(data.incomplete)}. Drop or fill the rows.")
    if not categories:
        data = as_numbers(data, "This test or score")
    place = {name: k for k, name in enumerate(data.names)}
    return replace(data, names=data.nodes, values=data.values[[place[n] for n in data.nodes]])
