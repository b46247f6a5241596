"""The conformance kit for plugin authors. It is one parametrisation::

@pytest.mark.parametrize("check", conformance("my-backend"), ids=str)
def test_conformance(check):
    check()
"""

from causalbridge.testing.checks import Check, conformance

__all__ = ["Check", "conformance"]
