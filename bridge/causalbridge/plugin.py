"""All that a plugin needs. The queries that it can handle are in `causalbridge.queries`."""

from causalbridge.backends.columns import graph_for_columns
from causalbridge.backends.descriptors import (
    Backend,
    Converter,
    Unsupported,
    handles,
    measured,
    needs,
    single,
    subsets,
)
from causalbridge.backends.hooks import hookimpl
from causalbridge.backends.watches import Claim, Watching, no_query, watches
from causalbridge.errors import did_you_mean, require_choice
from causalbridge.graph.core import ROLES, pattern
from causalbridge.graph.edges import ENDS, Edge, End, edge_between
from causalbridge.graph.names import Name, Names, as_name, as_names, braces, fresh_name, ordered
from causalbridge.migration.rewriting.rules import CallRule, Rules, Succession
from causalbridge.migration.rewriting.site import CallSite, Unsafe

__all__ = [
    "ENDS",
    "ROLES",
    "Backend",
    "CallRule",
    "CallSite",
    "Claim",
    "Converter",
    "Edge",
    "End",
    "Name",
    "Names",
    "Rules",
    "Succession",
    "Unsafe",
    "Unsupported",
    "Watching",
    "as_name",
    "as_names",
    "braces",
    "did_you_mean",
    "edge_between",
    "fresh_name",
    "graph_for_columns",
    "handles",
    "hookimpl",
    "measured",
    "needs",
    "no_query",
    "ordered",
    "pattern",
    "require_choice",
    "single",
    "subsets",
    "watches",
]
