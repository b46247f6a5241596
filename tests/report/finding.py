"""Draw docs/finding.svg: a set that pgmpy accepts, and the path that shows it to be wrong."""

from pathlib import Path

import causalbridge as cb

ROOT = Path(__file__).parents[2]
ACCEPTED = {"Age", "Pollution", "Tar"}


def finding():
    graph = cb.read(ROOT / "examples" / "smoking.dagitty")
    mistake = cb.adjustment_mistake(graph, "Smoking", "Cancer", ACCEPTED)
    return cb.draw(
        graph,
        adjusted=ACCEPTED,
        path=mistake,
        path_label="the effect, blocked",
        title="pgmpy 1.1.2 accepts {Age, Pollution, Tar}, but Tar is a mediator",
    )


if __name__ == "__main__":
    finding().save(ROOT / "docs" / "finding.svg")
