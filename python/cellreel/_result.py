"""What `run` gives."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

Table = dict[str, np.ndarray]

_WHOLE_NUMBERS = {"frame", "label", "parent", "family", "generation", "first_frame", "last_frame", "pairs", "warning"}


def _column_of(name: str, words: list[str], values: np.ndarray) -> np.ndarray:
    if words:
        return np.array([*words, ""])[np.nan_to_num(values, nan=len(words)).astype(np.int64)]
    return values.astype(np.int64) if name in _WHOLE_NUMBERS and not np.isnan(values).any() else values


def table_of(columns: list[str], words: list[list[str]], rows: np.ndarray) -> Table:
    rows[np.isinf(rows)] = np.nan
    return {name: _column_of(name, own, values) for name, own, values in zip(columns, words, rows.T, strict=True)}


@dataclass(repr=False, eq=False)
class Tables:
    """One measured stage's tables, each a dict of columns that `pandas.DataFrame` takes.

    The columns are those of the command line's files, and a missing value is NaN. `tracks` and `msd` are empty unless
    the recipe tracks. With `traces` it has `tracks` and `peaks`.
    """

    cells: Table = field(default_factory=dict)
    by_frame: Table = field(default_factory=dict)
    tracks: Table = field(default_factory=dict)
    msd: Table = field(default_factory=dict)
    peaks: Table = field(default_factory=dict)


@dataclass(repr=False, eq=False, kw_only=True)
class Result(Tables):
    """The frames, and the first measured stage's tables, which are empty if the recipe only filters.

    frames: (t, y, x), or (t, z, y, x) for volumes. Masks are uint8 of 0 and 255, and labels uint32.
    tables: those of every measured stage, by its id.
    series: each frame's shifts, gains and thresholds.
    rates: doubling times and closing rates, as `cellreel-cli run` prints them.
    derived: the values that the recipe left to the movie, by "ID.PARAM".
    backend: "cpu" or "gpu".
    """

    frames: np.ndarray
    tables: dict[str, Tables]
    series: Table
    rates: dict[str, Any]
    derived: dict[str, float]
    notices: list[str]
    backend: str

    def __repr__(self) -> str:
        counts = {"cells": self.cells, "tracks": self.tracks}
        rows = "".join(f", {len(table['label'])} rows of {name}" for name, table in counts.items() if table)
        return f"<cellreel.Result: frames {self.frames.shape} {self.frames.dtype}{rows}>"
