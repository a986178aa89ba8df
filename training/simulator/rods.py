"""Bacteria and fission yeast, which push each other into place."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial import KDTree

from .arrays import Image, Labels
from .canvas import COLUMNS, ROWS, SIDE, blurred, box_around, islands, ratio, some, texture, warped, whole_cells


class Rods:
    """Places are complex numbers. A rod is all within half its width of the line between its two ends."""

    def __init__(self, chance: Generator, diameter: float) -> None:
        self.chance, self.aspect = chance, ratio(chance, 1.8, 6)
        self.width = 0.9 * diameter / np.sqrt(self.aspect)
        self.middles = self.halves = np.zeros(0, complex)

    def lengths(self, count: int) -> NDArray[np.float64]:
        """From birth to division, with a few that have failed to divide."""
        lengths = self.width * self.aspect * 2 ** self.chance.uniform(-0.5, 0.5, count)
        filaments = self.chance.random(count) < some(self.chance, 0.08, 0.4)
        return np.maximum(lengths * np.where(filaments, self.chance.uniform(1.5, 4, count), 1), 1.1 * self.width)

    def settle(self, half_channel: float = np.inf) -> None:
        """Pushes overlapping rods apart. A channel keeps them near the real axis."""
        beads = np.ceil(3 * np.abs(self.halves) / self.width).astype(int) + 1
        owners = np.repeat(np.arange(len(beads)), beads)
        along = np.concatenate([np.linspace(-1, 1, count) for count in beads])
        for _ in range(30):
            places = self.middles[owners] + along * self.halves[owners]
            first, second = KDTree(np.c_[places.real, places.imag]).query_pairs(self.width, output_type="ndarray").T
            apart = places[first] - places[second] + 1e-6j
            push = apart * (self.width / np.abs(apart) - 1) * (owners[first] != owners[second])
            forces = 2j * (places.imag.clip(self.width / 2 - half_channel, half_channel - self.width / 2) - places.imag)
            np.add.at(forces, first, push)
            np.add.at(forces, second, -push)
            turns = (forces / self.halves[owners]).imag * along
            self.middles += 0.4 * (np.bincount(owners, forces.real) + 1j * np.bincount(owners, forces.imag)) / beads
            self.halves *= np.exp(1j * (0.8 * np.bincount(owners, turns) / beads).clip(-0.15, 0.15))

    def draw(self, labels: Labels, nearest: Image, shift: complex = 0) -> None:
        """`nearest` is each pixel's distance from a rod's axis, in half widths."""
        pinch = some(self.chance, 0.35)
        for label, (middle, half) in enumerate(zip(self.middles + shift, self.halves, strict=True), labels.max() + 1):
            box = box_around(middle.real, middle.imag, abs(half) + self.width)
            place = (COLUMNS[box] + 1j * ROWS[box] - middle) * abs(half) / half
            # The longest are about to divide.
            waist = pinch * (2 * abs(half) > 1.15 * self.aspect * self.width - self.width)
            radius = (
                self.width
                / 2
                * self.chance.normal(1, 0.04)
                * (1 - waist * np.exp(-((3 * place.real / self.width) ** 2)))
            )
            distance = np.abs(place - place.real.clip(-abs(half), abs(half))) / radius
            labels[box][distance < nearest[box]] = label
            nearest[box] = np.minimum(nearest[box], distance)


def rod_colonies(chance: Generator, diameter: float) -> Labels:
    rods = Rods(chance, diameter)
    fertile = np.argwhere(islands(chance, diameter) | (np.hypot(ROWS - SIDE / 2, COLUMNS - SIDE / 2) < diameter))
    filled = chance.choice([0.03, 0.2, 0.6, 0.8, 0.85, 0.9])
    rows, columns = chance.choice(fertile, 2 + int(filled * len(fertile) / (rods.aspect * rods.width**2))).T
    angles = (chance.uniform(0, np.pi) + chance.choice([0.5, 1.5, 9]) * texture(chance, 1.5 * diameter))[rows, columns]
    rods.middles = columns + 1j * rows
    rods.halves = (rods.lengths(len(rows)) - rods.width) / 2 * np.exp(1j * angles)
    rods.settle()
    labels = np.zeros((SIDE, SIDE), np.int32)
    rods.draw(labels, np.full((SIDE, SIDE), chance.uniform(0.85, 1.05), np.float32))
    return whole_cells(warped(chance, labels, some(chance, 0.07) * diameter, diameter / 2))


def mother_machine(chance: Generator, diameter: float) -> tuple[Labels, Image]:
    """Rods in narrow channels. Also gives where the chip holds medium: in those, and in the trench that feeds them."""
    rods = Rods(chance, diameter)
    half_channel = rods.width * (chance.uniform(0.48, 0.62) if chance.random() < 0.5 else chance.uniform(0.62, 1.15))
    trench = chance.uniform(0.75, 1.15) * SIDE
    labels, nearest = np.zeros((SIDE, SIDE), np.int32), np.ones((SIDE, SIDE), np.float32)
    medium = trench < COLUMNS
    pitch = half_channel * chance.uniform(5, 14)
    for row in np.arange(chance.uniform(0.2, 1) * pitch, SIDE, pitch):
        start = chance.uniform(-0.2, 0.15) * SIDE
        medium |= np.hypot(ROWS - row, (start + half_channel - COLUMNS).clip(0)) < half_channel
        # In a wide channel they slide past each other.
        lengths = rods.lengths(SIDE // 4)
        steps = lengths * chance.uniform(max(0.5, 1.45 - half_channel / rods.width), 1.04)
        kept = (start + steps.cumsum() < min(trench, SIDE * chance.uniform(0.6, 3))) & (chance.random() < 0.9)
        if kept.sum() < 2:
            continue
        sideways = chance.uniform(-1, 1, kept.sum()) * max(0, half_channel - rods.width / 2)
        rods.middles = (start + steps.cumsum() - steps / 2)[kept] + 1j * sideways
        tilts = chance.choice([-1, 1]) * chance.uniform(0.2, 1, kept.sum()) * (half_channel / rods.width - 0.5)
        rods.halves = (lengths[kept] - rods.width) / 2 * np.exp(1j * tilts)
        rods.settle(max(half_channel, rods.width / 2))
        rods.draw(labels, nearest, 1j * row)
    return whole_cells(labels), blurred(medium, 0.7)
