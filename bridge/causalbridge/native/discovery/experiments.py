"""Rows from experiments: the three ways to say which columns were set in each."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from causalbridge.errors import DataError
from causalbridge.formats.tables import as_table, find_columns
from causalbridge.graph.names import Name, as_names


def split_interventions(
    data: Any, interventions: Any, names: Iterable[Name] | None
) -> tuple[pd.DataFrame, list[tuple[Name, ...]]]:
    """One table of measurements, and for each of its rows the columns that were set.

    `interventions` has an entry for each row, or names the column that holds them. If `data` is
    a list of tables, it has an entry for each table.
    """
    if isinstance(data, list | tuple) and data and all(map(_is_table, data)):
        return _stacked([as_table(each, names) for each in data], interventions)
    table = as_table(data, names)
    if isinstance(interventions, str | int):
        label = find_columns(table, [interventions]).get(interventions)
        if label is None:
            raise DataError(
                f"The data has no column {interventions!r}. Name the column that lists each "
                "row's targets, or give a list with the targets of each row."
            )
        table, interventions = table.drop(columns=label), table[label]
    if isinstance(interventions, Mapping) or not isinstance(interventions, Iterable):
        raise DataError("Give interventions as a list, with the targets of each row or None.")
    columns = set(table.columns)
    return table, [_targets(entry, columns) for entry in interventions]


def _is_table(part: Any) -> bool:
    return len(getattr(part, "shape", ())) == 2


def _stacked(
    tables: list[pd.DataFrame], interventions: Any
) -> tuple[pd.DataFrame, list[tuple[Name, ...]]]:
    if not isinstance(interventions, list | tuple) or len(interventions) != len(tables):
        raise DataError(f"Give interventions as a list of {len(tables)}, one entry for each table.")
    columns = set(tables[0].columns)
    for table in tables:
        if odd := columns ^ set(table.columns):
            raise DataError(
                f"Only some tables have {min(odd, key=str)!r}. Give all the same columns."
            )
    rows: list[tuple[Name, ...]] = []
    for table, entry in zip(tables, interventions, strict=True):
        rows += [_targets(entry, columns)] * len(table)
    return pd.concat(tables, ignore_index=True), rows


def _targets(entry: Any, columns: set[Name]) -> tuple[Name, ...]:
    if isinstance(entry, str):
        if entry in columns:
            return (entry,)
        blank = entry.strip().casefold() in ("none", "obs", "observational", "-")
        return () if blank else as_names(filter(None, map(str.strip, re.split("[,;+|]", entry))))
    if isinstance(entry, float) and entry.is_integer():  # Whole numbers with gaps become floats.
        return (int(entry),)
    return () if not isinstance(entry, Iterable) and pd.isna(entry) else as_names(entry)
