"""Turns images and their labels into the planes that training draws its crops from."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from simulator.arrays import Image, Labels
from simulator.pictures import picture

USUAL_DIAMETER = 30.0


@dataclass
class Sample:
    # Rows of pixels with: the image, a nuclear channel, foreground, the vector's x and y, and log2 of the cell's size.
    planes: NDArray[np.float16]
    diameter: float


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


def read_sample(labels_path: Path) -> Sample:
    image_path = next(labels_path.parent.glob(labels_path.name.replace("_labels.png", ".*")))
    second = labels_path.with_name(labels_path.name.replace("_labels", "_second"))
    nuclei = read_grey(second) if second.exists() else None
    return make_sample(read_grey(image_path), read_grey(labels_path).astype(np.int32), nuclei)


def generate(seed: int) -> Sample:
    drawn = picture(seed)
    return make_sample(drawn.image, drawn.labels, drawn.nuclei)
