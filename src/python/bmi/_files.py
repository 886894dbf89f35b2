"""Reading and writing whole files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


def read_file(path: FilePath) -> tuple[bytes, str]:
    """Its contents, and what messages call it."""
    return Path(path).read_bytes(), os.fsencode(path).decode(errors="replace")


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole. A device or a pipe is written directly."""
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as file:
            yield file
        return
    target = Path(path).resolve()
    draft = target.with_name(f".bmi-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    except OSError as fault:
        fault.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def written(text: str, path: FilePath | None) -> str:
    if path is not None:
        with replacing(path) as file:
            file.write(text.encode())
    return text
