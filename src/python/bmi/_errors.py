"""Exceptions, with the place and the cause of each fault."""

import re
from dataclasses import dataclass
from typing import Any, Self

from . import _core

# The library's hints name the program's flags. Each pattern has its wording for Python.
_REWORDINGS = {
    r"say so with --missing (.*)": r"use None or NaN, or read a file by bmi.Data(path, missing=[\1])",
    r"with --missing$": "with None, or with bmi.Data(path, missing=[...])",
    r"--encoding (\S+) or --encoding ([\w-]+)": r'bmi.Data(path, encoding="\1") or "\2"',
    r"--rows (\d+), or name a data file": r"rows=\1, or give data",
    r"--rows, or the data file": "rows=, or the data",
    r"name a data file after the model": "give it in a dict, a frame or a file",
    r"bmi run --out, and with (.*) of --keep": r"\1 of keep=",
    r"with (bmi run )?--out$": "with Fit.to_csv",
    r"without --on$": "without on=",
    r"without --fit$": "with Model.run",
}


def _for_python(hint: str) -> str:
    for pattern, wording in _REWORDINGS.items():
        hint = re.sub(pattern, wording, hint)
    return hint


@dataclass(frozen=True)
class Location:
    """A place in a model or its data. Lines and columns count from 1, and 0 is unknown."""

    file: str = ""
    line: int = 0
    column: int = 0
    length: int = 0
    excerpt: str = ""


@dataclass(frozen=True)
class Note:
    """A second place that bears on a fault, such as the cell behind a bad value."""

    where: Location
    message: str


class Error(Exception):
    """What went wrong, `where`, and a `hint` at the fix. As a string it is laid out as by the command."""

    def __init__(self, diagnostic: dict[str, Any] | str, hint: str = "") -> None:
        record: dict[str, Any] = (
            {"message": diagnostic, "hint": hint} if isinstance(diagnostic, str) else diagnostic
        )
        self.hint = _for_python(record["hint"])
        super().__init__(_core.error_text({**record, "hint": self.hint}).removeprefix("error: ").rstrip())
        self._record = record
        self.message: str = record["message"]
        self.where = Location(**record.get("where", {}))
        self.notes = [Note(Location(**note["where"]), note["message"]) for note in record.get("notes", [])]

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, Any]]]:
        return type(self), (self._record,)


class InputError(Error, ValueError):
    """The model or the data is wrong, or the question has no answer."""


class UsageError(Error, ValueError):
    """An option has a bad value."""


class InternalError(Error, RuntimeError):
    """A fault in bmi."""


class UntrustedWarning(UserWarning):
    """A result failed its checks. Its `warnings` say why."""
