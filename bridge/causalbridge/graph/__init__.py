"""The canonical graph: immutable, with a mark at each end of every edge."""
