"""Crowds made of real cells. The training sets have true textures, but mostly of cells that lie apart."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage
from simulator.arrays import Image, Labels
from simulator.canvas import COLUMNS, ROWS, SIDE, blurred, islands, ratio, some, texture, whole_cells
from simulator.pictures import Picture, recorded
from simulator.shapes import grown_cells

# Each real cell is brought to this width, in the middle of a square that has room for its processes and its halo.
DIAMETER = 48
CUTTING_SIDE = 256
RAYS = 64


@dataclass
class Cutting:
    # With the background at 0, and fading to that around the cell.
    image: Image
    inside: Image
    # From the middle to the nearest edge, in the source's pixels.
    depth: float


def cuttings_of(image: Image, labels: Labels) -> list[Cutting]:
    """The cells that touch neither another nor the edge."""
    background = ndimage.median_filter(image[::8, ::8], 15)
    image = image - cv2.resize(background, image.shape[::-1])
    cuttings = []
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if box is None or any(
            side.start < 3 or side.stop > end - 3 for side, end in zip(box, labels.shape, strict=True)
        ):
            continue
        around = tuple(slice(side.start - 3, side.stop + 3) for side in box)
        cell = labels[around] == label
        if cell.sum() < 150 or (labels[around][ndimage.binary_dilation(cell, iterations=2) & ~cell] > 0).any():
            continue
        depths = ndimage.distance_transform_edt(cell)
        row, column = np.unravel_index(depths.argmax(), cell.shape)
        scale = DIAMETER / (2 * np.sqrt(cell.sum() / np.pi))
        shift = CUTTING_SIDE / 2 - scale * np.array([[column + around[1].start], [row + around[0].start]])
        own, inside = (
            cv2.warpAffine(plane.astype(np.float32), np.hstack([scale * np.eye(2), shift]), (CUTTING_SIDE,) * 2)
            for plane in (image, labels == label)
        )
        if inside.max() < 0.5:
            continue
        own = own * (4 * blurred(inside, DIAMETER / 12)).clip(0, 1)
        cuttings.append(Cutting(own / own[inside > 0.5].std(), inside.astype(np.float32), depths.max()))
    return cuttings


def heap(chance: Generator, cuttings: list[Cutting], diameter: float) -> tuple[Image, Labels]:
    """Whole cells, dropped where there is just room. Their light adds up where they overlap."""
    image, labels = np.zeros((SIDE, SIDE), np.float32), np.zeros((SIDE, SIDE), np.int32)
    fertile, overlap, aligned = islands(chance, diameter), chance.uniform(0.05, 0.3), chance.random() < 0.3
    for label in range(1, int(ratio(chance, 2, 25) * (SIDE / diameter) ** 2)):
        x, y = chance.integers(0, SIDE, 2)
        if not fertile[y, x] or labels[y, x]:
            continue
        cutting = cuttings[chance.integers(len(cuttings))]
        scale = diameter / DIAMETER * np.exp(chance.normal(0, 0.15))
        # Unturned cells keep the direction of their shadows, as in DIC.
        place = cv2.getRotationMatrix2D((CUTTING_SIDE / 2,) * 2, 0 if aligned else chance.uniform(0, 360), scale)
        place[:, 2] += np.array([x, y]) - CUTTING_SIDE / 2
        inside = cv2.warpAffine(cutting.inside, place, (SIDE, SIDE), flags=cv2.INTER_NEAREST) > 0.5
        if inside.any() and (labels[inside] > 0).mean() < overlap:
            labels[inside & (labels == 0)] = label
            image += np.exp(chance.normal(0, 0.2)) * cv2.warpAffine(cutting.image, place, (SIDE, SIDE))
    return image, whole_cells(labels)


def reaches(places: NDArray[np.complex64]) -> NDArray[np.float64]:
    """How far a shape reaches in each direction, from the area that it has there."""
    rays = (np.angle(places) / (2 * np.pi) * RAYS).round().astype(int) % RAYS
    areas = ndimage.gaussian_filter1d(np.bincount(rays, minlength=RAYS).astype(float), 2.5, mode="wrap")
    return np.sqrt((areas + 1) * RAYS / np.pi)


def inlay(chance: Generator, cuttings: list[Cutting], diameter: float) -> tuple[Image, Labels]:
    """A sheet in which each cell is a real one, stretched to fit. It may lack the rim, so that borders are faint."""
    labels = grown_cells(chance, diameter, 3, ratio(chance, 1, 3), chance.uniform(0, 0.2), chance.uniform(1.05, 1.9))
    image, shown = np.zeros((SIDE, SIDE), np.float32), chance.uniform(0.8, 1.15)
    spread = sorted(cuttings, key=lambda cutting: -cutting.depth)[: 1 + len(cuttings) // 4]
    directions = np.arange(RAYS) * 2 * np.pi / RAYS
    for label, tight in enumerate(ndimage.find_objects(labels), 1):
        if tight is None:
            continue
        box = tuple(slice(max(0, side.start - 8), side.stop + 8) for side in tight)
        cell, cutting = labels[box] == label, spread[chance.integers(len(spread))]
        places = COLUMNS[box] + 1j * ROWS[box]
        places = (places - places[cell].mean()) * np.exp(1j * chance.uniform(0, 2 * np.pi))
        own = (np.argwhere(cutting.inside > 0.5) - CUTTING_SIDE / 2) @ np.array([1j, 1])
        stretch = np.interp(np.angle(places), directions, reaches(own) / reaches(places[cell]), period=2 * np.pi)
        places = shown * stretch * places + (1 + 1j) * CUTTING_SIDE / 2
        # Neighbours fade into each other, since a seam would give the border away.
        image[box] += blurred(cell, diameter / 16) * ndimage.map_coordinates(
            cutting.image, [places.imag, places.real], order=1
        )
    return image, labels


def collage(chance: Generator, cuttings: list[Cutting]) -> Picture:
    diameter = ratio(chance, 30, 56)
    image, labels = (heap if chance.random() < 0.7 else inlay)(chance, cuttings, diameter)
    # The halo of phase contrast, and a grain that hides where the cuttings end.
    image -= some(chance, 0.9, 0.5) * blurred(image, chance.uniform(0.15, 0.6) * diameter)
    image += chance.uniform(0.03, 0.15) * texture(chance, chance.uniform(0.5, 1.5))
    return Picture(recorded(chance, image, 1.5, diameter), labels)
