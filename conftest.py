"""Settings for every test and doctest."""

import os

os.environ["HF_HUB_OFFLINE"] = "1"  # pgmpy can download its example models. No test may.

# Test processes share the cores, and small matrices gain nothing from threads.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


def pytest_ignore_collect(collection_path, config):
    """Doctests are in the source. Other files under tests/ may be programs that run on import."""
    is_support = collection_path.is_file() and not collection_path.name.startswith("test_")
    return (is_support and collection_path.is_relative_to(config.rootpath / "tests")) or None
