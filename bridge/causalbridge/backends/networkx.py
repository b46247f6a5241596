"""networkx as a converter like any other."""

from causalbridge.formats.networkx import from_networkx as from_library
from causalbridge.formats.networkx import to_networkx as to_library

__all__ = ["from_library", "to_library"]
