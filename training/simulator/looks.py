"""Generated images for the kinds that the real sets lack: whole cells in fluorescence, bright field, rods and more."""

import cv2
import numpy as np
from numpy.random import Generator
from scipy import ndimage

from .arrays import Image, Labels
from .shapes import COLUMNS, ROWS, SIDE, arrange, blurred, texture


class Scene:
    """What the looks are drawn from."""

    def __init__(self, chance: Generator, labels: Labels, diameter: float) -> None:
        self.chance, self.labels, self.diameter = chance, labels, diameter
        self.inside = (labels > 0).astype(np.float32)
        self.depth = np.zeros((SIDE, SIDE), np.float32)
        self.dome = np.zeros_like(self.depth)
        self.nuclei = np.zeros_like(self.depth)
        nucleus_share = chance.uniform(0.45, 0.8)
        for label, box in enumerate(ndimage.find_objects(labels), 1):
            if box is None:
                continue
            cell = labels[box] == label
            # A cell goes on beyond the frame's edge.
            edges = [(int(side.start > 0), int(side.stop < SIDE)) for side in box]
            depth = cv2.distanceTransform(np.pad(cell, edges).astype(np.uint8), cv2.DIST_L2, 3).clip(0, SIDE)
            depth = depth[edges[0][0] :, edges[1][0] :][: cell.shape[0], : cell.shape[1]]
            self.depth[box][cell] = depth[cell] - 0.5
            self.dome[box][cell] = np.sqrt(1 - (1 - depth[cell] / depth.max()) ** 2)
            y, x = np.array(np.unravel_index(depth.argmax(), cell.shape)) + chance.normal(0, 0.12 * depth.max(), 2)
            rows, columns = ROWS[: cell.shape[0], : cell.shape[1]] - y, COLUMNS[: cell.shape[0], : cell.shape[1]] - x
            stretch = chance.uniform(0.8, 1.25)
            self.nuclei[box][cell & (np.hypot(rows * stretch, columns / stretch) < nucleus_share * depth.max())] = 1
        self.nuclei = blurred(self.nuclei, 0.02 * diameter)

    def some(self, most: float) -> float:
        """An amount that is often nothing."""
        return self.chance.uniform(0, most) * (self.chance.random() < 0.6)

    def by_cell(self, most_spread: float) -> Image:
        spread = self.chance.uniform(0.03, most_spread)
        return np.exp(spread * self.chance.normal(size=self.labels.max() + 1).clip(-2, 2))[self.labels]

    def grain(self, most: float) -> Image:
        sigma = self.chance.uniform(0.02, 0.12) * self.diameter
        return np.exp(self.chance.uniform(0.02, most) * texture(self.chance, sigma))

    def specks(self, most: float) -> Image:
        sigma = self.chance.uniform(0.015, 0.05) * self.diameter
        return self.some(most) * (texture(self.chance, sigma) - self.chance.uniform(1.2, 2.8)).clip(0)

    def rim(self) -> Image:
        width = max(0.6, self.chance.uniform(0.015, 0.08) * self.diameter)
        return self.inside * np.exp(-self.depth / width) * self.grain(0.5)

    def thickness(self) -> Image:
        body = self.dome ** self.chance.uniform(0.6, 4) * self.by_cell(0.4) * self.grain(0.15)
        return blurred(body + self.some(0.3) * self.nuclei + self.inside * self.specks(0.4), 0.7)


def stained_nuclei(scene: Scene) -> Image:
    body = scene.inside * scene.dome ** scene.chance.uniform(0.05, 0.7) * scene.grain(0.3)
    nucleoli = 1 - (2 * (texture(scene.chance, 0.07 * scene.diameter) - 1.4)).clip(0, 1) * scene.some(0.7)
    return (body * nucleoli + scene.inside * scene.specks(1.5) + scene.some(0.3) * scene.rim()) * scene.by_cell(0.55)


