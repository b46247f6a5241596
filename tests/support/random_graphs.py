"""Seeded random graphs, small enough for brute force."""

from itertools import combinations

from causalbridge import Graph


def random_graph(rng, smallest=3, largest=7, latents=0.0, bidirected=0.0):
    """A DAG or ADMG. `latents` is each node's chance of being hidden; two always stay observed."""
    names = [chr(ord("A") + k) for k in range(rng.randint(smallest, largest))]
    order = rng.sample(names, len(names))
    density = rng.uniform(0.2, 0.6)
    edges = [(a, "->", b) for a, b in combinations(order, 2) if rng.random() < density]
    edges += [(a, "<->", b) for a, b in combinations(order, 2) if rng.random() < bidirected]
    rng.shuffle(edges)
    hidden = [name for name in names[2:] if rng.random() < latents]
    return Graph(edges, rng.sample(names, len(names)), latents=hidden)


def mixed_bag(rng, **sizes):
    """A DAG, a DAG with latents, an ADMG, or an ADMG with latents."""
    latents, bidirected = rng.choice([(0, 0), (0.35, 0), (0, 0.15), (0.25, 0.1)])
    return random_graph(rng, latents=latents, bidirected=bidirected, **sizes)


def random_effect(rng, graph):
    """Observed treatments and outcomes, sometimes several, and usually in causal order."""
    observed = [name for name in graph.topological_order() if name not in graph.latents]
    size = min(len(observed), rng.choice([2, 2, 2, 3, 4]))
    chosen = rng.sample(observed, size)
    if rng.random() < 0.85:
        chosen.sort(key=observed.index)
    split = rng.randint(1, size - 1)
    return set(chosen[:split]), set(chosen[split:])
