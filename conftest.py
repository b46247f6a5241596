"""Settings for every test and doctest."""

import os

# Test processes share the cores, and small matrices gain nothing from threads.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# Programs that the tests run. They are no modules to search for doctests.
collect_ignore = ["tests/migration/audited"]
