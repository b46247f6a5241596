"""What a graph lost on its way to another form and back."""

from causalbridge.errors import LossError
from causalbridge.formats.attributes import FLAGS
from causalbridge.graph.core import Graph
from causalbridge.graph.edges import as_edge, show
from causalbridge.graph.names import Name, ordered

_WORDS = FLAGS | {"treatments": "treatment"}
_SHOWN = 12


def losses(original: Graph, returned: Graph) -> list[str]:
    """In plain words, each way in which `returned` differs from `original`, the gravest first.

    >>> losses(Graph([(1, "Y")], latents=1), Graph([("1", "Y")]))
    ['the latent mark on 1', 'the integer name 1 (it becomes text)']
    """
    # `discover` says "discovered" unasked. The other origins are what only the user knows.
    stated = {edge: of for edge, of in original.origins.items() if of != "discovered"}
    same_notes = (
        original.positions == returned.positions and stated.items() <= returned.origins.items()
    )
    if same_notes and original == returned:
        return []
    before, after = set(original.nodes), set(returned.nodes)
    # An integer that became text is one loss, and not the loss of all that touches it.
    as_text: dict[Name, Name] = {
        str(name): name
        for name in original.nodes
        if name not in after and str(name) in after and str(name) not in before
    }
    nodes = {name: as_text.get(name, name) for name in returned.nodes}
    edges = dict.fromkeys(as_edge((nodes[a], mark, nodes[b])) for a, mark, b in returned.edges)
    kept, had = set(nodes.values()), set(original.edges)
    found = [f"the node {name!r}" for name in original.nodes if name not in kept]
    found += [f"the absence of a node {name!r}" for name in nodes.values() if name not in before]
    found += [f"the edge {show(edge)}" for edge in original.edges if edge not in edges]
    found += [f"the absence of an edge {show(edge)}" for edge in edges if edge not in had]
    if Graph(kind=original.kind) != Graph(kind=returned.kind):
        found.append(f"the kind {original.kind.upper()} (it becomes {returned.kind.upper()})")
    for role, word in _WORDS.items():
        was, now = getattr(original, role), {nodes[name] for name in getattr(returned, role)}
        found += [f"the {word} mark on {name!r}" for name in ordered(was - now)]
        found += [f"the absence of the {word} mark on {n!r}" for n in ordered((now & before) - was)]
    found += [f"the integer name {name} (it becomes text)" for name in as_text.values()]
    origins = {as_edge((nodes[a], m, nodes[b])): of for (a, m, b), of in returned.origins.items()}
    found += [
        f"the origin of {show(edge)} ({origin})"
        for edge, origin in stated.items()
        if edge in edges and origins.get(edge) != origin
    ]
    placed = {nodes[name]: point for name, point in returned.positions.items()}
    moved = (name for name, point in original.positions.items() if placed.get(name) != point)
    return found + [f"the position of {name!r}" for name in moved]


def require_lossless(original: Graph, returned: Graph, target: str) -> None:
    """Raise `LossError` if the trip to `target`, such as "pgmpy", changed the graph."""
    if found := losses(original, returned):
        more = f"; and {len(found) - _SHOWN} more" if len(found) > _SHOWN else ""
        raise loss_error(target, "; ".join(found[:_SHOWN]) + more)


def loss_error(target: str, lost: str) -> LossError:
    return LossError(
        f"Converting to {target} would lose {lost}. "
        "Choose another target, or accept that with allow_loss=True (--allow-loss in a command)."
    )
