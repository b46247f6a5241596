"""Writing whatever `cb.graph` takes to a file or a matrix."""

import os
from typing import Any

from causalbridge.backends.conversion import graph, load
from causalbridge.formats import files, matrices


def write(
    obj: Any, path: str | os.PathLike[str], *, format: str | None = None, allow_loss: bool = False
) -> None:
    """Write a graph or network to a file. If that fails, a file that was there is untouched.

    Parameters
    ----------
    obj
        A `Network`, a library's fitted model, or anything that `cb.graph` takes.
    path
        The suffix chooses the format, and a further .gz packs the file.
    format
        Overrides the suffix. See `cb.read` for the names.
    allow_loss
        Write what the format can hold. By default any loss raises `LossError`.
    """
    files.write(load(obj), path, format=format, allow_loss=allow_loss)


def to_matrix(g: Any, convention: str, allow_loss: bool = False) -> Any:
    """The graph as a DataFrame, under one of the conventions that `cb.from_matrix` names.

    Roles, positions and edges that a matrix cannot hold raise `LossError`, unless `allow_loss`.

    Examples
    --------
    >>> to_matrix("X -> Y", "lingam").values.tolist()
    [[0.0, 0.0], [1.0, 0.0]]
    """
    return matrices.to_matrix(graph(g), convention, allow_loss)
