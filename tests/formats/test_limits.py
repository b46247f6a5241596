"""Each stated limit is refused, and awkward texts under the limits are read, in little room.

The work runs in a process whose memory and CPU time are capped. Quadratic work passes the cap.
"""

import gzip
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
import causalbridge as cb
for path in sys.argv[2:]:
    try:
        subject = cb.read(path)
        exec(sys.argv[1])
        print("done")
    except cb.BridgeError as error:
        print(type(error).__name__, error)
"""
MANY = 20_000


def capped(tmp_path, texts, job=""):
    paths = [tmp_path / name for name in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    # Threads and numba each reserve address space that has nothing to do with the input.
    lean = os.environ | {"OPENBLAS_NUM_THREADS": "1", "CAUSALBRIDGE_JIT": "never"}
    command = [sys.executable, "-c", CAPPED, job, *paths]
    return subprocess.check_output(command, env=lean, text=True).splitlines()


def each(pattern, count=MANY, between=" "):
    return between.join(pattern.format(k) for k in range(count))


def variable(name, states):
    return f"variable {name} {{ type discrete [{states}] {{ {each('s{}', states, ',')} }}; }}"


def family(child, parents, states):
    row = " ".join([str(1 / states)] * states)
    return f"{variable(child, states)} probability ({child} | {parents}) {{ default {row}; }}"


def roots(count, states):
    return "".join(family(f"v{k}", "", states) for k in range(count))


def test_a_file_past_a_limit_is_refused(tmp_path):
    cases = {
        "bomb.dot.gz": (gzip.compress(b" " * 10**7) * 500, "100 MB"),
        "just_over.dot.gz": (gzip.compress(b" " * 10**7) * 10 + gzip.compress(b"a"), "100 MB"),
        "deep.dagitty": ("dag" + "{" * 10**6, "100 levels"),
        "deep.dot": ("digraph" + "{subgraph" * 10**6, "100 levels"),
        "deep.gml": ("graph" + "[a " * 10**6, "100 levels"),
        "deep.json": ('{"a":' + "[" * 10**6, "nests"),
        "groups.dagitty": (f"{{{each('a{}')}}} -> {{{each('b{}')}}}", "2,000,000 edges"),
        "groups.dot": (f"digraph {{ {{{each('a{}')}}} -> {{{each('b{}')}}} }}", "2,000,000 edges"),
        "cells.bif": (roots(30, 2) + family("y", each("v{}", 30, ","), 2), "134,217,728 cells"),
        "parents.bif": (roots(99, 1) + family("y", each("v{}", 99, ","), 2), "31 parents"),
    }
    replies = capped(tmp_path, {name: text for name, (text, _) in cases.items()})
    for reply, (_, limit) in zip(replies, cases.values(), strict=True):
        assert reply.startswith("LimitError") and limit in reply


def test_a_sum_too_large_for_memory_is_refused_with_its_size(tmp_path):
    pairs = [(a, b) for a in range(32) for b in range(a)]
    text = roots(32, 2) + "".join(family(f"c{a}_{b}", f"v{a}, v{b}", 2) for a, b in pairs)
    job = "cb.probability(subject, {n: 's0' for n in subject.states if n[0] == 'c'})"
    (reply,) = capped(tmp_path, {"pairs.bif": text}, job)
    assert reply.startswith("LimitError") and "GiB" in reply


@pytest.mark.parametrize(
    ("job", "limit"),
    [("cb.mag(subject)", "2,000,000"), ("cb.Formula.parse('(' * 10**6)", "100 deep")],
)
def test_a_job_past_a_limit_is_refused(tmp_path, job, limit):
    (reply,) = capped(tmp_path, {"g.dagitty": f"U [latent]; U -> {{{each('a{}')}}}"}, job)
    assert reply.startswith("LimitError") and limit in reply


def test_awkward_texts_take_linear_work(tmp_path):
    texts = {
        "chain.dagitty": f"mag {{ {each('a{}', between=' <-> ')} }}",
        "star.dagitty": f"mag {{ hub <-> {{{each('a{}')}}} }}",
        "hub.dagitty": f"x -- y; {{{each('a{}')}}} -> hub -> {{{each('b{}')}}}",
        "default.dot": f'digraph {{ node [latent="{"x" * 10**7}"] {each("a{}")} }}',
        "wide.csv": f"from,to,{each('c{}', 50_000, ',')}\n" + "a,b\n" * 50_000,
        "spaced.bif": variable("x", MANY)
        + f"probability (x) {{ table 1 {each('0', MANY - 1)}; }}"
        + roots(1, 1)
        + variable("y", 2)
        + f"probability (y x v0) {{ {each('(s{} s0) 1 0;')} }}",
    }
    assert capped(tmp_path, texts) == ["done"] * len(texts)
