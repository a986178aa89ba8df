"""Arrangements of animal cells, their nuclei, and yeast."""

import cv2
import numpy as np
from numpy.random import Generator

from .arrays import Labels
from .canvas import SIDE, blurred, box_around, islands, oval, ratio, some, texture, warped, whole_cells


def sizes(chance: Generator, count: int) -> list[float]:
    """As multiples of the usual size. Some fields have a few giants among them, which come first to find room."""
    factors = np.exp(chance.uniform(0.05, 0.3) * chance.normal(size=count))
    if chance.random() < 0.15:
        apart = chance.uniform(1.4, 2.3)
        factors /= apart
        factors[: chance.integers(2, 10)] *= apart**2
    return list(factors)


def grown_cells(
    chance: Generator, diameter: float, filled: float, longest: float, lobes: float, reach: float
) -> Labels:
    """Cells that press against each other. With a `reach` above 1 they also fill the gaps, as in a sheet."""
    nearest = np.full((SIDE, SIDE), reach, np.float32)
    labels = np.zeros((SIDE, SIDE), np.int32)
    fertile, spacing = islands(chance, diameter), chance.uniform(1.1 if reach > 1 else 0.9, 1.9)
    angles = chance.uniform(0, np.pi) + chance.choice([0.3, 1, 9]) * texture(chance, 2 * diameter)
    centres = np.empty((0, 3))
    for label, factor in enumerate(sizes(chance, 1 + int(filled * (SIDE / diameter) ** 2 * 2)), 1):
        x, y = chance.integers(0, SIDE, 2)
        radius = diameter / 2 * factor
        distances = np.hypot(centres[:, 0] - x, centres[:, 1] - y)
        if not fertile[y, x] or (distances < spacing * (centres[:, 2] + radius) / 2).any():
            continue
        centres = np.vstack([centres, [x, y, radius]])
        stretch = np.sqrt(chance.uniform(1, longest))
        box = box_around(x, y, radius * stretch * reach * (1 + 2 * lobes))
        place = oval(box, x, y, angles[y, x] + 0.2 * chance.normal(), stretch)
        turn = np.angle(place)
        waves = sum(chance.normal() / k * np.cos(k * turn + chance.uniform(0, 7)) for k in range(2, 7))
        distance = np.abs(place) / (radius * np.exp(lobes * waves))
        labels[box][distance < nearest[box]] = label
        nearest[box] = np.minimum(nearest[box], distance)
    labels = warped(chance, labels, chance.uniform(0, 0.06) * diameter, diameter / 4)
    return whole_cells(warped(chance, labels, some(chance, 0.025, 0.3) * diameter, diameter / 16))


def round_cells(chance: Generator, diameter: float) -> Labels:
    filled = chance.choice([0.02, 0.1, 0.3, 1.0, 2.5])
    return grown_cells(chance, diameter, filled, ratio(chance, 1.05, 3), chance.uniform(0, 0.12), 1)


def spread_cells(chance: Generator, diameter: float) -> Labels:
    filled = chance.choice([0.05, 0.15, 0.4, 1.0, 2.0])
    return grown_cells(chance, diameter, filled, chance.uniform(1.5, 6), chance.uniform(0.1, 0.4), 1)


def sheet(chance: Generator, diameter: float) -> Labels:
    return grown_cells(chance, diameter, 3, ratio(chance, 1, 5), chance.uniform(0, 0.15), chance.uniform(1.3, 2.2))


def spindles(chance: Generator, diameter: float) -> Labels:
    """Fibroblasts and glia: a body that is drawn out into two or more tapering processes."""
    labels = np.zeros((SIDE, SIDE), np.int32)
    angles = chance.uniform(0, np.pi) + chance.choice([0.4, 9]) * texture(chance, 3 * diameter)
    slender, most_arms, overlap = ratio(chance, 0.8, 2.2), chance.integers(2, 7), chance.uniform(0.05, 0.35)
    for label, factor in enumerate(sizes(chance, 2 + int(ratio(chance, 0.06, 2.5) * (SIDE / diameter) ** 2)), 1):
        x, y = chance.integers(0, SIDE, 2)
        width = 0.3 * diameter * factor / np.sqrt(slender)
        longest = 1.3 * diameter * factor * slender
        box = box_around(x, y, longest + width)
        cell = np.zeros(labels[box].shape, np.uint8)
        for arm in range(chance.integers(2, most_arms + 1)):
            angle = angles[y, x] + np.pi * arm + chance.normal(0, 0.25 if arm < 2 else 1.2)
            steps = np.exp(1j * (angle + chance.normal(0, 0.1, 12).cumsum())) * longest * chance.uniform(0.3, 1) / 12
            path = x - box[1].start + 1j * (y - box[0].start) + np.r_[0, steps.cumsum()]
            widths = 2 * width * np.linspace(1, 0, 12) ** chance.uniform(0.8, 2.5) + max(2, 0.05 * diameter)
            widths[-2:] += some(chance, 1.2 * width, 0.25)
            for start, end, own in zip(path, path[1:], widths, strict=False):
                cv2.line(cell, (int(start.real), int(start.imag)), (int(end.real), int(end.imag)), 1, int(own))
        # The membrane spans the corners between the processes.
        inside = (cell > 0) | (blurred(cell, 0.6 * width) > 0.45)
        if (labels[box][inside] > 0).mean() < overlap:
            labels[box][inside & (labels[box] == 0)] = label
    return whole_cells(warped(chance, labels, 0.02 * diameter, diameter / 6))


def budding(chance: Generator, diameter: float) -> Labels:
    """Microcolonies of yeast. Each cell starts at the rim of an earlier one, and the youngest are small."""
    nearest = np.ones((SIDE, SIDE), np.float32)
    labels = np.zeros((SIDE, SIDE), np.int32)
    cells = np.array([[*chance.uniform(0, SIDE, 2), diameter / 2]])
    founding = ratio(chance, 0.005, 0.2)
    for label in range(1, 4 + int(ratio(chance, 0.1, 7) * (SIDE / diameter) ** 2)):
        radius = diameter / 2 * (chance.uniform(0.85, 1.2) if chance.random() < 0.8 else chance.uniform(0.4, 0.8))
        mother, angle = chance.choice(cells), chance.uniform(0, 2 * np.pi)
        x, y = mother[:2] + 0.95 * (mother[2] + radius) * np.array([np.cos(angle), np.sin(angle)])
        if chance.random() < founding:
            x, y = chance.uniform(0, SIDE, 2)
        crowded = (np.hypot(cells[:, 0] - x, cells[:, 1] - y) < 0.88 * (cells[:, 2] + radius)).any()
        if crowded or not (0 < x < SIDE and 0 < y < SIDE):
            continue
        cells = np.vstack([cells, [x, y, radius]])
        box = box_around(x, y, 1.3 * radius)
        distance = np.abs(oval(box, x, y, angle, chance.uniform(1, 1.18))) / radius
        labels[box][distance < nearest[box]] = label
        nearest[box] = np.minimum(nearest[box], distance)
    return whole_cells(labels)
