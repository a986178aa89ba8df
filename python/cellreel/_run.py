"""A recipe on a whole movie."""

import json
import math
import os
import tempfile
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from . import _arrays, _movie, _native
from ._arrays import Array
from ._movie import Movie
from ._native import Error
from ._result import Result, Tables, table_of
from ._values import optional_text_of, text_of
from ._waiting import Progress, tell, wait_for

Recipe = str | os.PathLike[str] | Mapping[str, Any] | Sequence[Mapping[str, Any]]


def _allocate(shape: list[int], dtype: str) -> np.ndarray:
    """Frames that would fill over a quarter of the memory go to a temporary file."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size <= memory // 4:
        return np.empty(shape, dtype)
    with tempfile.TemporaryFile() as file:
        try:
            # A full disk would otherwise end the process, at the first page that does not fit.
            os.posix_fallocate(file.fileno(), 0, size)
        except OSError as error:
            raise Error(
                f"The frames need {size / 2**30:.1f} GB in '{tempfile.gettempdir()}': {error.strerror}. "
                "Set TMPDIR to a larger disk, or ask for fewer frames."
            ) from None
        return np.memmap(file, dtype, "r+", shape=tuple(shape))


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic) else text_of(value)


def _recipe_text(recipe: Recipe) -> str | os.PathLike[str]:
    if isinstance(recipe, str | os.PathLike):
        return os.path.expanduser(recipe)
    return json.dumps(recipe if isinstance(recipe, Mapping) else {"stages": recipe}, default=_plain)


def _native_movie(given: Movie | Array, axes: str | None) -> _native.Movie:
    if isinstance(given, Movie):
        return given._native
    array = _arrays.as_array(given)
    if _arrays.card_of(array) is not None and not _arrays.is_finite(array):
        array = _arrays.on_host(array)  # only there does the engine keep NaN for the measures
    return _arrays.movie_of(array, _arrays.axes_of(array, axes))


def _native_labels(given: Movie | Array, movie_axes: str | None, movie: _native.Movie) -> _native.Movie:
    """Their axes are in the order of the movie's."""
    if isinstance(given, Movie):
        return given._native
    array = _arrays.as_array(given)
    frames, _, slices, *_ = movie.facts()["shape"]
    has_depth = slices > 1 and (array.ndim == 4 or (array.ndim == 3 and frames == 1 and slices in array.shape))
    wanted = ("tzyx" if has_depth else "tyx")[-array.ndim :]
    if movie_axes is None and not has_depth:
        return _native_movie(array, None)
    axes = "".join(axis for axis in (movie_axes or wanted).lower() if axis in wanted)
    if len(axes) != array.ndim:
        return _native_movie(array, wanted if has_depth else None)
    return _native_movie(array, axes)


def _first_and_last(name: str, given: object) -> tuple[int, int] | None:
    if given is None:
        return None
    if isinstance(given, tuple | list) and len(given) == 2 and all(isinstance(end, Integral) for end in given):
        return int(given[0]), int(given[1])
    raise Error(f"{name} must be the first and the last frame, as in (0, 9), not {given!r}.")


def run(
    movie: Movie | str | os.PathLike[str] | Array,
    recipe: Recipe | None = None,
    settings: Mapping[str, object] | None = None,
    *,
    labels: Movie | str | os.PathLike[str] | Array | None = None,
    channel: int | str | None = None,
    z: int | str | None = None,
    axes: str | None = None,
    pixel_size: float | str | None = None,
    interval: float | str | None = None,
    z_step: float | str | None = None,
    stage: str | None = None,
    frames: tuple[int, int] | None = None,
    fit: tuple[int, int] | None = None,
    all_pixels: bool = False,
    backend: str = "auto",
    threads: int | None = None,
    memory: str | int | None = None,
    progress: Progress = True,
) -> Result:
    """Runs a recipe and measures its cells, as `cellreel-cli run` does. Ctrl+C stops it.

    movie: what `open` takes or gives, or an array of (y, x), (t, y, x), (t, c, y, x) or (t, c, z, y, x).
    recipe: a built-in name, a file, its JSON as a dict, or a list of stages such as [{"type": "track"}].
        A project brings its own, and `labels` need none.
    settings: changed parameters, such as {"track.gap": 3}.
    labels: labels made elsewhere, which go before the recipe: a path, or an array of (t, y, x) or (y, x).
        Those of volumes have z too.
    channel, z: a number, a channel's name, "max" or "mean" for a projection, or "volume" to work in 3-D.
    axes: the letters of an array's axes, where they differ from the above, such as "tyxc".
    pixel_size, interval, z_step: as for `open`.
    stage: the id of the stage that gives the frames; by default the last.
    frames, fit: the first and last frame to compute, and to fit rates through. Both ends are included.
    all_pixels: keep borders, scale bars and specks that look like no specimen.
    backend: "auto", "cpu" or "gpu".
    memory: for the work on frames, such as "4G"; by default a quarter of RAM.
    progress: whether a long call shows a bar, or a function that takes a step's name and the share that is done.
    """
    if isinstance(movie, str | os.PathLike):
        movie = _movie.open(movie, pixel_size=pixel_size, interval=interval, z_step=z_step)
        pixel_size = interval = z_step = None
    if isinstance(movie, Movie) and axes is not None:
        raise Error("axes is for arrays. To correct a file's axes, see cellreel.open.")
    native = _native_movie(movie, axes)
    if not isinstance(movie, Movie) or (pixel_size, interval, z_step) != (None, None, None):
        native = native.calibrated(optional_text_of(pixel_size), optional_text_of(interval), optional_text_of(z_step))

    job = _native.Job()
    job.recipe = "" if recipe is None else _recipe_text(recipe)
    job.settings = [f"{name}={text_of(value)}" for name, value in (settings or {}).items()]
    if isinstance(labels, str | os.PathLike):
        job.labels_path = os.path.expanduser(labels)
    elif labels is not None:
        job.labels = _native_labels(labels, axes, native)
    job.channel, job.z = optional_text_of(channel), optional_text_of(z)
    job.frames, job.fit = _first_and_last("frames", frames), _first_and_last("fit", fit)
    job.stage, job.all_pixels = stage or "", bool(all_pixels)

    machine = _native.Machine(
        backend, _arrays.common_card([movie, labels]) or 0, threads or 0, optional_text_of(memory)
    )
    task = _native.Task()
    made: list[np.ndarray] = []

    def allocate(shape: list[int], dtype: str) -> np.ndarray:
        made[:] = [_allocate(shape, dtype)]
        return made[0]

    found = wait_for(lambda: _native.run(machine, native, job, allocate, task), task, progress)
    tell(notice for notice in found["notices"] if notice not in getattr(movie, "notices", ()))
    tables = {name: Tables(*(table_of(*table) for table in own)) for name, own in found["tables"].items()}
    return Result(
        **vars(next(iter(tables.values()), Tables())),
        frames=made[0],
        tables=tables,
        series=table_of(*found["series"]),
        rates=json.loads(found["rates"]),
        derived=found["derived"],
        notices=found["notices"],
        backend=found["backend"],
    )
