"""Raw frames of whole lineages, in the kinds that the doubts of links are fitted on, and in kinds that they are not."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from .arrays import Counts, Image
from .canvas import SIDE, blurred, texture
from .lineages import Habits, Lineages, cultured, rod_colony
from .optics import bright_field, phase_contrast


@dataclass(frozen=True)
class Film:
    recipe: str
    habits: Habits
    # None is fluorescence.
    optics: Callable[[Generator, Image, float], Image] | None = None
    grow: Callable[[Generator, Habits, int], Lineages] = cultured
    photons: float = 150
    # In each frame: the share of the cells that turn faint for a while, and the number of flecks.
    blinking: float = 0.01
    flecks: int = 3

    def shoot(self, seed: int, frames: int = 30) -> tuple[Counts, Lineages]:
        chance = np.random.default_rng(seed)
        truth = self.grow(chance, self.habits, frames)
        glow = np.zeros(len(truth.mothers) + 1)
        for label, mother in truth.mothers.items():
            glow[label] = glow[mother] * chance.lognormal(0, 0.08) if mother else chance.lognormal(0, 0.3)
        radius, images, faint = self.habits.radius_px, [], np.zeros(len(glow), bool)
        for labels, depths in zip(truth.labels, truth.depths, strict=True):
            glow *= chance.lognormal(0, 0.03, len(glow))
            faint = chance.random(len(glow)) < np.where(faint, 0.6, self.blinking)
            now = glow * np.where(faint, chance.uniform(0, 0.1, len(glow)), 1)
            body = (now[labels] * (1 - depths**2) ** 0.3 * (1 + 0.1 * texture(chance, radius / 8))).astype(np.float32)
            for place in chance.integers(0, SIDE, (self.flecks, 2)):
                cv2.circle(
                    body, place.tolist(), round(radius * chance.uniform(0.15, 0.4)), chance.uniform(0.5, 1.2), -1
                )
            # The optics are the same in all frames.
            lens = np.random.default_rng(seed)
            light = 10 * self.optics(lens, 0.6 * body, 2 * radius) if self.optics else 0.2 + blurred(body, 1)
            images.append(100 + chance.poisson(self.photons * light.clip(0)) + chance.normal(0, 3, light.shape))
        return np.array(images).round().astype(np.uint16), truth


FITTED = {
    "nuclei": Film("cells-tracking", Habits(cells=70, dying=0.003)),
    "thresholded": Film("nuclei-tracking", Habits(cells=60, cycle=40), photons=60),
    "crowded": Film("nuclei-tracking", Habits(cells=170, stretch=1.3, step=0.35), photons=25),
    "jostling": Film("cells-tracking", Habits(cells=150, stretch=1.05, step=1.2, persistence=0), photons=15),
    "fast": Film("cells-tracking", Habits(cells=60, step=0.9, persistence=0.3)),
    "stream": Film("cells-tracking", Habits(cells=130, step=0.1, stream=3, cycle=100)),
    "crawling": Film("cells-tracking", Habits(30, 15, 1.4, 0.4, wobble=0.08, fusing=0.02), phase_contrast),
    "colony": Film("bacteria", Habits(cells=3, cycle=6), phase_contrast, rod_colony, blinking=0),
    "yeast": Film("yeast", Habits(6, 12, 1.08, 0.02, cycle=16, buds=True), bright_field, blinking=0),
}
UNSEEN = {
    "whirl": Film("cells-tracking", Habits(cells=140, radius_px=9, step=0.15, whirl=1.5, cycle=80), photons=80),
    "drugged": Film("cells-tracking", Habits(50, 12, 1.25, 0.3, dying=0.02, cycle=90), photons=30, flecks=8),
    "amoeboid": Film("cells-tracking", Habits(35, 11, 1.3, 0.8, 0.8, 0.1, cycle=200), bright_field, blinking=0.02),
    "glowing-rods": Film("bacteria", Habits(cells=6, radius_px=9, cycle=9), grow=rod_colony),
}
