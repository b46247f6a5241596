"""The graphical criteria composed from ciflypy's `reach`, as a user of that package would."""

import ciflypy


def _table(sets: str, start: str, *rules: str) -> ciflypy.Ruletable:
    header = ["EDGES --> <--", f"SETS {sets}", f"START {start}", "OUTPUT ..."]
    return ciflypy.Ruletable("\n".join([*header, *rules]), table_as_string=True)


UP = _table("X, W", "<-- AT X", "<-- | <-- | next not in W")
DOWN = _table("X, W", "--> AT X", "--> | --> | next not in W")
CONNECTED = _table("X, Z", "<-- AT X", "--> | <-- | current in Z", "... | ... | current not in Z")
# Within the ancestors A, with the arrows from X to C cut, and colliders always open.
CLOSURE = _table(
    "S, X, C, Z, A",
    "<-- AT S",
    "--> | <-- | next in A and (next not in X or current not in C)",
    "... | <-- | next in A and current not in Z and (next not in X or current not in C)",
    "... | --> | next in A and current not in Z and (current not in X or next not in C)",
)
BACKDOOR = _table("X", "<-- AT X", "<-- | <-- | true", "... | --> | current not in X")
# Wienöbst et al.'s walk from Y: it passes a candidate in Z only from its back door.
FRONTDOOR = _table(
    "Y, X, Z, A",
    "<-- AT Y",
    "--> | <-- | current in X or (current in Z and current in A and next not in Z)",
    "<-- | <-- | current not in X and next not in Z",
    "... | --> | current not in X",
)


class Peer:
    def __init__(self, n: int, edges: list[tuple[int, int]]) -> None:
        self.nodes = set(range(n))
        self.graph = ciflypy.Graph({"-->": edges}, UP)
        self.parents: list[list[int]] = [[] for _ in range(n)]
        for a, b in edges:
            self.parents[b].append(a)

    def reach(self, table: ciflypy.Ruletable, **sets: object) -> list[int]:
        return ciflypy.reach(self.graph, sets, table)

    def separated(self, x: int, y: int, given: list[int]) -> bool:
        return y not in self.reach(CONNECTED, X=x, Z=given)

    def _causal(self, x: int, y: int) -> tuple[list[int], set[int]]:
        causal = list(set(self.reach(UP, X=y, W=x)).intersection(self.reach(DOWN, X=x, W=[])))
        return causal, {x, *self.reach(DOWN, X=causal, W=[])}

    def optimal(self, x: int, y: int) -> set[int]:
        causal, forbidden = self._causal(x, y)
        return {parent for node in causal for parent in self.parents[node]} - forbidden

    def minimal(self, x: int, y: int) -> set[int] | None:
        causal, forbidden = self._causal(x, y)
        ancestors = self.reach(UP, X=[x, y], W=[])
        found = set(ancestors) - forbidden - {y}
        for start, end in ((y, x), (x, y)):
            reached = self.reach(CLOSURE, S=start, X=x, C=causal, Z=list(found), A=ancestors)
            if end in reached:
                return None
            found.intersection_update(reached)
        return found

    def frontdoor(self, x: int, y: int) -> set[int] | None:
        usable = self.nodes.difference(self.reach(BACKDOOR, X=x), (x, y))
        ancestors = self.reach(UP, X=y, W=x)
        usable.difference_update(self.reach(FRONTDOOR, Y=y, X=x, Z=list(usable), A=ancestors))
        return None if y in self.reach(DOWN, X=x, W=list(usable)) else usable