def stained_bodies(scene: Scene) -> Image:
    body = scene.inside * scene.dome ** scene.chance.uniform(0.1, 2) * scene.grain(0.35)
    body *= 1 + scene.chance.uniform(-0.9, 0.5) * scene.nuclei
    return (body + scene.inside * scene.specks(2) + scene.some(2) * scene.rim()) * scene.by_cell(0.5)


def stained_borders(scene: Scene) -> Image:
    body = scene.chance.uniform(0, 0.4) * scene.grain(0.4) * scene.by_cell(0.4) * (1 - scene.some(0.8) * scene.nuclei)
    return scene.rim() + scene.inside * (body + scene.specks(0.6))


def phase_contrast(scene: Scene) -> Image:
    thickness = scene.thickness()
    detail = thickness - blurred(thickness, scene.chance.uniform(0.05, 0.25) * scene.diameter)
    # Thick, rounded cells turn bright again.
    return -np.sin(detail * scene.chance.uniform(1, 6)) + scene.some(0.6) * scene.rim() - scene.some(0.3) * thickness


def interference_contrast(scene: Scene) -> Image:
    down, across = np.gradient(scene.thickness())
    angle = scene.chance.uniform(0, 2 * np.pi)
    return np.tanh(4 * (np.cos(angle) * across + np.sin(angle) * down)) - scene.some(0.15) * scene.inside


def bright_field(scene: Scene) -> Image:
    thickness, defocus = scene.thickness(), scene.chance.uniform(0.02, 0.08) * scene.diameter
    rings = blurred(thickness, defocus) - blurred(thickness, 1.6 * defocus)
    return scene.chance.choice([-6, 6]) * rings - scene.some(0.4) * thickness - scene.some(0.8) * scene.rim()


LOOKS = [
    (stained_nuclei, ["round"], 3),
    (stained_bodies, ["round", "spread", "spread", "sheet", "rods"], 5),
    (stained_borders, ["sheet", "sheet", "sheet", "round", "spread"], 4),
    (phase_contrast, ["round", "spread", "spread", "sheet", "rods", "rods"], 3),
    (interference_contrast, ["round", "spread", "sheet", "rods"], 1.5),
    (bright_field, ["round", "round", "spread", "rods"], 2.5),
]


def picture(seed: int) -> tuple[Image, Labels, Image | None]:
    """Cells of any look, their labels, and for some a nuclear channel."""
    chance = np.random.default_rng(seed)
    shares = np.array([share for _, _, share in LOOKS])
    look, shapes, _ = LOOKS[chance.choice(len(LOOKS), p=shares / shares.sum())]
    diameter = float(np.exp(chance.uniform(np.log(20), np.log(64))))
    empty = chance.random() < 0.04
    labels = np.zeros((SIDE, SIDE), np.int32) if empty else arrange(chance, chance.choice(shapes), diameter)
    scene = Scene(chance, labels, diameter)

    image = blurred(look(scene), chance.uniform(0.4, 1.2))
    contrast = np.abs(image[labels > 0]).mean() if labels.any() else 0.3
    image += scene.some(0.6) * blurred(image, chance.uniform(0.1, 0.5) * diameter)
    image += contrast * scene.some(0.25) * texture(chance, chance.uniform(1.5, 5) * diameter)
    image += contrast * scene.some(0.05) * texture(chance, chance.uniform(0.03, 0.3) * diameter)
    dust = (texture(chance, chance.uniform(0.02, 0.05) * diameter) - 3.2).clip(0)
    image += contrast * scene.some(6) * chance.choice([-0.5, 1, 1]) * dust
    image += contrast * chance.uniform(0.01, 0.2) * chance.standard_normal((SIDE, SIDE))

    nuclei = None
    if look is not stained_nuclei and labels.any():
        nuclei = scene.nuclei * scene.by_cell(0.4) * scene.grain(0.2) + scene.some(0.1) * scene.inside
        nuclei += chance.uniform(0.01, 0.1) * chance.standard_normal((SIDE, SIDE))
    return image, labels, nuclei
