"""Exceptions, with the place and the cause of each fault."""

from dataclasses import dataclass
from typing import Any, Self

from . import _core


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
    """What went wrong, `where`, and a `hint` at the fix. As a string it is what the command prints."""

    def __init__(self, diagnostic: dict[str, Any] | str, hint: str = "") -> None:
        record: dict[str, Any] = (
            {"message": diagnostic, "hint": hint} if isinstance(diagnostic, str) else diagnostic
        )
        super().__init__(_core.error_text(record).removeprefix("error: ").rstrip())
        self._record = record
        self.message: str = record["message"]
        self.hint: str = record["hint"]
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
