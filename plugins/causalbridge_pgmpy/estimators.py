"""Drop-ins for the older ``pgmpy.estimators.PC`` and ``GES``, which take the data first."""

from causalbridge_pgmpy.dropin.estimators import GES, PC

__all__ = ["GES", "PC"]
