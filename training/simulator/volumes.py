"""Slices through volumes of cells, seen from above or from the side."""

import cv2
import numpy as np
from numpy.random import Generator
from scipy import ndimage
from scipy.spatial.transform import Rotation

from .arrays import Image, Labels
from .canvas import COLUMNS, ROWS, SIDE, blurred, box_around, ratio, some, texture, whole_cells

PLANES = 5


def slab(chance: Generator, diameter: float, depths: Image, reach: float) -> tuple[Labels, Image]:
    """Ellipsoids that press against each other. Gives their labels in each plane, and how deep within them that is."""
    labels = np.zeros((PLANES, SIDE, SIDE), np.int32)
    nearest = np.full(labels.shape, reach, np.float32)
    centres, spacing = np.empty((0, 3)), chance.uniform(0.75, 1.3) * diameter
    longest, variety = ratio(chance, 1.05, 1.5), chance.uniform(0.04, 0.2)
    filled = 8 if reach > 1 else ratio(chance, 0.3, 8)
    for label in range(1, int(filled * (SIDE / diameter) ** 2)):
        centre = np.r_[chance.uniform(-1, 1) * (diameter / 2 + depths[-1]), chance.uniform(0, SIDE, 2)]
        if (np.linalg.norm(centres - centre, axis=1) < spacing).any():
            continue
        centres = np.vstack([centres, centre])
        radii = diameter / 2 * np.exp(variety * chance.normal()) * longest ** chance.uniform(-1, 1, 3)
        box = box_around(centre[2], centre[1], reach * radii.max())
        places = np.stack(np.broadcast_arrays(depths[:, None, None], ROWS[box], COLUMNS[box]), -1) - centre
        axes = Rotation.from_quat(chance.normal(size=4)).as_matrix() / radii
        distance = np.linalg.norm(places.astype(np.float32) @ axes.astype(np.float32), axis=-1)
        within = (slice(None), *box)
        labels[within][distance < nearest[within]] = label
        nearest[within] = np.minimum(nearest[within], distance)
    return labels, 1 - nearest / reach


def slice_of_volume(chance: Generator, diameter: float) -> tuple[Image, Labels]:
    """Nuclei or membranes, with their caps, the light from other planes, and in a side view the coarse steps in z."""
    sideways, membranes = chance.random() < 0.6, chance.random() < 0.2
    sharp = ratio(chance, 0.015, 0.05) * diameter
    along_z = sharp * ratio(chance, 1.5, 4.5)
    depths = np.linspace(-1.5, 1.5, PLANES, dtype=np.float32) * (sharp if sideways else along_z)
    labels, depth = slab(chance, diameter, depths, 1.7 if membranes else 1)
    if membranes:
        dye = (ndimage.maximum_filter(labels, (1, 3, 3)) != ndimage.minimum_filter(labels, (1, 3, 3))).astype(
            np.float32
        )
    else:
        brightness = np.exp(chance.uniform(0.05, 0.5) * chance.normal(size=labels.max() + 1).clip(-2, 2))
        dye = brightness[labels] * depth ** chance.uniform(0.02, 0.4) * (1 + some(chance, 2, 0.3) * (depth < 0.15))
    image = np.average(dye, 0, np.exp(-(np.linspace(-1.5, 1.5, PLANES) ** 2) / 2)).astype(np.float32)
    image *= np.exp(chance.uniform(0.05, 0.55) * texture(chance, ratio(chance, 0.03, 0.1) * diameter))
    image = cv2.GaussianBlur(image, (0, 0), sigmaX=sharp, sigmaY=along_z if sideways else sharp).astype(np.float32)
    image += some(chance, 1) * cv2.GaussianBlur(
        image, (0, 0), sigmaX=4 * sharp, sigmaY=4 * (along_z if sideways else sharp)
    )
    noise = ratio(chance, 0.02, 0.4) * image.max() / 3 * chance.standard_normal(image.shape, np.float32)
    image += blurred(noise, some(chance, 0.8)) * np.sqrt(0.3 + image / image.mean().clip(1e-3) / 3)
    if sideways:
        image *= np.exp(-some(chance, 1.2) * ROWS / SIDE)
        planes = cv2.resize(
            image, (SIDE, int(SIDE / ratio(chance, 1, 0.25 * diameter))), interpolation=cv2.INTER_NEAREST_EXACT
        )
        image = cv2.resize(planes, (SIDE, SIDE)).astype(np.float32)
    return image, whole_cells(labels[PLANES // 2])
