import sys

import pytest


@pytest.fixture
def library_calls():
    """Run a job, and give its result and whether the library's own `function` was entered."""

    def run(function, job):
        entered = []
        sys.setprofile(lambda frame, *_: frame.f_code is function.__code__ and entered.append(1))
        try:
            return job(), bool(entered)
        finally:
            sys.setprofile(None)

    return run
