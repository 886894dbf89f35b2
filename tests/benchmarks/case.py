"""A model's folder: its data, its reference posterior, and the data in the form that the peers take."""

import fnmatch
import json
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .settings import cached_file
from .timing import execute

Array = NDArray[Any]
OWN_CORPUS = Path(__file__).parent / "corpus"


def model_folders(corpus: Path) -> list[Path]:
    return sorted(path.parent for path in corpus.resolve().glob("*/case.json"))


def output_of(script: Path) -> Path:
    return cached_file(script.read_text("utf-8"), lambda: execute([sys.executable, script]))


class Case:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = folder.name
        self.description: dict[str, Any] = json.loads((folder / "case.json").read_text("utf-8"))
        self.reference: dict[str, dict[str, float]] = self.description["reference"]
        renamed = self.description.get("peer_names", {})
        self.peer_names: dict[str, str] = {name: renamed.get(name, name) for name in self.reference}

    @cached_property
    def files(self) -> list[Path]:
        shared = self.folder.parents[1] / "data"
        names = self.description["data"]
        paths = [self.folder / name if (self.folder / name).exists() else shared / name for name in names]
        return [output_of(path) if path.suffix == ".py" else path for path in paths]

    @cached_property
    def peer_data(self) -> dict[str, Array]:
        """Rows with a missing outcome, which bmi integrates out, are dropped."""
        tables = [pd.read_csv(path).dropna().convert_dtypes() for path in self.files]
        data = {name: np.array(table[name].tolist()) for table in tables for name in table}

        def columns(*patterns: str) -> Array:
            return np.column_stack([data[name] for p in patterns for name in fnmatch.filter(data, p)])

        functions = {
            "log": np.log,
            "n_levels": lambda group: len(np.unique(group)),
            "codes": lambda group: np.unique(group, return_inverse=True)[1] + 1,
            "per_level": lambda values, group: values[np.unique(group, return_index=True)[1]],
            "columns": columns,
        }
        recipes = self.description.get("peer_data", {})
        # Times 1, so that conditions become 0 and 1.
        return {name: np.asarray(eval(recipe, functions | data) * 1) for name, recipe in recipes.items()}

    def stan_data(self) -> dict[str, Any]:
        return {name: array.tolist() for name, array in self.peer_data.items()}
