"""Filters, segments, measures and tracks cells in time-lapse movies, on an NVIDIA GPU or on the CPU.

>>> result = cellreel.run("movie.tif", "cells-tracking")
>>> pandas.DataFrame(result.cells)
>>> cellreel.apply("median", image, radius=7)

`recipes()` and `stages()` list what there is, and `stage_help("median")` explains one stage.
"""

from ._apply import apply
from ._movie import Movie, open
from ._native import Error
from ._native import version as __version__
from ._reference import recipes, stage_help, stages
from ._result import Result, Tables
from ._run import run

__all__ = [
    "Error",
    "Movie",
    "Result",
    "Tables",
    "__version__",
    "apply",
    "open",
    "recipes",
    "run",
    "stage_help",
    "stages",
]
