"""Files: choosing the format, packing, failed writes, limits and damaged text."""

import gzip
import os
import random

import pytest

from causalbridge import BridgeError, FormatError, Graph, LossError, read, write
from causalbridge.formats.files import parse
from causalbridge.formats.limits import MAX_DEPTH
from tests.formats.test_parsing import CASES

GRAPH = Graph([("âge", "X"), ("X", "Y"), ("X", "<->", "Y")], ["W"])
FORMATS = ["dagitty", "dot", "gml", "json", "tetrad", "csv", "tsv", "edgelist"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.mark.parametrize("suffix", [*FORMATS, "txt", "gv", "DOT", "gml.gz", "csv.gz"])
def test_the_suffix_chooses_the_format(tmp_path, suffix):
    write(GRAPH, tmp_path / f"g.{suffix}")
    assert read(str(tmp_path / f"g.{suffix}")) == GRAPH


@pytest.mark.parametrize("format", FORMATS)
def test_the_content_settles_a_txt_file_saved_on_windows(tmp_path, format):
    write(GRAPH, path := tmp_path / "g.txt", format=format)
    path.write_bytes(b"\xef\xbb\xbf\r\n" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert read(path) == GRAPH


def test_gz_is_really_packed(tmp_path):
    write(GRAPH, path := tmp_path / "g.dot.gz")
    assert gzip.decompress(path.read_bytes()).startswith(b"digraph")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("g.dot", b"digraph {\na -> }", "line 2, column 6"),
        ("g.dot", "digraph {}".encode("utf-16"), "Save it as UTF-8"),
        ("g.dot.gz", b"digraph {}", "Not a gzipped file"),
        ("g.dot.gz", gzip.compress(b"digraph {}")[:-9], "ended before"),
        ("g.json", b"[1]", "not a graph"),
        ("g.dagitty", b"dag { a -> a }", "a -> a"),
        ("g.dagitty", None, "No such file"),
    ],
    ids=range(7),
)
def test_an_error_names_the_file(tmp_path, name, data, message):
    if data:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(BridgeError, match=f"{name}.*{message}"):
        read(tmp_path / name)


def test_an_unknown_suffix_lists_the_known_ones(tmp_path):
    with pytest.raises(FormatError, match=r"\.dagitty \.dot"):
        write(GRAPH, tmp_path / "g.png")


def test_a_loss_leaves_the_file_alone(tmp_path):
    write(GRAPH, path := tmp_path / "g.csv")
    with pytest.raises(LossError, match="the latent mark on 'U'"):
        write(Graph([("U", "X")], latents="U"), path)
    assert read(path) == GRAPH
    write(Graph([("U", "X")], latents="U"), path, allow_loss=True)
    assert read(path) == Graph([("U", "X")])


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(28, "No space left on device"), FormatError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_a_write_that_fails_half_way_damages_nothing(tmp_path, monkeypatch, fault, raised):
    def fail(_):
        raise fault

    write(GRAPH, path := tmp_path / "g.dot")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write(Graph(), path)
    assert read(path) == GRAPH
    assert list(tmp_path.iterdir()) == [path]


@posix_only
def test_writing_keeps_links_and_permissions(tmp_path):
    (real := tmp_path / "real.dot").touch(0o600)
    (link := tmp_path / "link.dot").symlink_to(real)
    write(GRAPH, link)
    assert link.is_symlink() and read(real) == GRAPH
    assert real.stat().st_mode & 0o777 == 0o600


def test_nesting_up_to_the_limit_is_read():
    assert parse("digraph" + "{" * MAX_DEPTH + "a" + "}" * MAX_DEPTH).nodes == ("a",)


def test_only_our_errors_come_out_of_damaged_text():
    rng = random.Random(0)
    texts = [*CASES, '{"kind": "dag", "edges": [["a", "->", 1]], "positions": [["a", 0, 1]]}']
    pieces = [*"{}[]<>\"'\\,;:=@#o-\n\t\0 0²é", "/*", "->", "null", "9" * 5000, "pos=", "label "]
    read_anyway = 0
    for _ in range(10_000):
        text = rng.choice(texts)
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(text))
            piece = rng.choice([*pieces, "", rng.choice(texts)[rng.randrange(20) :][:20]])
            text = text[:at] + piece + text[at + rng.choice([0, 1, 4]) :]
        try:
            parse(text, rng.choice(FORMATS) if rng.random() < 0.2 else None)
        except BridgeError:
            continue
        read_anyway += 1
    assert 1000 < read_anyway < 9000


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_names_that_differ_only_in_case_come_back(tmp_path, suffix):
    graph = Graph([("Age", "age"), ("age", "AGE.")])
    write(graph, tmp_path / f"g{suffix}")
    assert read(tmp_path / f"g{suffix}") == graph
