"""Pickles that later releases can open."""

from typing import Any

from . import _core
from ._errors import InputError

# It rises when an older release would misread a pickle. Every earlier format stays readable.
FORMAT = 1

State = dict[str, Any]


class Stored:
    """Pickles as a dict of builtins, arrays and public classes, so that private ones are free to change."""

    def _state(self) -> State:
        raise NotImplementedError

    def _restore(self, state: State) -> None:
        raise NotImplementedError

    def __getstate__(self) -> State:
        return {"format": FORMAT, "version": _core.version(), **self._state()}

    def __setstate__(self, state: State) -> None:
        if state["format"] > FORMAT:
            raise InputError(
                f"this pickle is from bmi {state['version']}, which is too new", "upgrade bmi-bayes"
            )
        self._restore(state)
