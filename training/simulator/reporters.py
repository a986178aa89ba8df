"""Cells whose brightness tells something: calcium, the ratio of two dyes, or the phase of their cycle."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from .arrays import Counts, Labels
from .cultures import Culture

# By frame and label. Label 0 is the medium, and stays dark.
Light = NDArray[np.float64]


@dataclass(frozen=True)
class Lamp:
    """Lights a field unevenly, bleaches its cells, and records them through a camera."""

    # In photons for each pixel.
    medium: float = 60
    # The shares of the light that are lost in a corner, and of the dye that is lost by the last frame.
    shading: float = 0.4
    bleaching: float = 0.4
    offset: float = 100
    read_noise: float = 2

    def field(self, side: int) -> NDArray[np.float64]:
        rows, columns = np.mgrid[:side, :side] / side
        return np.exp(np.log(1 - self.shading) * ((rows - 0.45) ** 2 + (columns - 0.55) ** 2) / 0.5)

    def record(self, chance: Generator, labels: Labels, light: Light) -> Counts:
        """`labels` has a frame for each of `light`, or one for all."""
        frames = np.arange(len(light))
        left = (1 - self.bleaching) ** (frames / max(1, frames[-1]))
        cells = (light * left[:, None])[frames[:, None, None], labels].astype(np.float32)
        photons = (ndimage.gaussian_filter(cells, (0, 1, 1)) + self.medium) * self.field(labels.shape[-1])
        counts = chance.poisson(photons) + chance.normal(self.offset, self.read_noise, photons.shape)
        return counts.round().clip(0, 65535).astype(np.uint16)


def transient(frames: int, start: float, rise: float, decay: float) -> NDArray[np.float64]:
    """With a top of 1. The times are in frames."""
    since = (np.arange(frames) - start).clip(0)
    shape = (1 - np.exp(-since / rise)) * np.exp(-since / decay)
    return shape / shape.max()


def firing(chance: Generator, cells: int, frames: int, decay: float) -> tuple[Light, dict[int, list[int]]]:
    """F/F0 of cells of which a quarter are silent, and by label the frames at which their peaks start."""
    light, starts = np.ones((frames, cells + 1)), {}
    slots = np.arange(8, frames - 6 * decay, 4 * decay)
    for label in range(1, cells + 1):
        count = 0 if label % 4 == 0 else chance.integers(1, len(slots) // 2 + 1)
        starts[label] = sorted(int(slot + chance.uniform(0, decay)) for slot in chance.choice(slots, count, False))
        height = np.exp(chance.uniform(np.log(0.15), np.log(3)))
        for start in starts[label]:
            light[:, label] += height * chance.uniform(0.7, 1.3) * transient(frames, start, decay / 5, decay)
    light[:, 0] = 0
    return light, starts


def fucci(chance: Generator, culture: Culture) -> tuple[Light, Light, dict[int, tuple[int, int, int]]]:
    """The markers of G1 and of S/G2/M. Also, by label, the three phases' lengths, where the whole cycle is seen."""
    frames = len(culture.labels)
    lives = {label: np.flatnonzero((culture.labels == label).any((1, 2))) for label in culture.mothers}
    dividing = set(culture.mothers.values())
    whole = {label for label in dividing if label and culture.mothers[label]}
    usual = max(len(lives[label]) for label in whole)
    red, green, lengths = np.zeros((frames, len(lives) + 1)), np.zeros((frames, len(lives) + 1)), {}
    for label, life in lives.items():
        cycle = len(life) if label in whole else max(usual, len(life))
        age = np.arange(frames) - (life[0] if culture.mothers[label] else life[-1] + 1 - cycle)
        second_on, first_off = (round(cycle * chance.uniform(low, low + 0.12)) for low in (0.3, 0.55))
        amount = np.exp(chance.normal(0, 0.25))
        # A newborn cell has hardly any of either.
        red[:, label] = amount * np.interp(age, [0, 3, first_off - 1, first_off], [0.2, 1, 1, 0.02])
        green[:, label] = amount * np.interp(age, [second_on - 1, second_on, cycle], [0.02, 0.55, 1])
        if label in whole:
            lengths[label] = (second_on, first_off - second_on, cycle - first_off)
    return red, green, lengths
