"""Transmitted light, by Fourier optics. Each takes the specimen's phase in radians, and gives 1 where that is flat."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft

from .arrays import Image
from .canvas import SIDE, blurred, ratio, some

# The transform wraps around, so the canvas gets a margin.
MARGIN = 32
# In cycles for each pixel.
WAVES = np.hypot(*np.meshgrid(*[fft.fftfreq(SIDE + 2 * MARGIN).astype(np.float32)] * 2))


def imaged(phase: Image, pupil: NDArray[np.generic]) -> Image:
    light = np.exp(1j * np.pad(phase, MARGIN, "reflect")).astype(np.complex64)
    return (np.abs(fft.ifft2(fft.fft2(light) * pupil.astype(np.complex64))) ** 2)[MARGIN:-MARGIN, MARGIN:-MARGIN]


def lens(resolution: float, defocus: float) -> NDArray[np.complex128]:
    """Both are lengths in pixels."""
    return np.exp(-((np.pi * resolution * WAVES) ** 2) - 1j * np.pi * np.sign(defocus) * (defocus * WAVES) ** 2)


def phase_contrast(chance: Generator, phase: Image, diameter: float) -> Image:
    """The ring dims and advances the direct light, and with it the coarsest detail. That makes halos and shade-off."""
    ring = np.exp(-(np.abs(WAVES * diameter * ratio(chance, 0.25, 3)) ** chance.uniform(1, 2)))
    passed = chance.uniform(0.25, 0.7)
    pupil = (1 + ring * (-1j * passed - 1)) * lens(
        ratio(chance, 0.02, 0.06) * diameter, chance.normal(0, 0.05) * diameter
    )
    return (imaged(phase, pupil) / passed**2) ** chance.uniform(0.5, 1)


def bright_field(chance: Generator, phase: Image, diameter: float) -> Image:
    """Clear cells show only out of focus. An open condenser smooths the fringes."""
    defocus = chance.choice([-1, 1]) * ratio(chance, 0.06, 0.3) * diameter
    image = imaged(phase, lens(max(0.02 * diameter, 0.2 * abs(defocus)), defocus))
    steepness = np.hypot(*np.gradient(phase))
    absorbed = some(chance, 0.2) * phase / (phase.max() + 1e-6) + some(chance, 1) * steepness
    return blurred(image * np.exp(-absorbed), 0.1 * abs(defocus))


def interference_contrast(chance: Generator, phase: Image, diameter: float) -> Image:
    """Two images interfere that are sheared by a small step, and biased against each other."""
    down, across = np.gradient(blurred(phase, ratio(chance, 0.01, 0.04) * diameter))
    angle, bias = chance.uniform(0, 2 * np.pi), chance.uniform(0.5, 1.5)
    difference = (np.cos(angle) * across + np.sin(angle) * down) * ratio(chance, 0.02, 0.1) * diameter
    return (1.1 - np.cos(bias + difference)) / (1.1 - np.cos(bias))


def absorption(chance: Generator, phase: Image, diameter: float) -> Image:
    """A stained smear or section in bright field."""
    return np.exp(-blurred(phase, ratio(chance, 0.01, 0.05) * diameter) / (phase.max() + 1e-6) * ratio(chance, 0.5, 2))


def quantitative_phase(chance: Generator, phase: Image, diameter: float) -> Image:
    return 1 + phase - some(chance, 0.8) * blurred(phase, chance.uniform(0.2, 1) * diameter)
