"""Hands arrays of NumPy, CuPy and PyTorch to the engine, and makes arrays like them for its results."""

import contextlib
import functools
from collections.abc import Iterable, Sequence
from typing import Any

import array_api_compat
import numpy as np

from . import _native
from ._native import Error

Array = Any

_ALL_AXES = "tczyx"
_USUAL_AXES = {2: "yx", 3: "tyx", 4: "tcyx", 5: "tczyx"}
_DLPACK_GPU_MEMORY = (2, 13)  # CUDA's own, and managed


def card_of(array: Any) -> int | None:
    """The number of the GPU that holds the array, or None."""
    if not (array_api_compat.is_cupy_array(array) or array_api_compat.is_torch_array(array)):
        return None
    kind, number = array.__dlpack_device__()
    return int(number) if kind in _DLPACK_GPU_MEMORY else None


def common_card(arrays: Iterable[object]) -> int | None:
    """The GPU of those arrays that lie on one."""
    cards = {card_of(array) for array in arrays} - {None}
    if len(cards) > 1:
        raise Error("The arrays lie on different GPUs. Move them to one.")
    return next(iter(cards), None)


def as_array(given: Any) -> Array:
    """An array on a GPU stays there. Anything else becomes NumPy's, without a copy where that can be."""
    if array_api_compat.is_torch_array(given):
        given = given.detach()
        if given.is_floating_point():
            given = given.float()
    if np.ma.is_masked(given):
        given = given.astype(np.float32).filled(np.nan)
    if card_of(given) is not None:
        array = given
    else:
        try:
            array = np.asarray(given)
        except ValueError as error:
            raise Error(f"The frames do not form one array: {error}") from None
    if not array_api_compat.array_namespace(array).isdtype(array.dtype, ("bool", "integral", "real floating")):
        raise Error(f"An image must hold real numbers, not {array.dtype}. For files, give one path or their folder.")
    return array


def axes_of(array: Array, axes: str | None) -> str:
    """Checks the letters that name the array's axes, or gives the usual ones."""
    shape = tuple(array.shape)
    if len(shape) not in _USUAL_AXES:
        raise Error(f"An image must have 2 to 5 axes, such as (t, y, x), and this has the shape {shape}.")
    if axes is None:
        if len(shape) > 2 and shape[-1] in (3, 4) and shape[-3] > 4 and shape[-2] > 4:
            colour = _USUAL_AXES[len(shape) - 1] + "c" if len(shape) < 5 else "tzyxc"
            raise Error(f"The shape {shape} looks like colours at the end. Name the axes, as in axes='{colour}'.")
        return _USUAL_AXES[len(shape)]
    axes = axes.lower()
    if len(axes) != len(shape) or len(set(axes)) != len(axes) or not set("yx") <= set(axes) <= set(_ALL_AXES):
        raise Error(f"axes must name each axis of the shape {shape} by one of t, c, z, y and x, not '{axes}'.")
    return axes


def movie_of(array: Array, axes: str) -> _native.Movie:
    """`array` is as `as_array` gives it, and `axes` as `axes_of` does."""
    absent = "".join(axis for axis in _ALL_AXES if axis not in axes)
    order = tuple((absent + axes).index(axis) for axis in _ALL_AXES)
    planes = array_api_compat.array_namespace(array).permute_dims(array[(None,) * len(absent)], order)
    if 0 in planes.shape:
        raise Error(f"The image is empty: it has the shape {tuple(array.shape)}.")
    return _movie_on_host(planes) if card_of(array) is None else _movie_on_gpu(planes)


def _movie_on_host(planes: np.ndarray) -> _native.Movie:
    if planes.dtype == bool:
        planes = planes.view(np.uint8)
    if planes.dtype.kind == "f" and planes.itemsize not in (4, 8):
        planes = planes.astype(np.float32)
    if not planes.dtype.isnative or any(stride < 0 or stride % planes.itemsize for stride in planes.strides):
        planes = np.array(planes, planes.dtype.newbyteorder("="), order="C")
    return _native.wrap_array(planes, planes.dtype.name)


def _movie_on_gpu(planes: Array) -> _native.Movie:
    """The array's own library makes the planes dense, and of the type that a file of theirs would load as."""
    xp = array_api_compat.array_namespace(planes)
    loaded = "uint8" if planes.dtype in (xp.bool, xp.uint8) else "uint16" if planes.dtype == xp.uint16 else "float32"
    stored = "float32" if loaded == "float32" else "uint16"
    dense = planes
    with _selected(planes):
        if planes.dtype != getattr(xp, stored):
            dense = empty_like(planes, planes.shape, stored)
            dense[...] = planes
        if not is_finite(dense):
            finite = xp.isfinite(dense)
            lowest = xp.min(xp.where(finite, dense, xp.inf), axis=(-2, -1), keepdims=True)
            dense = xp.where(finite, dense, xp.where(xp.isfinite(lowest), lowest, 0))
        dense = dense.contiguous() if array_api_compat.is_torch_array(dense) else dense.astype(stored, "C", copy=False)
    return _native.wrap_array(handed_over(dense), loaded)


def is_finite(array: Array) -> bool:
    xp = array_api_compat.array_namespace(array)
    with _selected(array):
        return not xp.isdtype(array.dtype, "real floating") or bool(xp.all(xp.isfinite(array)))


def on_host(array: Array) -> np.ndarray:
    return np.asarray(array.cpu() if array_api_compat.is_torch_array(array) else array.get())


def _selected(array: Array) -> Any:
    """CuPy computes on the card that is selected, and PyTorch on that of the array."""
    return array.device if array_api_compat.is_cupy_array(array) else contextlib.nullcontext()


@functools.cache
def _gate(card: int) -> _native.Gate:
    return _native.Gate(card)


def handed_over(array: Array) -> object:
    """The array for the engine, once the work that its library has queued on the current stream is done."""
    card = card_of(array)
    if card is None:
        return array
    gate = _gate(card)
    with _selected(array):
        capsule = array.__dlpack__(stream=gate.stream)
    gate.wait()
    return capsule


def empty_like(array: Array, shape: Sequence[int], dtype: str) -> Array:
    """In the array's library, and on its device."""
    xp = array_api_compat.array_namespace(array)
    if dtype == "uint32" and array_api_compat.is_torch_array(array):
        dtype = "int32"  # PyTorch can do little with the other, and labels stay below 2**24
    return xp.empty(tuple(shape), dtype=getattr(xp, dtype), device=array_api_compat.device(array))
