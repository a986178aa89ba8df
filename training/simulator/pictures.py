"""Single pictures of any kind of cell, under any kind of microscope."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from . import optics, stains
from .anatomy import Anatomy
from .arrays import Image, Labels
from .canvas import SIDE, blurred, ratio, some, texture
from .litter import debris, dust_rings, uneven_light, walls
from .rods import mother_machine, rod_colonies
from .shapes import budding, grown_cells, round_cells, sheet, spindles, spread_cells
from .volumes import slice_of_volume

T = TypeVar("T")


@dataclass
class Picture:
    image: Image
    labels: Labels
    nuclei: Image | None = None


def pick(chance: Generator, options: Sequence[tuple[T, float]]) -> T:
    shares = np.array([share for _, share in options])
    return options[chance.choice(len(options), p=shares / shares.sum())][0]


def recorded(chance: Generator, image: Image, contrast: float, diameter: float) -> Image:
    noise = ratio(chance, 0.008, 0.15) * chance.standard_normal((SIDE, SIDE), np.float32)
    return (image + contrast * (uneven_light(chance, diameter) + noise)).astype(np.float32)


def fluorescence(cells: Anatomy, dye: Image) -> Image:
    chance, diameter = cells.chance, cells.diameter
    contrast = float(dye[cells.labels > 0].mean()) if cells.labels.any() else 1
    image = blurred(dye + some(chance, 2) * contrast * debris(chance, diameter), ratio(chance, 0.012, 0.06) * diameter)
    image += some(chance, 1) * blurred(image, chance.uniform(0.1, 0.5) * diameter)
    return recorded(chance, image, contrast, diameter)


def transmitted(cells: Anatomy, thickness: Image) -> Image:
    chance, diameter = cells.chance, cells.diameter
    microscope, strongest = pick(
        chance,
        [
            ((optics.phase_contrast, 1.6), 6),
            ((optics.bright_field, 3), 2.2),
            ((optics.interference_contrast, 4), 1.2),
            ((optics.quantitative_phase, 1), 0.8),
            ((optics.absorption, 1), 0.6),
        ],
    )
    if chance.random() < 0.12:
        thickness = thickness + walls(chance, diameter) * (blurred(cells.inside, diameter / 2) < 0.02)
    phase = (thickness + some(chance, 1.5, 0.8) * debris(chance, diameter)) * strongest * ratio(chance, 0.25, 1)
    image = microscope(chance, phase.astype(np.float32), diameter)
    contrast = 1.5 * float(image[cells.labels > 0].std()) if cells.labels.any() else 0.2
    return recorded(chance, image + contrast * some(chance, 1.2, 1) * dust_rings(chance, diameter), contrast, diameter)


def animal_cells(chance: Generator, diameter: float) -> Anatomy:
    arrange = pick(chance, [(round_cells, 2), (spread_cells, 3), (spindles, 3), (sheet, 3)])
    return Anatomy(chance, arrange(chance, diameter), diameter, rounds_up=True)


def with_nuclei(cells: Anatomy, image: Image) -> Picture:
    dye = cells.nuclei * cells.by_cell(0.4) * cells.grain(0.2) + cells.some(0.1) * cells.inside
    return Picture(image, cells.labels, dye + ratio(cells.chance, 0.01, 0.1) * texture(cells.chance, 0.3))


def stained_nuclei(chance: Generator, diameter: float) -> Picture:
    cells = Anatomy(chance, round_cells(chance, diameter), diameter, rounds_up=True)
    return Picture(fluorescence(cells, stains.chromatin(cells)), cells.labels)


def tissue(chance: Generator, diameter: float) -> Picture:
    """Nuclei in a thick section: pressed together, before others that are out of focus, in glowing tissue."""
    filled, longest = chance.choice([0.1, 0.4, 1.5, 3, 5]), ratio(chance, 1.2, 4)
    cells = Anatomy(chance, grown_cells(chance, diameter, filled, longest, some(chance, 0.12), 1), diameter)
    dye = stains.chromatin(cells)
    dye *= np.exp(some(chance, 0.35, 0.8) * texture(chance, ratio(chance, 0.025, 0.07) * diameter))
    contrast = float(dye[cells.labels > 0].mean()) if cells.labels.any() else 1
    deeper = blurred(np.rot90(dye), chance.uniform(0.12, 0.35) * diameter)
    stroma = np.exp(0.4 * texture(chance, ratio(chance, 0.08, 0.6) * diameter))
    stroma *= blurred(texture(chance, 3 * diameter) > chance.uniform(-2, 0.3), ratio(chance, 0.03, 0.4) * diameter)
    if chance.random() < 0.2:
        # Stained for bright field, where the tissue around the nuclei is grainy and nearly as dark.
        stroma *= np.exp(some(chance, 0.5, 0.8) * texture(chance, ratio(chance, 0.04, 0.15) * diameter))
        section = optics.absorption(chance, dye + chance.uniform(0.1, 0.5) * contrast * stroma, diameter)
        return Picture(recorded(chance, section, 0.1, diameter), cells.labels)
    dye += some(chance, 0.5) * deeper + some(chance, 0.5) * contrast * stroma
    return Picture(fluorescence(cells, dye), cells.labels)


def stained_cells(chance: Generator, diameter: float) -> Picture:
    cells = animal_cells(chance, diameter)
    return with_nuclei(cells, fluorescence(cells, pick(chance, [(stains.cytoplasm, 3), (stains.actin, 1.5)])(cells)))


def stained_borders(chance: Generator, diameter: float) -> Picture:
    cells = Anatomy(chance, pick(chance, [(sheet, 4), (round_cells, 1.6), (budding, 0.4)])(chance, diameter), diameter)
    return with_nuclei(cells, fluorescence(cells, stains.borders(cells)))


def unstained_cells(chance: Generator, diameter: float) -> Picture:
    cells = animal_cells(chance, diameter)
    return with_nuclei(cells, transmitted(cells, cells.thickness()))


def blood(chance: Generator, diameter: float) -> Picture:
    labels = grown_cells(chance, diameter, ratio(chance, 0.2, 3), chance.uniform(1.05, 1.6), some(chance, 0.06), 1)
    cells = Anatomy(chance, labels, diameter)
    thickness = cells.dimpled_thickness() + some(chance, 1.5, 0.3) * cells.nucleoli * (cells.by_cell(1) > 1.3)
    if chance.random() < 0.5:
        return Picture(transmitted(cells, thickness), labels)
    smear = optics.absorption(chance, thickness + some(chance, 2) * debris(chance, diameter), diameter)
    return Picture(recorded(chance, smear, 0.2, diameter), labels)


def clumps(chance: Generator, diameter: float) -> Picture:
    """Round cells that lie partly on each other, each with a cortex of uneven brightness."""
    labels = grown_cells(
        chance, diameter, ratio(chance, 0.3, 4), chance.uniform(1.1, 1.8), chance.uniform(0.03, 0.2), 1.15
    )
    cells = Anatomy(chance, labels, diameter)
    cortex = cells.rim() * np.exp(chance.uniform(0.2, 0.8) * texture(chance, chance.uniform(0.08, 0.3) * diameter))
    dye = (cells.inside * cells.grain(0.25) + ratio(chance, 0.3, 3) * cortex) * cells.by_cell(0.5)
    dye *= 1 + some(chance, 1.5) * blurred(cells.inside, 0.7 * diameter) ** 4 - some(chance, 0.4) * cells.nuclei
    return with_nuclei(cells, fluorescence(cells, blurred(dye, ratio(chance, 0.02, 0.07) * diameter)))


def microbes(chance: Generator, diameter: float) -> Picture:
    arrange = pick(chance, [(rod_colonies, 5), (budding, 2), (round_cells, 1)])
    cells = Anatomy(chance, arrange(chance, diameter), diameter)
    stained = chance.random() < 0.35
    image = fluorescence(cells, stains.microbes(cells)) if stained else transmitted(cells, cells.walled_thickness())
    return Picture(image, cells.labels)


def rods_in_channels(chance: Generator, diameter: float) -> Picture:
    labels, medium = mother_machine(chance, diameter)
    cells = Anatomy(chance, labels, diameter)
    if chance.random() < 0.15:
        return Picture(fluorescence(cells, stains.microbes(cells)), labels)
    # The chip delays the light about as much as a cell does, and far more beside the deep trench.
    trench = blurred(blurred(medium, diameter / 2) > 0.8, 2)
    chip = ratio(chance, 0.7, 4) * (1 - medium)
    if chance.random() < 0.3:
        thickness = cells.walled_thickness() + chip - some(chance, 5, 0.8) * trench
        return Picture(transmitted(cells, 0.6 * thickness), labels)
    # Under a high aperture, phase contrast shows thin things by their phase alone, and the trench glares.
    rods = cells.walled_thickness().clip(0) ** chance.uniform(0.2, 1)
    glare = some(chance, 5, 0.8) * chip.max() * blurred(trench, ratio(chance, 0.03, 0.4) * diameter)
    glare *= np.exp(some(chance, 0.25) * texture(chance, ratio(chance, 0.08, 0.4) * diameter))
    image = blurred(glare - rods - chip, ratio(chance, 0.04, 0.16) * diameter)
    image -= some(chance, 0.7, 0.5) * blurred(image, chance.uniform(0.2, 0.6) * diameter)
    return Picture(recorded(chance, image, 0.2, diameter), labels)


def volume(chance: Generator, diameter: float) -> Picture:
    return Picture(*slice_of_volume(chance, diameter))


def empty_field(chance: Generator, diameter: float) -> Picture:
    cells = Anatomy(chance, np.zeros((SIDE, SIDE), np.int32), diameter)
    return Picture((fluorescence if chance.random() < 0.5 else transmitted)(cells, cells.inside), cells.labels)


def distant_colonies(chance: Generator, diameter: float) -> Picture:
    """Cells that are far too small to outline. Their colonies have the size of cells, and are none."""
    across = int(chance.integers(3, 6))
    kind = pick(chance, [(microbes, 2), (stained_nuclei, 1), (stained_cells, 1), (unstained_cells, 1)])
    near = kind(chance, 14).image
    small = cv2.resize(near, None, fx=1 / across, fy=1 / across, interpolation=cv2.INTER_AREA)
    image = np.pad(small, (0, SIDE - len(small)), "symmetric").astype(np.float32)
    return Picture(recorded(chance, image, float(image.std()), diameter), np.zeros((SIDE, SIDE), np.int32))


KINDS: list[tuple[Callable[[Generator, float], Picture], float]] = [
    (stained_nuclei, 8),
    (tissue, 10),
    (stained_cells, 21),
    (clumps, 3),
    (blood, 2),
    (stained_borders, 9),
    (unstained_cells, 22),
    (microbes, 16),
    (rods_in_channels, 6),
    (volume, 7),
    (empty_field, 3),
    (distant_colonies, 2),
]


def picture(seed: int) -> Picture:
    chance = np.random.default_rng(seed)
    return pick(chance, KINDS)(chance, ratio(chance, 22, 56))
