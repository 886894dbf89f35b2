"""The hardware and the versions that a run's figures belong to."""

import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path

from .settings import CORES, Settings
from .tables import Table
from .tools import PEERS
from .tools.bmi import Bmi
from .tools.tool import package_version


def describe_machine(settings: Settings) -> Iterator[Table]:
    cpu = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", cpu)
    vectors = [name.upper() for name in ("avx2", "avx512f", "asimd", "sve") if name in cpu.split()]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    facts = {
        "Processor": ", ".join([model[1] if model else platform.machine(), f"{CORES} cores", *vectors]),
        "Memory": f"{memory / 2**30:.0f} GiB",
        "System": platform.freedesktop_os_release()["PRETTY_NAME"],
        "Load at the start": f"{os.getloadavg()[0]:.1f}",
        "bmi": Bmi(settings.bmi).version(),
        **{PEERS[name].name: PEERS[name].version() for name in settings.peers},
        "Python": platform.python_version(),
        **{name: package_version(name) for name in ("arviz-stats", "pandas")},
    }
    yield Table(
        "Hardware and versions", [{"Part": part, "In this run": fact} for part, fact in facts.items()]
    )
