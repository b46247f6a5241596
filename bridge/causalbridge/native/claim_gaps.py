"""Missing values select the rows of a test, and that can make a true statement fail.

As in MVPC (Tu et al. 2019), a column's gaps become a node of the graph, which is given.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from causalbridge.formats.tables import select_columns
from causalbridge.graph.names import Name, fresh_name
from causalbridge.native.claim_tests import Claim
from causalbridge.native.claims import Implications
from causalbridge.native.discovery.dataset import Floats
from causalbridge.native.separation import d_separated

_STANDARD_ERRORS = 3.0
_MOST_CATEGORIES = 20


def excused(claims: Sequence[Claim], implied: Implications, table: pd.DataFrame) -> list[Claim]:
    """The claims, with each violation withdrawn that the gaps alone could bring about."""
    doubtful = [claim for claim in claims if claim.violated and claim.rows < len(table)]
    if not doubtful:
        return list(claims)
    table = select_columns(table, implied.nodes)
    used = {name for claim in doubtful for name in claim.nodes}
    causes = _causes_of_gaps(table, [n for n in implied.nodes if n in used and table[n].hasnans])
    gaps = {n: fresh_name(f"gaps {k}", set(implied.member.nodes)) for k, n in enumerate(causes)}
    graph = implied.member.add([(cause, gaps[name]) for name in gaps for cause in causes[name]])

    def is_excused(claim: Claim) -> bool:
        selection = [gaps[name] for name in claim.nodes if causes.get(name)]
        return not d_separated(
            graph, claim.x, claim.y, (*claim.given, *implied.selection, *selection)
        )

    withdrawn = set(filter(is_excused, doubtful))
    return [replace(claim, violated=False) if claim in withdrawn else claim for claim in claims]


def _causes_of_gaps(table: pd.DataFrame, gappy: list[Name]) -> dict[Name, set[Name]]:
    """For each gappy column, the others that predict its gaps in one linear regression."""
    blocks = [_regressors(column) for _, column in table.items()]
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    design = np.hstack(blocks)
    gram, names, found = design.T @ design, list(table), {}
    for name in gappy:
        others, missing = owner != names.index(name), table[name].isna().to_numpy(float)
        inverse = np.linalg.pinv(gram[np.ix_(others, others)], hermitian=True)
        slopes = inverse @ (missing @ design)[others]
        # Under the hypothesis that nothing predicts the gaps, this is the slopes' variance.
        clear = slopes**2 > _STANDARD_ERRORS**2 * missing.var() * inverse.diagonal()
        found[name] = {names[place] for place in owner[others][clear]}
    return found


def _regressors(column: pd.Series) -> Floats:
    """Ranks, or indicators of the commoner categories; centred, with a gap at the centre."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.astype(float).rank(pct=True).to_frame()
    else:
        common = column.value_counts().index[1:_MOST_CATEGORIES]
        values = pd.DataFrame({k: column.isin([v]) for k, v in enumerate(common)}, column.index)
    centred: Floats = (values - values.mean()).fillna(0).to_numpy(float)
    return centred
