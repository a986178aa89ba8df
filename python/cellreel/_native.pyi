import enum
import os
from collections.abc import Callable
from typing import Any

import numpy as np

version: str

class Error(Exception): ...

class Kind(enum.Enum):
    grey = 0
    mask = 1
    labels = 2

class Task:
    def latest(self) -> tuple[str, float]: ...
    def stop(self) -> None: ...

class Machine:
    def __init__(self, backend: str, card: int, threads: int, memory: str | None) -> None: ...

class Gate:
    def __init__(self, card: int, /) -> None: ...
    @property
    def stream(self) -> int: ...
    def wait(self) -> None: ...

class Movie:
    def facts(self) -> dict[str, Any]: ...
    def read(self, time: int, channel: int, slice: int, target: np.ndarray, /) -> None: ...
    def calibrated(self, pixel_size: str | None, interval: str | None, z_step: str | None) -> Movie: ...

class Job:
    recipe: str | os.PathLike[str]
    settings: list[str]
    labels_path: str | os.PathLike[str]
    labels: Movie | None
    all_pixels: bool
    channel: str | None
    z: str | None
    stage: str
    frames: tuple[int, int] | None
    fit: tuple[int, int] | None

class Application:
    def __init__(self, stage: str, inputs: dict[str, tuple[Movie, Kind]], values: dict[str, str], /) -> None: ...
    def bind(self, machine: Machine, task: Task, /) -> tuple[list[int], str]: ...
    def write(self, target: object, task: Task) -> list[str]: ...

def stages_as_json() -> str: ...
def stage_help(stage: str, /) -> str: ...
def kinds_taken(stage: str, port: str, /) -> list[Kind]: ...
def recipes() -> dict[str, str]: ...
def open_path(
    path: str | os.PathLike[str],
    position: int | None,
    slices_as: str | None,
    channels: int | None,
    slices: int | None,
    sequence: bool,
    pattern: str,
    z_step: str | None,
) -> Movie: ...
def wrap_array(array: object, type: str, /) -> Movie: ...
def run(
    machine: Machine, movie: Movie, job: Job, allocate: Callable[[list[int], str], np.ndarray], task: Task, /
) -> dict[str, Any]: ...
