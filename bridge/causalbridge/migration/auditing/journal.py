"""The record of an audit: a line for each call, with its site, its subject and its claims.

A loop mostly asks about one subject, so a line leaves it out if its site had the same one before.
"""

import json
import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

MOST_BYTES = 1 << 29
"""Once the calls at one site have filled this much, the rest there are listed as not checked."""


class Site(NamedTuple):
    """Which function was called, and from where."""

    backend: str
    version: str | None
    call: str
    file: str
    line: int


class Journal:
    """Takes the lines of any threads and forked processes."""

    def __init__(self, path: Path) -> None:
        self.sizes = Counter[Site]()
        self.path = path
        self._subjects: dict[tuple[Site, str], int] = {}

    def write(self, site: Site, subject: str, claims: str) -> None:
        """`subject` and `claims` are JSON, which holds no tab."""
        writer = f"{os.getpid()}.{threading.get_ident()}"
        known = self._subjects.get((site, writer)) == hash(subject)
        line = f"{_spelt(site)}\t{writer}\t{'' if known else subject}\t{claims}\n".encode()
        # A descriptor that stayed open could be closed by the program, and reused for its own file.
        with suppress(OSError), self.path.open("ab", buffering=0) as file:
            file.write(line)
            self._subjects[site, writer] = hash(subject)
        self.sizes[site] += len(line)


def whole_lines(journal: IO[bytes]) -> Iterator[bytes]:
    """The lines written so far. One that is half written is left for next time."""
    while (line := journal.readline()).endswith(b"\n"):
        yield line
    journal.seek(-len(line), 1)


def entries(lines: Iterable[bytes]) -> Iterator[tuple[Site, bytes, bytes]]:
    """The site, the subject and the claims of each call."""
    site_of = cache(lambda text: Site(*json.loads(text)))
    subjects: dict[tuple[bytes, bytes], bytes] = {}
    for line in lines:
        site, writer, subject, claims = line.split(b"\t")
        if subject:
            subjects[site, writer] = subject
        yield site_of(site), subjects[site, writer], claims


_spelt = cache(json.dumps)
