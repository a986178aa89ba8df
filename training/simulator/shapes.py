"""Generated arrangements of cells."""

import cv2
import numpy as np
from numpy.random import Generator
from scipy import ndimage

from .arrays import Image, Labels

SIDE = 384
ROWS, COLUMNS = np.mgrid[:SIDE, :SIDE].astype(np.float32)


def blurred(image: Image, sigma: float) -> Image:
    return np.asarray(cv2.GaussianBlur(image.astype(np.float32), (0, 0), max(sigma, 0.2)), np.float32)


def texture(chance: Generator, sigma: float) -> Image:
    """Smooth noise with a standard deviation of 1."""
    step = max(1, int(sigma / 2))
    coarse = blurred(chance.standard_normal((SIDE // step + 2, SIDE // step + 2), np.float32), sigma / step)
    field = cv2.resize(coarse, None, fx=step, fy=step, interpolation=cv2.INTER_CUBIC)[:SIDE, :SIDE]
    return (field - field.mean()) / field.std()


def warped(chance: Generator, labels: Labels, amount: float, sigma: float) -> Labels:
    columns, rows = COLUMNS + amount * texture(chance, sigma), ROWS + amount * texture(chance, sigma)
    return cv2.remap(labels.astype(np.float32), columns, rows, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE).astype(
        np.int32
    )


def whole_cells(labels: Labels) -> Labels:
    """Keeps each label's largest piece."""
    kept = np.zeros_like(labels)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if box is not None:
            pieces, _ = ndimage.label(labels[box] == label)
            areas = np.bincount(pieces.ravel())[1:]
            if areas.max() >= 12:
                kept[box][pieces == areas.argmax() + 1] = label
    return kept


def grown_cells(
    chance: Generator, diameter: float, filled: float, longest: float, lobes: float, reach: float
) -> Labels:
    """Cells that press against each other. With a `reach` above 1 they also fill the gaps, as in a sheet."""
    nearest = np.full((SIDE, SIDE), reach, np.float32)
    labels = np.zeros((SIDE, SIDE), np.int32)
    colonies = texture(chance, 2 * diameter) > chance.choice([-9, -9, -0.5, 0.5]) if reach == 1 else nearest > 0
    spacing, variety = chance.uniform(0.9, 1.7), chance.uniform(0.05, 0.3)
    common_angle, disorder = chance.uniform(0, np.pi), chance.choice([0.3, 3, 3])
    centres = np.empty((0, 3))
    for label in range(1, 2 + int(filled * (SIDE / diameter) ** 2 * 2)):
        x, y = chance.integers(0, SIDE, 2)
        radius = diameter / 2 * np.exp(variety * chance.normal())
        distances = np.hypot(centres[:, 0] - x, centres[:, 1] - y)
        if not colonies[y, x] or (distances < spacing * (centres[:, 2] + radius) / 2).any():
            continue
        centres = np.vstack([centres, [x, y, radius]])
        stretch, angle = np.sqrt(chance.uniform(1, longest)), common_angle + disorder * chance.normal()
        half = int(radius * stretch * reach * (1 + 2 * lobes)) + 2
        box = np.s_[max(0, y - half) : y + half, max(0, x - half) : x + half]
        turned = ((COLUMNS[box] - x) + 1j * (ROWS[box] - y)) * np.exp(1j * angle)
        place = turned.real / stretch + 1j * turned.imag * stretch
        waves = sum(chance.normal() / k * np.cos(k * np.angle(place) + chance.uniform(0, 7)) for k in range(2, 7))
        distance = np.abs(place) / (radius * np.exp(lobes * waves))
        labels[box][distance < nearest[box]] = label
        nearest[box] = np.minimum(nearest[box], distance)
    return whole_cells(warped(chance, labels, chance.uniform(0, 0.06) * diameter, diameter / 4))


def rods(chance: Generator, diameter: float, filled: float) -> Labels:
    """Bacteria and fission yeast, which lie side by side."""
    labels = np.zeros((SIDE, SIDE), np.int32)
    aspect = chance.uniform(2, 6)
    width = max(3, int(diameter / np.sqrt(aspect)))
    angles = texture(chance, 2 * diameter) * chance.choice([0.6, 5])
    colonies = texture(chance, 2 * diameter) > chance.choice([-9, 0, 0.7])
    for label in range(1, 2 + int(filled**2 * (SIDE / diameter) ** 2 * 25)):
        x, y = chance.integers(0, SIDE, 2)
        half = width * (aspect * chance.uniform(0.65, 1.35) - 1) / 2
        dx, dy = int(half * np.cos(angles[y, x])), int(half * np.sin(angles[y, x]))
        reach = int(half) + width
        box = np.s_[max(0, y - reach) : y + reach, max(0, x - reach) : x + reach]
        rod = np.zeros(labels[box].shape, np.uint8)
        own_x, own_y = int(x - box[1].start), int(y - box[0].start)
        cv2.line(rod, (own_x - dx, own_y - dy), (own_x + dx, own_y + dy), 1, width)
        if colonies[y, x] and (labels[box][rod > 0] > 0).mean() < 0.12:
            labels[box][(rod > 0) & (labels[box] == 0)] = label
    return whole_cells(warped(chance, labels, 0.05 * diameter, diameter / 2))


def arrange(chance: Generator, shape: str, diameter: float) -> Labels:
    filled = chance.choice([0.03, 0.15, 0.4, 1.0, 2.0])
    if shape == "rods":
        return rods(chance, diameter, min(max(filled, 0.15), 1.2))
    if shape == "round":
        return grown_cells(chance, diameter, filled, chance.uniform(1.05, 2), chance.uniform(0, 0.1), 1)
    if shape == "spread":
        return grown_cells(chance, diameter, filled, chance.uniform(1.5, 6), chance.uniform(0.1, 0.45), 1)
    sheet = grown_cells(chance, diameter, 3, chance.uniform(1, 2.5), chance.uniform(0, 0.1), 3)
    if chance.random() < 0.3:
        bare = texture(chance, 3 * diameter) > 0.6
        sheet[np.isin(sheet, sheet[bare])] = 0
    return sheet
