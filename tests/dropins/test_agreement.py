import pytest

from tests.dropins.agreement import CALLS, outcome


@pytest.mark.parametrize("call", CALLS)
def test_the_graph_is_the_librarys(call):
    assert outcome(call, seed=0, size=6) == "same"
