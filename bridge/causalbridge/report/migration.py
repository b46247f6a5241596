"""What `migrate` changed, and what it left to the author."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from causalbridge.errors import FormatError
from causalbridge.migration.rewriting.outcome import FileMigration, Notice
from causalbridge.migration.verification import Verification
from causalbridge.report import verification
from causalbridge.report.text import count


@dataclass(frozen=True, repr=False)
class Migration:
    files: Sequence[FileMigration]
    """Every file that was found, changed or not."""
    verifications: Sequence[Verification] = ()

    @property
    def verified(self) -> bool:
        """Whether each program that was run passed."""
        return all(each.passed for each in self.verifications)

    @property
    def changed(self) -> list[FileMigration]:
        return [file for file in self.files if file.changed]

    @property
    def skipped(self) -> list[FileMigration]:
        return [file for file in self.files if file.skipped]

    @property
    def notices(self) -> list[Notice]:
        return [notice for file in self.files for notice in file.notices]

    @property
    def diff(self) -> str:
        return "".join(file.diff for file in self.files)

    def write(self) -> "Migration":
        """Replace the changed files. One that cannot be replaced is skipped, with the cause."""
        return replace(self, files=[_written(file) for file in self.files])

    def to_dict(self) -> dict[str, Any]:
        return {
            "files": len(self.files),
            "changed": [
                {"file": str(file.path), "diff": file.diff, "written": file.written}
                for file in self.changed
            ],
            "notices": [asdict(notice) | {"file": str(notice.file)} for notice in self.notices],
            "skipped": [{"file": str(file.path), "reason": file.skipped} for file in self.skipped],
            "verified": list(map(verification.to_dict, self.verifications)),
        }

    def summary(self) -> str:
        """All but the diff."""
        lines = ["To mend or check by hand:", *map(str, self.notices), ""] if self.notices else []
        lines += [f"Skipped {f.path}: {str(f.skipped).rstrip('.')}." for f in self.skipped]
        lines += map(verification.text, self.verifications)
        share = f"{len(self.changed):,} of {count(len(self.files), 'file')}"
        if not self.changed and not self.skipped:
            lines.append(f"Nothing to rewrite in {count(len(self.files), 'file')}.")
        elif all(file.written for file in self.changed):
            lines.append(f"Rewrote {share}.")
        elif not self.verified:
            lines.append(f"Would rewrite {share}. To write them anyway, leave out --verify.")
        else:
            lines.append(f"Would rewrite {share}. Nothing was written: add --write.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"{self.diff}\n{self.summary()}".lstrip("\n")


def _written(file: FileMigration) -> FileMigration:
    try:
        return file.write()
    except (FormatError, OSError) as error:
        return replace(file, new=file.old, cells={}, skipped=str(error), unwritable=True)
