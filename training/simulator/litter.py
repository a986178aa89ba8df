"""What is in a picture, and is no cell."""

import cv2
import numpy as np
from numpy.random import Generator

from .arrays import Image
from .canvas import COLUMNS, ROWS, SIDE, blurred, ratio, some, texture


def debris(chance: Generator, diameter: float) -> Image:
    """Crumbs, and now and then a fibre or a scratch."""
    image = np.zeros((SIDE, SIDE), np.float32)
    for _ in range(int(ratio(chance, 1, 150) * (chance.random() < 0.6))):
        radius = int(ratio(chance, 0.015, 0.1) * diameter)
        cv2.circle(image, tuple(chance.integers(0, SIDE, 2).tolist()), radius, chance.uniform(0.2, 1), -1)
    for _ in range(int(some(chance, 3, 0.1))):
        path = chance.uniform(0, SIDE, 2) + (chance.normal(0, 12, 2) + chance.normal(0, 2, (30, 2)).cumsum(0)).cumsum(0)
        cv2.polylines(image, [path.astype(np.int32)], False, chance.uniform(0.1, 0.6), int(chance.integers(1, 4)))
    return blurred(image, chance.uniform(0.5, 1.2))


def walls(chance: Generator, diameter: float) -> Image:
    """The straight edges of a chip, a well or a grid."""
    image = np.zeros((SIDE, SIDE), np.float32)
    angle = chance.choice([0, chance.uniform(0, 90)])
    for _ in range(chance.integers(1, 7)):
        sides = (ratio(chance, 0.1, 6) * diameter, ratio(chance, 3, 30) * diameter)
        corners = cv2.boxPoints((tuple(chance.uniform(0, SIDE, 2)), sides, angle + 90 * chance.integers(2)))
        cv2.fillConvexPoly(image, corners.round().astype(np.int32), chance.uniform(0.3, 2))
    return blurred(image, ratio(chance, 0.02, 0.15) * diameter)


def dust_rings(chance: Generator, diameter: float) -> Image:
    """Dust out of focus leaves faint rings that are as large as cells."""
    image = np.zeros((SIDE, SIDE), np.float32)
    for _ in range(int(some(chance, 6, 0.35))):
        x, y = chance.uniform(0, SIDE, 2)
        distance = np.hypot(COLUMNS - x, ROWS - y) / (ratio(chance, 0.2, 0.9) * diameter)
        image -= chance.uniform(0.3, 1) * np.cos(chance.uniform(1, 7) * distance**2) * np.exp(-(distance**2))
    return image


def uneven_light(chance: Generator, diameter: float) -> Image:
    """Shading, haze, and in some the seams of stitched tiles, each with darker corners."""
    light = some(chance, 0.3) * texture(chance, min(chance.uniform(1.5, 5) * diameter, SIDE / 3))
    light += some(chance, 0.06) * texture(chance, chance.uniform(0.03, 0.3) * diameter)
    if chance.random() < 0.1:
        tile = ratio(chance, 0.8, 10) * diameter
        (row, down), (column, across) = (np.divmod(axis / tile + chance.random(), 1) for axis in (ROWS, COLUMNS))
        levels = chance.normal(0, some(chance, 0.25), (int(row.max()) + 1, int(column.max()) + 1))
        middle = chance.normal(0.5, 0.12, 2)
        light += levels[row.astype(int), column.astype(int)]
        light -= chance.uniform(0.3, 2.5) * ((down - middle[0]) ** 2 + (across - middle[1]) ** 2)
    return light
