"""Files of every sort are handled, or skipped by name, and never damaged."""

import json
import os
from pathlib import Path

import pytest

import causalbridge as cb
from causalbridge.cli import main

OLD = "from pgmpy.models import BayesianModel\n\nif True:\n\tmodel = BayesianModel()  # café\n"


def renamed(data):
    return data.replace(b"BayesianModel", b"DiscreteBayesianNetwork")


@pytest.mark.parametrize(
    "data",
    [
        OLD.encode(),
        OLD.encode("utf-8-sig"),
        OLD.rstrip().encode(),
        OLD.replace("\n", "\r\n").encode(),
        OLD.replace("\n", "\r\n", 2).encode(),
        f"# -*- coding: latin-1 -*-\n{OLD}".encode("latin-1"),
        f"#!/usr/bin/env python\n# coding: shift_jis\n{OLD}".replace("café", "表").encode("sjis"),
        f"{OLD}\x0c\npattern = '\\d \u2028'\n".encode(),
    ],
)
def test_all_else_stays_to_the_byte(data, tmp_path):
    file = tmp_path / "a.py"
    file.write_bytes(data)
    assert cb.migrate(file).files[0].new == renamed(data)
    assert file.read_bytes() == data
    cb.migrate(file, write=True)
    assert file.read_bytes() == renamed(data)


