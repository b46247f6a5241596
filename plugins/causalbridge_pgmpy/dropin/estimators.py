"""``pgmpy.estimators``' ``PC`` and ``GES``, computed natively."""

from typing import Any

from pgmpy import estimators as library

from causalbridge.dropin import instead_of
from causalbridge_pgmpy.dropin import covered, searches


class PC(library.PC):
    """pgmpy's older ``PC``, which takes the data first."""

    def __init__(self, data: Any = None, independencies: Any = None, **kwargs: Any) -> None:
        # The constructor that this passes over only warns that pgmpy's class is deprecated.
        super(library.PC, self).__init__(data=data, independencies=independencies, **kwargs)

    @instead_of(library.PC.build_skeleton, covered.OLDER_PC)
    def build_skeleton(
        self, ci_test: str | None, significance_level: float, max_cond_vars: int
    ) -> Any:
        """The undirected graph and the separating sets."""
        return searches.PCSearch(self.data, ci_test, significance_level, max_cond_vars).skeleton()

    @instead_of(library.PC.estimate, covered.OLDER_PC)
    def estimate(
        self,
        ci_test: str | None,
        return_type: str,
        significance_level: float,
        max_cond_vars: int,
        expert_knowledge: Any,
    ) -> Any:
        """A ``PDAG``, a ``DAG``, or the skeleton and its separating sets."""
        search = searches.PCSearch(self.data, ci_test, significance_level, max_cond_vars)
        if return_type.lower() == "skeleton":
            return search.skeleton()
        pdag = search.pdag(None, expert_knowledge)
        return searches.as_dag(pdag) if return_type.lower() == "dag" else pdag


class GES(library.GES):
    """pgmpy's older ``GES``, which takes the data first."""

    def __init__(self, data: Any, use_cache: bool = False, **kwargs: Any) -> None:
        self.use_cache = use_cache
        super(library.GES, self).__init__(data=data, **kwargs)

    @instead_of(library.GES.estimate, covered.OLDER_GES)
    def estimate(self, scoring_method: str | None, min_improvement: float) -> Any:
        """A ``PDAG``."""
        return searches.ges(self.data, scoring_method, min_improvement)
