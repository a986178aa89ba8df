"""What lies within the cells of an arrangement."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from .arrays import Image, Labels
from .canvas import COLUMNS, ROWS, SIDE, Box, blurred, oval, ratio, some, texture


class Anatomy:
    """Planes from 0 to 1 that stains and optics are made from. Cells that divide or die change `labels` too."""

    def __init__(self, chance: Generator, labels: Labels, diameter: float, rounds_up: bool = False) -> None:
        self.chance, self.labels, self.diameter = chance, labels.copy(), diameter
        self.depth, self.dome, self.nuclei, self.nucleoli, self.centre, self.rounded, self.along, self.across = (
            np.zeros((SIDE, SIDE), np.float32) for _ in range(8)
        )
        self.nucleus_share = chance.uniform(0.28, 0.62)
        rounding = some(chance, 0.15) * rounds_up
        for label, box in enumerate(ndimage.find_objects(labels), 1):
            if box is not None:
                self.fill(label, box, chance.random() < rounding)
        self.inside = (self.labels > 0).astype(np.float32)
        self.nuclei, self.nucleoli = blurred(self.nuclei, 0.015 * diameter), blurred(self.nucleoli, 0.012 * diameter)

    def depth_of(self, cell: NDArray[np.bool_], box: Box) -> Image:
        # A cell goes on beyond the frame's edge.
        edges = [(int(side.start > 0), int(side.stop < SIDE)) for side in box]
        depth = cv2.distanceTransform(np.pad(cell, edges).astype(np.uint8), cv2.DIST_L2, 5).clip(0, SIDE)
        return depth[edges[0][0] :, edges[1][0] :][: cell.shape[0], : cell.shape[1]]

    def fill(self, label: int, box: Box, rounds_up: bool) -> None:
        chance, cell = self.chance, self.labels[box] == label
        depth = self.depth_of(cell, box)
        deepest, radius = np.unravel_index(depth.argmax(), cell.shape), np.sqrt(cell.sum() / np.pi)
        x, y = np.array([COLUMNS[box][deepest], ROWS[box][deepest]]) + chance.normal(0, 0.12 * depth.max(), 2)
        if rounds_up:
            place = oval(box, x, y, 0, 1)
            blebs = 1 + some(chance, 0.2, 0.3) * np.cos(chance.integers(4, 9) * np.angle(place))
            ball = cell & (np.abs(place) < blebs * max(3, min(depth.max(), 0.75 * radius)))
            self.labels[box][cell & ~ball] = 0
            self.rounded[box][ball] = 1
            cell, depth = ball, self.depth_of(ball, box)
        if not cell.any():
            return
        spread = (COLUMNS[box] + 1j * ROWS[box])[cell]
        angle = np.angle(((spread - spread.mean()) ** 2).mean()) / 2
        self.depth[box][cell] = depth[cell] - 0.5
        self.dome[box][cell] = np.sqrt(1 - (1 - depth[cell] / depth.max()) ** 2)
        # Chromosomes line up in a plate.
        place = oval(box, x, y, angle, 1.9 if rounds_up else chance.uniform(1, 1.3))
        size = min(self.nucleus_share * radius * (0.6 if rounds_up else chance.uniform(0.9, 1.1)), 0.85 * depth.max())
        self.nuclei[box][cell & (np.abs(place) < size)] = 1
        self.centre[box][cell] = np.exp(-(np.abs(place[cell] / (1.7 * size)) ** 2))
        self.along[box][cell], self.across[box][cell] = place.real[cell] + x, place.imag[cell] + y
        for _ in range(0 if rounds_up else chance.integers(1, 4)):
            spot = size * chance.uniform(0, 0.6) * np.exp(1j * chance.uniform(0, 7))
            self.nucleoli[box][cell & (np.abs(place - spot) < size * chance.uniform(0.12, 0.3))] = 1

    def some(self, most: float, share: float = 0.6) -> float:
        return some(self.chance, most, share)

    def by_cell(self, most_spread: float) -> Image:
        spread = self.chance.uniform(0.03, most_spread)
        return np.exp(spread * self.chance.normal(size=self.labels.max() + 1).clip(-2, 2))[self.labels]

    def grain(self, most: float) -> Image:
        coarse, fine = (texture(self.chance, ratio(self.chance, low, 3 * low) * self.diameter) for low in (0.05, 0.015))
        return np.exp(self.chance.uniform(0.02, most) * (0.7 * coarse + self.chance.uniform(0, 1) * fine))

    def vesicles(self) -> Image:
        spots = texture(self.chance, self.chance.uniform(0.012, 0.04) * self.diameter) - self.chance.uniform(0.3, 2.6)
        return spots.clip(0) * self.inside * (1 - 0.8 * self.nuclei) * (self.centre + self.chance.uniform(0, 1))

    def fibres(self) -> Image:
        """Stress fibres and mitochondria, which run along the cell."""
        noise = texture(self.chance, self.chance.uniform(0.015, 0.035) * self.diameter)
        along = self.along / np.float32(ratio(self.chance, 2, 12))
        return cv2.remap(noise, along, self.across, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT).clip(0) * self.inside

    def rim(self) -> Image:
        width = max(0.6, self.chance.uniform(0.015, 0.08) * self.diameter)
        return self.inside * np.exp(-self.depth / width) * self.grain(0.6)

    def envelope(self) -> Image:
        return 4 * self.nuclei * (1 - self.nuclei)

    def thickness(self) -> Image:
        """The optical path through an animal cell: a flat margin, a hill at the nucleus, and dense organelles."""
        flatness = self.chance.uniform(0, 1)
        body = (1 - 0.75 * flatness) * self.dome ** self.chance.uniform(0.7, 3) + flatness * self.centre
        body = body * self.by_cell(0.3) * self.grain(0.12) + self.some(2.5, 1) * self.rounded * self.dome
        body += self.chance.uniform(-0.2, 0.15) * self.nuclei + self.chance.uniform(0.05, 0.5) * self.nucleoli
        body += self.some(0.35, 0.85) * self.vesicles() + self.some(0.1) * self.fibres() + self.some(0.15) * self.rim()
        return blurred(body + self.some(0.1) * self.envelope(), 0.6)

    def dimpled_thickness(self) -> Image:
        """The same through a red blood cell, which is thinnest in the middle."""
        dimple = (
            self.chance.uniform(0.2, 0.9) * self.by_cell(0.3).clip(0, 1.1) * self.dome ** self.chance.uniform(6, 30)
        )
        return blurred(self.dome**0.7 * (1 - dimple) * self.by_cell(0.12), 0.6)

    def walled_thickness(self) -> Image:
        """The same through a microbe, with its wall and perhaps a vacuole."""
        body = self.dome * self.by_cell(0.15) * self.grain(0.07) + self.some(0.3, 0.4) * self.rim()
        return blurred(body - self.some(0.3, 0.3) * self.nuclei + self.some(0.2, 0.3) * self.vesicles(), 0.5)
