"""All that a plugin needs. The queries that it can handle are in `causalbridge.queries`."""

from causalbridge.backends.descriptors import (
    Backend,
    Converter,
    Unsupported,
    handles,
    needs,
    single,
    subsets,
)
from causalbridge.backends.hooks import hookimpl
from causalbridge.graph.core import ROLES, pattern
from causalbridge.graph.edges import ENDS, Edge, End, edge_between
from causalbridge.graph.names import Name, Names, as_name, as_names, fresh_name, ordered

__all__ = [
    "ENDS",
    "ROLES",
    "Backend",
    "Converter",
    "Edge",
    "End",
    "Name",
    "Names",
    "Unsupported",
    "as_name",
    "as_names",
    "edge_between",
    "fresh_name",
    "handles",
    "hookimpl",
    "needs",
    "ordered",
    "pattern",
    "single",
    "subsets",
]
