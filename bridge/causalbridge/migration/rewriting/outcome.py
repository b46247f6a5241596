"""What migration makes of one file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher, unified_diff
from pathlib import Path

from causalbridge.errors import FormatError
from causalbridge.formats.disk import write_text
from causalbridge.migration.rewriting.sources import lines_of


@dataclass(frozen=True)
class Notice:
    """Something for the author to mend or check. A notebook's lines count within the cell."""

    file: Path
    line: int
    message: str
    cell: int | None = None

    def __str__(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}:"
        return f"{self.file}:{cell}{self.line}: {self.message}"


@dataclass(frozen=True)
class FileMigration:
    """A file's bytes, `old` and `new`. They are the same if it needs nothing or was `skipped`."""

    path: Path
    old: bytes = field(repr=False)
    new: bytes = field(repr=False)
    notices: Sequence[Notice] = ()
    cells: Mapping[int | None, tuple[str, str]] = field(default_factory=dict, repr=False)
    """The text of each changed cell, before and after. A script is the one cell `None`."""
    skipped: str | None = None
    written: bool = False
    unwritable: bool = False

    @property
    def changed(self) -> bool:
        return self.new != self.old

    @property
    def diff(self) -> str:
        parts = []
        for cell, (old, new) in self.cells.items():
            name = str(self.path) if cell is None else f"{self.path}:cell {cell}"
            ending = "\n\\ No newline at end of file\n" if cell is None else "\n"
            lines = unified_diff(lines_of(old), lines_of(new), name, name)
            parts += [line if line.endswith(("\n", "\r")) else line + ending for line in lines]
        return "".join(parts)

    def write(self) -> "FileMigration":
        """Replace the file in one step. The result's notices point into the new text."""
        if not self.changed or self.written:
            return self
        if not self.path.is_file() or self.path.read_bytes() != self.old:
            raise FormatError(f"{self.path} was edited meanwhile, so it was left. Run this again.")
        write_text(self.path, self.new)
        return replace(self, notices=[self._moved(each) for each in self.notices], written=True)

    def _moved(self, notice: Notice) -> Notice:
        if notice.cell not in self.cells:
            return notice
        old, new = map(lines_of, self.cells[notice.cell])
        for _, first, last, start, stop in SequenceMatcher(None, old, new).get_opcodes():
            if first < notice.line <= last:
                line, among = old[notice.line - 1], range(start, max(stop, start + 1))
                if last - first == stop - start:
                    return replace(notice, line=start + notice.line - first)
                likeness = [
                    SequenceMatcher(None, line, "".join(new[k : k + 1])).ratio() for k in among
                ]
                return replace(notice, line=start + 1 + likeness.index(max(likeness)))
        return notice
