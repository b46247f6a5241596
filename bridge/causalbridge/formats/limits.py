"""How much a reader takes before it refuses. Each limit is far above real use."""

MAX_BYTES = 100_000_000
"""Of one file, once unpacked."""

MAX_DEPTH = 100
"""Of brackets inside brackets."""

MAX_EDGES = 2_000_000
"""From arrows between groups, where a short text can stand for very many."""

MAX_PARENTS = 31
"""Of one node in BIF: an array has only so many axes."""
