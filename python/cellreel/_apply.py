"""One stage on an array."""

import functools
from typing import Any

import array_api_compat

from . import _arrays, _native, _reference
from ._arrays import Array
from ._native import Error, Kind
from ._values import optional_text_of, text_of
from ._waiting import Progress, tell, wait_for


@functools.cache
def _ports_of(stage: str) -> set[str]:
    """The parameters that name another stage in a recipe, and so take an array here."""
    parameters = _reference.stages().get(stage.strip().lower(), {}).get("parameters", [])
    return {parameter["name"] for parameter in parameters if parameter["type"] == "stage"}


def _is_mask(array: Array) -> bool:
    xp = array_api_compat.array_namespace(array)
    if array.dtype != xp.uint8:
        return bool(array.dtype == xp.bool)
    return any(bool(xp.all((array == 0) | (array == on))) for on in (1, 255))


def _lies_in_patches(array: Array, axes: str) -> bool:
    """Within the objects of a mask or of labels, most pixels equal their neighbours. Those of a grey image do not."""
    xp = array_api_compat.array_namespace(array)
    rows = xp.moveaxis(array, axes.index("x"), -1)
    left, right = rows[..., :-1], rows[..., 1:]
    marked = (left != 0) & (right != 0)
    return 2 * int(xp.count_nonzero(marked & (left == right))) >= int(xp.count_nonzero(marked))


def _kind_of(array: Array, taken: list[Kind], prefers_labels: bool) -> Kind:
    """The likeliest of the kinds that a port takes. If it is none of them, the stage will say so."""
    xp = array_api_compat.array_namespace(array)
    if Kind.mask in taken and _is_mask(array):
        return Kind.mask
    whole = xp.isdtype(array.dtype, "integral")
    if Kind.labels in taken and (Kind.grey not in taken or (whole and prefers_labels)):
        return Kind.mask if array.dtype == xp.bool else Kind.labels
    if Kind.grey not in taken and whole:
        return Kind.mask
    return Kind.grey


def apply(
    stage: str,
    image: Array,
    /,
    *,
    holds: str | None = None,
    axes: str | None = None,
    z_step: float | None = None,
    backend: str = "auto",
    threads: int | None = None,
    progress: Progress = True,
    **parameters: Any,
) -> Array:
    """Applies one stage, such as apply("median", image, radius=7). `stage_help(stage)` lists its parameters.

    The result is that of `cellreel-cli run --all-pixels`: (y, x), or (t, y, x) if the image has time. A CuPy or PyTorch
    array gives one of its kind on its device, and on a GPU the pixels stay there.

    image: (y, x), (t, y, x) or (t, c, y, x), unless `axes` has other letters for it, such as "cyx".
    z_step: with z among the axes, the image is a volume whose slices lie so many pixels apart. The result has z too.
    holds: "grey", "mask" or "labels". By default, bool and uint8 of only 0 and 1 or 255 are masks. Anything else is
        grey for a stage that takes grey, or if it has no flat patches.
    parameters: one that names another stage in a recipe takes an array here, as in seeds=nuclei. Write with_ for with.
    backend, threads, progress: as for `run`.
    """
    if holds is not None and holds not in Kind.__members__:
        raise Error(f"holds must be grey, mask or labels, not '{holds}'.")
    values = {name.removesuffix("_"): value for name, value in parameters.items()}
    ports = [name for name in values if name in _ports_of(stage) and not isinstance(values[name], str | None)]
    arrays = {"input": _arrays.as_array(image)} | {port: _arrays.as_array(values.pop(port)) for port in ports}
    axes = _arrays.axes_of(arrays["input"], axes)

    taken = _native.kinds_taken(stage, "input")
    if holds:
        kinds = {"input": Kind[holds]}
    elif Kind.grey in taken or _lies_in_patches(arrays["input"], axes):
        kinds = {"input": _kind_of(arrays["input"], taken, prefers_labels=False)}
    else:
        kinds = {"input": Kind.grey}
    for port in ports:
        prefers_labels = port == "seeds" or kinds["input"] != Kind.grey
        kinds[port] = _kind_of(arrays[port], _native.kinds_taken(stage, port), prefers_labels)

    inputs = {}
    for port, array in arrays.items():
        movie = _arrays.movie_of(array, axes if array.ndim == len(axes) else _arrays.axes_of(array, None))
        inputs[port] = (movie.calibrated(None if z_step is None else "1", None, optional_text_of(z_step)), kinds[port])
    application = _native.Application(stage, inputs, {name: text_of(value) for name, value in values.items()})

    card = _arrays.common_card(arrays.values())
    if card is not None and backend.lower() == "cpu":
        raise Error("The array lies on a GPU, so the CPU cannot work on it. Move it to the host first.")
    machine = _native.Machine(backend if card is None else "gpu", card or 0, threads or 0, None)
    task = _native.Task()
    shape, dtype = wait_for(lambda: application.bind(machine, task), task, progress)
    like = image if array_api_compat.is_torch_array(image) else arrays["input"]
    result = _arrays.empty_like(like, shape, dtype)
    target = _arrays.handed_over(result)
    tell(wait_for(lambda: application.write(target, task), task, progress))
    return result if "t" in axes else result[0]
