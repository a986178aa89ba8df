"""Writes Python's values as a user would type them on the command line."""

import os

import numpy as np


def text_of(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        nested = any(isinstance(item, list | tuple | np.ndarray) for item in value)
        return (" / " if nested else " ").join(text_of(item) for item in value)
    return "none" if value is None else str(value)


def optional_text_of(value: object) -> str | None:
    return None if value is None else text_of(value)
