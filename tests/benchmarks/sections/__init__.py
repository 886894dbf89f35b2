"""The benchmark's sections, one file each. To add one, write its `run` and list it here.

A section yields its tables, and raises RunFailed if bmi fails or gives a wrong answer.
"""

from collections.abc import Callable, Iterator

from ..settings import Settings
from ..tables import Table
from . import (
    commands,
    diagnostics,
    distributions,
    interfaces,
    memory,
    models,
    reading,
    scaling,
    shapes,
    startup,
)

Section = Callable[[Settings], Iterator[Table]]

SECTIONS: dict[str, Section] = {
    "startup": startup.run,
    "reading": reading.run,
    "scaling": scaling.run,
    "memory": memory.run,
    "diagnostics": diagnostics.run,
    "shapes": shapes.run,
    "distributions": distributions.run,
    "commands": commands.run,
    "interfaces": interfaces.run,
    # Last, because the peers that run in this process leave threads and memory behind.
    "models": models.run,
}
