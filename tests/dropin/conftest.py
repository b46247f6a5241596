import logging

import pytest


@pytest.fixture(autouse=True)
def _no_windows_and_no_log():
    import matplotlib.pyplot as plt

    plt.switch_backend("Agg")
    logging.disable(logging.WARNING)
    yield
    logging.disable(logging.NOTSET)
    plt.close("all")
