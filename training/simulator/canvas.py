"""The square that single pictures are drawn on."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from .arrays import Image, Labels

SIDE = 384
ROWS, COLUMNS = np.mgrid[:SIDE, :SIDE].astype(np.float32)
Box = tuple[slice, slice]


def blurred(image: NDArray[np.generic], sigma: float) -> Image:
    return np.asarray(cv2.GaussianBlur(image.astype(np.float32), (0, 0), max(sigma, 0.2)), np.float32)


def texture(chance: Generator, sigma: float) -> Image:
    """Smooth noise with a standard deviation of 1."""
    step = max(1, int(sigma / 2))
    coarse = blurred(chance.standard_normal((SIDE // step + 2, SIDE // step + 2), np.float32), sigma / step)
    field = cv2.resize(coarse, None, fx=step, fy=step, interpolation=cv2.INTER_CUBIC)[:SIDE, :SIDE]
    return (field - field.mean()) / field.std()


def ratio(chance: Generator, low: float, high: float) -> float:
    """Each doubling is as likely as any other."""
    return float(np.exp(chance.uniform(np.log(low), np.log(high))))


def some(chance: Generator, most: float, share: float = 0.6) -> float:
    """An amount that is often nothing."""
    return chance.uniform(0, most) * (chance.random() < share)


def box_around(x: float, y: float, reach: float) -> Box:
    top, bottom, left, right = (max(0, int(end)) for end in (y - reach, y + reach + 2, x - reach, x + reach + 2))
    return np.s_[top:bottom, left:right]


def oval(box: Box, x: float, y: float, angle: float, stretch: float) -> NDArray[np.complex64]:
    """The box's places as seen from an ellipse, in which that is a circle of the same area."""
    turned = ((COLUMNS[box] - x) + 1j * (ROWS[box] - y)) * np.complex64(np.exp(-1j * angle))
    return (turned.real / stretch + 1j * turned.imag * stretch).astype(np.complex64)


def warped(chance: Generator, labels: Labels, amount: float, sigma: float) -> Labels:
    columns, rows = COLUMNS + amount * texture(chance, sigma), ROWS + amount * texture(chance, sigma)
    moved = cv2.remap(labels.astype(np.float32), columns, rows, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)
    return moved.astype(np.int32)


def whole_cells(labels: Labels) -> Labels:
    """Keeps each label's largest piece."""
    kept = np.zeros_like(labels)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if box is not None:
            pieces, _ = ndimage.label(labels[box] == label, np.ones((3, 3)))
            areas = np.bincount(pieces.ravel())[1:]
            if areas.max() >= 12:
                kept[box][pieces == areas.argmax() + 1] = label
    return kept


def islands(chance: Generator, diameter: float) -> NDArray[np.bool_]:
    """Where cells grow: everywhere, or in colonies of a few cells to a few hundred."""
    if chance.random() < 0.45:
        return np.ones((SIDE, SIDE), bool)
    return texture(chance, min(ratio(chance, 0.8, 4) * diameter, SIDE / 4)) > chance.uniform(-0.6, 1.1)
