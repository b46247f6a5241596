"""The old programs fail on import, so pytest must not search them for doctests."""

collect_ignore = ["programs"]
