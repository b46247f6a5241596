"""Text to and from the disk: UTF-8, packed when the name ends in .gz, and never half written."""

import gzip
import os
import shutil
import zlib
from pathlib import Path

from causalbridge.errors import FormatError, LimitError
from causalbridge.formats.limits import MAX_BYTES

PathLike = str | os.PathLike[str]


def read_text(path: PathLike) -> str:
    path = Path(path).expanduser()
    try:
        with gzip.open(path) if _packed(path) else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) <= MAX_BYTES:
            return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FormatError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise FormatError(f"Cannot read {path}: {_cause(error)}. Check the file.") from error
    raise LimitError(f"{path} holds more than the limit of {MAX_BYTES // 10**6} MB. Split it.")


def write_text(path: PathLike, text: str | bytes) -> None:
    """Write `text` to `path` in one step. If that fails, a file that was there is untouched."""
    path = Path(path).expanduser()
    try:
        data = text.encode() if isinstance(text, str) else text
        if _packed(path):
            data = gzip.compress(data, 6, mtime=0)
        if path.exists() and not path.is_file():  # A pipe or device must not be replaced.
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except (OSError, ValueError) as error:
        raise FormatError(f"Cannot write {path}: {_cause(error)}. Nothing was changed.") from error


def _replace(path: Path, data: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError("it is read-only")
    draft = path.with_name(f".causalbridge-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)
