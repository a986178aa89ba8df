"""Turns images and their labels into the planes that training draws its crops from."""

import multiprocessing
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from collages import Cutting, collage, cuttings_of
from numpy.typing import NDArray
from scipy import ndimage
from simulator.arrays import Image, Labels
from simulator.pictures import pick, picture

USUAL_DIAMETER = 30.0
COLLAGE_SHARE = 0.14
# The sets whose cells go into collages, and how often. Leaving one of these out of training would prove nothing.
CUT_SETS = {"phase": 0.85, "dic-cho": 0.15}
# By set and image. Processes that generate samples inherit them.
cuttings: dict[str, list[list[Cutting]]] = {}


@dataclass
class Sample:
    # Rows of pixels with: the image, a nuclear channel, foreground, the vector's x and y, and log2 of the cell's size.
    planes: NDArray[np.float16]
    diameter: float

    def cell_count(self) -> float:
        return float((self.planes[..., 2] > 0).sum() / self.diameter**2)


def vectors_to_middle(cell: NDArray[np.bool_]) -> Image:
    """Unit vectors up the gradient of heat that spreads from the cell's middle (Stringer et al. 2021)."""
    inside = np.pad(cell, 1).astype(np.float64)
    depth = cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, 3)
    rows, columns = np.nonzero(inside)
    deep_rows, deep_columns = np.nonzero(depth >= 0.5 * depth.max())
    nearest = np.argmin((deep_rows - rows.mean()) ** 2 + (deep_columns - columns.mean()) ** 2)
    heat = np.zeros_like(inside)
    for _ in range(2 * sum(cell.shape)):
        heat[deep_rows[nearest], deep_columns[nearest]] += 1
        heat = cv2.sepFilter2D(heat, -1, np.full(3, 1 / 3), np.full(3, 1 / 3), borderType=cv2.BORDER_CONSTANT) * inside
    vectors = np.stack([heat[1:-1, 2:] - heat[1:-1, :-2], heat[2:, 1:-1] - heat[:-2, 1:-1]], -1)
    return (vectors / (np.abs(vectors[..., :1] + 1j * vectors[..., 1:]) + 1e-300)).astype(np.float32)


def normalised(image: Image) -> Image:
    low, middle, high = np.percentile(image[::2, ::2], [1, 50, 99.8])
    return ((image - middle) / max(high - low, 1e-6)).astype(np.float32)


def make_sample(image: Image, labels: Labels, nuclei: Image | None = None) -> Sample:
    planes = np.zeros((*image.shape, 6), np.float32)
    planes[..., 0] = normalised(image).clip(-50, 50)
    if nuclei is not None:
        planes[..., 1] = normalised(nuclei).clip(-50, 50)
    diameters = []
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if box is None:
            continue
        cell = labels[box] == label
        diameters.append(2 * np.sqrt(cell.sum() / np.pi))
        planes[box][cell, 2] = 1
        planes[box][cell, 3:5] = vectors_to_middle(cell)[cell]
        planes[box][cell, 5] = np.log2(diameters[-1] / USUAL_DIAMETER)
    return Sample(planes.astype(np.float16), float(np.percentile(diameters, 60)) if diameters else USUAL_DIAMETER)


def read_grey(path: Path) -> Image:
    image = cv2.imread(str(path), cv2.IMREAD_ANYDEPTH)
    if image is None:
        raise OSError(f"Cannot read {path}")
    return image.astype(np.float32)


def read_pair(labels_path: Path) -> tuple[Image, Labels]:
    image_path = next(labels_path.parent.glob(labels_path.name.replace("_labels.png", ".*")))
    return read_grey(image_path), read_grey(labels_path).astype(np.int32)


def read_sample(labels_path: Path) -> Sample:
    second = labels_path.with_name(labels_path.name.replace("_labels", "_second"))
    nuclei = read_grey(second) if second.exists() else None
    return make_sample(*read_pair(labels_path), nuclei)


def read_cuttings(labels_path: Path) -> list[Cutting]:
    return cuttings_of(*read_pair(labels_path))


def use_cuttings_from(data: Path) -> None:
    with multiprocessing.Pool(initializer=cv2.setNumThreads, initargs=(0,)) as pool:
        for name in CUT_SETS:
            cuttings[name] = [own for own in pool.map(read_cuttings, sorted((data / name).glob("*_labels.png"))) if own]


def generate(seed: int) -> Sample:
    chance = np.random.default_rng([seed, 1])
    if chance.random() < COLLAGE_SHARE:
        images = cuttings[pick(chance, list(CUT_SETS.items()))]
        drawn = collage(chance, [cutting for index in chance.choice(len(images), 3) for cutting in images[index]])
    else:
        drawn = picture(seed)
    return make_sample(drawn.image, drawn.labels, drawn.nuclei)
