import pytest

from causalbridge.testing import conformance


@pytest.mark.parametrize("check", conformance("networkx"), ids=str)
def test_conformance(check):
    check()
