"""Optics and a camera for stained nuclei."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from .arrays import Counts, Labels


@dataclass(frozen=True)
class Camera:
    # In photons for each pixel.
    signal: float = 600
    background: float = 20
    blur_px: float = 1
    offset: float = 100
    read_noise: float = 3

    def photograph(self, chance: Generator, labels: Labels, crumbs: int = 0) -> Counts:
        """Frames of labels, with so many crumbs of debris that stay in place."""
        debris = np.zeros(labels.shape[1:])
        debris[tuple(chance.integers(4, np.array(debris.shape) - 4, (crumbs, 2)).T)] = 1
        stain = np.maximum(labels > 0, 0.6 * ndimage.grey_dilation(debris, size=(3, 3)))
        light = self.background + self.signal * ndimage.gaussian_filter(stain, (0, self.blur_px, self.blur_px))
        counts = chance.poisson(light) + chance.normal(self.offset, self.read_noise, light.shape)
        return counts.round().clip(0, 65535).astype(np.uint16)
