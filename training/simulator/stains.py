"""Where a dye goes in the cells."""

from .anatomy import Anatomy
from .arrays import Image
from .canvas import blurred, ratio, texture


def chromatin(cells: Anatomy) -> Image:
    """Here the cells are nuclei. Some have one patch that is far brighter than the rest."""
    chance = cells.chance
    body = cells.inside * cells.dome ** chance.uniform(0.05, 0.7) * cells.grain(0.35)
    body *= 1 - cells.some(0.8) * (2 * (texture(chance, 0.07 * cells.diameter) - 1.3)).clip(0, 1)
    patch = blurred(cells.nuclei if chance.random() < 0.5 else cells.nucleoli, 0.04 * cells.diameter) * cells.inside
    body += cells.some(4, 0.2) * patch * cells.by_cell(0.8) + cells.some(1.2, 0.5) * cells.vesicles()
    body = (body + cells.some(0.8, 0.35) * cells.rim()) * cells.by_cell(0.6) * (1 + cells.rounded * cells.grain(0.7))
    return body + cells.some(0.15, 0.3) * blurred(cells.inside, 0.3 * cells.diameter) * cells.grain(0.4)


def cytoplasm(cells: Anatomy) -> Image:
    """A bright middle, with a margin that may be dim and flat, and a nucleus that is darker or brighter."""
    chance = cells.chance
    margin = ratio(chance, 0.15, 2) * cells.dome ** chance.uniform(0.1, 1.2)
    body = (margin + cells.some(1.5, 0.85) * cells.centre) * cells.inside * cells.grain(0.3)
    body += (cells.some(1) * cells.vesicles() + cells.some(0.8, 0.4) * cells.fibres()) * (0.3 * margin + cells.centre)
    body *= 1 + chance.uniform(-0.9, 0.8) * cells.nuclei + cells.some(1, 0.3) * cells.nucleoli
    return (body + cells.some(0.8, 0.3) * cells.rim()) * cells.by_cell(0.55) * (1 + cells.rounded)


def actin(cells: Anatomy) -> Image:
    body = cells.inside * cells.chance.uniform(0.2, 1) * cells.grain(0.3) * (1 - cells.some(0.5) * cells.nuclei)
    body += cells.some(1, 0.8) * cells.fibres() + cells.some(1.5, 0.9) * cells.rim() + cells.some(0.6) * cells.centre
    return body * cells.by_cell(0.45) * (1 + cells.rounded)


def borders(cells: Anatomy) -> Image:
    body = cells.chance.uniform(0, 0.45) * cells.grain(0.4) * cells.by_cell(0.4) * (1 - cells.some(0.8) * cells.nuclei)
    body += cells.some(0.6, 0.3) * cells.centre * (1 - cells.nuclei) * cells.grain(0.7)
    return cells.rim() * cells.by_cell(0.3) + cells.inside * body + cells.some(0.6) * cells.vesicles()


def microbes(cells: Anatomy) -> Image:
    body = cells.dome ** cells.chance.uniform(0.5, 1.6) * cells.grain(0.15) + cells.some(1, 0.15) * cells.rim()
    return (body + cells.some(1.5, 0.2) * cells.vesicles()) * cells.by_cell(0.5)
