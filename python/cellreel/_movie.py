"""Movies on disk, as arrays whose planes are read on demand."""

import itertools
import os
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._native import Error
from ._values import optional_text_of
from ._waiting import tell


class Movie:
    """One position of a recording, with the axes (t, c, z, y, x).

    Index it like an array, and only those planes are read. Samples other than 8- and 16-bit unsigned ones come as
    float32. A plane that was never acquired is 0, or NaN in floats.

    It also has pixel_size_um, z_step_um, frame_interval_s, frame_times_s, channel_names, positions, position_names
    and notices.
    """

    ndim = 5

    def __init__(self, native: _native.Movie) -> None:
        facts = native.facts()
        self._native = native
        self.shape: tuple[int, int, int, int, int] = facts["shape"]
        self.dtype: np.dtype[Any] = np.dtype(facts["dtype"])
        self.pixel_size_um: float | None = facts["pixel_size_um"]
        self.z_step_um: float | None = facts["z_step_um"]
        self.frame_interval_s: float | None = facts["frame_interval_s"]
        self.frame_times_s: list[float] | None = facts["frame_times_s"] or None
        self.channel_names: list[str] = facts["channel_names"]
        self.positions: int = facts["positions"]
        self.position_names: list[str] = facts["position_names"]
        self.notices: list[str] = facts["notices"]
        if length := facts["sequence_length"]:
            self.notices.append(f"This is one of {length} files named alike. Pass sequence=True to open them all.")

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<cellreel.Movie (t, c, z, y, x) = {self.shape}, {self.dtype}>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def __getitem__(self, key: Any) -> np.ndarray:
        """Takes numbers, slices and `...`, and lists, each of which picks along its own axis."""
        parts = list(key) if isinstance(key, tuple) else [key]
        gap = next((place for place, part in enumerate(parts) if part is ...), len(parts))
        parts = parts[:gap] + parts[gap + 1 :]
        if len(parts) > self.ndim or any(part is None for part in parts):
            raise IndexError("A movie has the five axes (t, c, z, y, x).")
        parts[gap:gap] = [slice(None)] * (self.ndim - len(parts))

        chosen = [np.arange(length)[part] for length, part in zip(self.shape, parts, strict=True)]
        pixels = np.empty([axis.size for axis in chosen], self.dtype)
        for place in itertools.product(*map(range, pixels.shape[:3])):
            plane = self._plane(*(int(axis.flat[step]) for axis, step in zip(chosen, place, strict=False)))
            pixels[place] = plane[:, parts[4]][parts[3]].reshape(pixels.shape[3:])
        return pixels.reshape([axis.size for axis in chosen if axis.ndim > 0])[()]

    def _plane(self, time: int, channel: int, depth: int) -> np.ndarray:
        floats = self.dtype == np.float32
        plane = np.full(self.shape[3:], np.nan if floats else 0, np.float32 if floats else np.uint16)
        self._native.read(time, channel, depth, plane)
        return plane


def open(
    path: str | os.PathLike[str],
    position: int | str | None = None,
    *,
    pixel_size: float | str | None = None,
    interval: float | str | None = None,
    z_step: float | str | None = None,
    slices_as: str | None = None,
    stack_channels: int | None = None,
    stack_slices: int | None = None,
    sequence: bool = False,
    pattern: str = "",
) -> Movie:
    """Opens a file, a folder of frames, a project, or a demo such as "demo:nuclei".

    The options are those of `cellreel-cli`, and `position` may be a name. `pixel_size` and `z_step` are in micrometres
    and `interval` in seconds, unless they name their unit, as "10min" does.
    """

    def opened(number: int | None) -> _native.Movie:
        whole_path = os.path.expanduser(path)
        # A z step says that bare slices are depth.
        step = optional_text_of(z_step)
        return _native.open_path(whole_path, number, slices_as, stack_channels, stack_slices, sequence, pattern, step)

    if isinstance(position, str):
        names = opened(None).facts()["position_names"]
        if position not in names:
            raise Error(f"No position is named '{position}'. The names are: {', '.join(names) or 'none'}.")
        position = names.index(position)
    native = opened(position)
    if (pixel_size, interval, z_step) != (None, None, None):
        native = native.calibrated(optional_text_of(pixel_size), optional_text_of(interval), optional_text_of(z_step))
    movie = Movie(native)
    tell(movie.notices)
    return movie