def test_new_lines_end_as_the_files_do(tmp_path):
    file = tmp_path / "a.py"
    file.write_bytes(f"{OLD}model.fit(\n  data,\n  n_jobs=2,\n)\n".replace("\n", "\r\n").encode())
    new = cb.migrate(file).files[0].new
    assert new.count(b"\n") == new.count(b"\r\n") == 9


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.py", f"{OLD}print 'two'\n".encode(), "syntax error at line 5"),
        ("a.py", f"%matplotlib inline\n{OLD}".encode(), "syntax error at line 1"),
        ("a.py", f"{OLD}x = 'é'".encode("latin-1"), "utf-8"),
        ("a.py", f"# coding: nonesuch\n{OLD}".encode(), "unknown encoding"),
        ("a.py", f"{OLD}\0".encode(), "null bytes"),
        ("a.py", f"{OLD}x = {'1 + ' * 2000}1".encode(), "nested too deeply"),
        ("a.py", f"{OLD}# {'long ' * 500_000}".encode(), "over 2 mb"),
        ("a.ipynb", b'{"cells": [{"source": ["import pgmpy"', "cannot be read"),
        ("a.ipynb", b'{"worksheets": ["import pgmpy"]}', "not a notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_skipped_by_name(name, data, cause, tmp_path, capsys):
    (tmp_path / name).write_bytes(data)
    (tmp_path / "good.py").write_bytes(OLD.encode())
    assert main(["migrate", str(tmp_path), "--write"]) == 0
    (line,) = [line for line in capsys.readouterr().out.splitlines() if line.startswith("Skipped")]
    assert name in line
    assert cause in line.lower()
    assert (tmp_path / name).read_bytes() == data
    assert (tmp_path / "good.py").read_bytes() == renamed(OLD.encode())


CELLS = [
    "%matplotlib inline\n!pip install pgmpy 'x\nfrom pgmpy.models import BayesianModel as BN",
    "%%bash\necho BayesianModel(",
    "files = !ls\nmodel = BN()\nrest = (7\n  % 2)\nmodel?\n",
    "",
    "def broken(:",
    "%%time\nfor k in 'é':\n    %time model.fit(data, n_jobs=2)\n# the end",
    "x = 1\nmodel.add_node('u', latent=True)",
]


def notebook(cells, as_lines, **style):
    def cell(kind, text):
        source = text.splitlines(keepends=True) if as_lines else text
        outputs = [{"data": {"application/json": {"source": ["BayesianModel"], "n": 1e-7}}}]
        return {
            "cell_type": kind,
            "metadata": {"source": "é"},
            "outputs": outputs,
            "source": source,
        }

    cells = [cell("markdown", OLD), *(cell("code", text) for text in cells)]
    return json.dumps({"cells": cells, "nbformat": 4}, **style).encode()


@pytest.mark.parametrize(
    "style",
    [
        {"as_lines": True, "indent": 1, "ensure_ascii": False},
        {"as_lines": True, "separators": (",", ":")},
        {"as_lines": False, "indent": "\t"},
    ],
)
def test_a_notebook_keeps_all_but_the_calls(style, tmp_path):
    file = tmp_path / "a.ipynb"
    file.write_bytes(notebook(CELLS, **style))
    result = cb.migrate(file, write=True)
    cells = [cell.replace("n_jobs=2", "estimator=DiscreteMLE(n_jobs=2)") for cell in CELLS]
    cells[0] = cells[0].replace("BayesianModel", "DiscreteBayesianNetwork")
    cells[0] += "\nfrom pgmpy.parameter_estimator import DiscreteMLE"
    assert file.read_bytes() == notebook(cells, **style)
    assert [(notice.cell, notice.line) for notice in result.notices] == [(6, 1), (8, 2)]
    assert cb.migrate(file).changed == []


def test_a_name_that_an_unread_cell_uses_is_kept(tmp_path):
    file = tmp_path / "a.ipynb"
    file.write_bytes(notebook([OLD, "BayesianModel??"], as_lines=True))
    assert b"DiscreteBayesianNetwork as BayesianModel" in cb.migrate(file).files[0].new


def test_folders_leave_out_what_is_not_the_users(tmp_path):
    top = tmp_path / "project"
    for name in "src/a.py", ".git/b.py", "env/c.py", "env/pyvenv.cfg", "d.txt", "../outside.py":
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_bytes(OLD.encode())
    (top / "link.py").symlink_to(tmp_path / "outside.py")
    (top / "src" / "loop").symlink_to(top)
    assert [file.path for file in cb.migrate([top, top / "src"]).files] == [top / "src/a.py"]


def test_writing_keeps_the_mode_and_links(tmp_path):
    file, link = tmp_path / "a.py", tmp_path / "link.py"
    file.write_bytes(OLD.encode())
    file.chmod(0o750)
    link.symlink_to(file)
    cb.migrate(link, write=True)
    assert link.is_symlink()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (renamed(OLD.encode()), 0o750)


def test_a_failed_write_loses_nothing(tmp_path, monkeypatch, capsys):
    def full(_):
        raise OSError(28, "No space left on device")

    file = tmp_path / "a.py"
    file.write_bytes(OLD.encode())
    monkeypatch.setattr(os, "fsync", full)
    assert main(["migrate", str(file), "--write"]) == 2
    assert "No space left" in "".join(capsys.readouterr())
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (OLD.encode(), [file])


def test_a_file_edited_meanwhile_is_not_overwritten(tmp_path):
    file = tmp_path / "a.py"
    file.write_bytes(OLD.encode())
    (planned,) = cb.migrate(file).files
    file.write_text("newer")
    with pytest.raises(cb.FormatError, match="edited meanwhile"):
        planned.write()
    assert file.read_text() == "newer"


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.py").write_bytes(f"{OLD}model.fit(d, n_jobs=1)\nmodel.add_node(0, latent=1)\n".encode())
    assert main(["migrate", "a.py"]) == 0
    printed = capsys.readouterr().out
    assert "+\tmodel = DiscreteBayesianNetwork()" in printed
    assert "a.py:6: add_node(latent=...)" in printed
    assert main(["migrate", "a.py", "--write", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [(each["file"], each["written"]) for each in report["changed"]] == [("a.py", True)]
    assert [notice["line"] for notice in report["notices"]] == [7]  # An import came in above.
    assert main(["migrate", "b.py"]) == 2
    assert "no file or folder b.py" in capsys.readouterr().err


def test_a_shell_line_that_is_continued_is_no_syntax_error(tmp_path):
    cell = "if True:\n  !pip install a \\\n    'b>1' \\\n c\n" + OLD
    file = tmp_path / "setup.ipynb"
    file.write_text(json.dumps({"cells": [{"cell_type": "code", "source": cell}]}))
    migration = cb.migrate(file)
    assert (migration.files[0].new, migration.notices) == (renamed(file.read_bytes()), [])
