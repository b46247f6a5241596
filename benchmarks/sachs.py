"""How far each engine's graph of the Sachs et al. (2005) data is from the reference graph.

``python -m benchmarks.sachs DATA REFERENCE`` prints the table in docs/discovery-comparison.md.
"""

import sys

import causalbridge as cb


def main(data: str, reference: str) -> None:
    table, truth = cb.read_table(data), cb.read(reference)
    print("| Method | Engine | Edges | SHD | Adjacencies | Arrowheads |\n" + "|---" * 6 + "|")
    for method in ("pc", "fci", "ges", "direct-lingam", "ica-lingam"):
        for row in cb.crosscheck(table, "discover", method=method, timeout=900).rows:
            if row.status == "unsupported":
                continue
            if row.answer is None:
                cells = [row.witness or row.detail, "", "", ""]
            else:
                apart = cb.compare_graphs(row.answer, truth)
                cells = [
                    len(row.answer.graph.edges),
                    apart.shd,
                    f"{apart.adjacency_precision:.2f} / {apart.adjacency_recall:.2f}",
                    f"{apart.arrowhead_precision:.2f} / {apart.arrowhead_recall:.2f}",
                ]
            print("| " + " | ".join(map(str, [method, row.backend, *cells])) + " |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
