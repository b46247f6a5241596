import sys
from functools import partial

import pytest
import tqdm

import causalbridge_causallearn as causallearn
import causalbridge_pgmpy as pgmpy
from tests.dropins.agreement import frame, simulate

DATA = simulate(1, 5)
SEARCHES = {
    "pc": partial(causallearn.pc, DATA),
    "fci": partial(causallearn.fci, DATA),
    "PC": lambda **options: pgmpy.PC(**options).fit(frame(DATA)),
    "the older PC": lambda **options: pgmpy.PC(frame(DATA)).estimate(**options),
}


@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize("shown", [True, False])
def test_show_progress_decides_whether_a_terminal_gets_a_bar(name, shown, monkeypatch, capsys):
    SEARCHES[name]()  # The libraries are imported before the bar is changed.
    bar = tqdm.tqdm
    monkeypatch.setattr(tqdm, "tqdm", lambda steps, **how: bar(steps, **how | {"delay": 0}))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    SEARCHES[name](show_progress=shown)
    assert ("Adjacency search" in capsys.readouterr().err) == shown
