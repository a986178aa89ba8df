"""Whole movies of cells that move, push, grow, divide, bud, fuse and die, with their true lineage."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from .arrays import Image, Labels
from .canvas import SIDE, box_around, oval
from .rods import Rods


@dataclass(frozen=True)
class Habits:
    """Lengths are in radii, and times in frames."""

    cells: int = 40
    radius_px: float = 10
    stretch: float = 1.15
    step: float = 0.25
    persistence: float = 0.6
    # How much the outline changes in a frame.
    wobble: float = 0.02
    # The speed of a stream through the field, and of a whirl about its middle.
    stream: float = 0
    whirl: float = 0
    cycle: float = 60
    # The chances for each cell and frame.
    dying: float = 0
    fusing: float = 0
    buds: bool = False


@dataclass
class Lineages:
    """A cell keeps its label until it divides. A mother that buds keeps hers."""

    labels: list[Labels] = field(default_factory=list)
    # Each pixel's distance from its cell's middle or axis, as a share of the way to the rim.
    depths: list[Image] = field(default_factory=list)
    mothers: dict[int, int] = field(default_factory=dict)
    # By label: the frame in which it is last seen alive, or as itself.
    deaths: dict[int, int] = field(default_factory=dict)
    fusions: dict[int, int] = field(default_factory=dict)

    def born(self, mother: int = 0) -> int:
        self.mothers[len(self.mothers) + 1] = mother
        return len(self.mothers)


@dataclass
class Cell:
    label: int
    place: complex
    velocity: complex
    # From 1 at birth to 2 at division.
    mass: float
    angle: float
    stretch: float
    size: float
    frames_dead: int = 0


class Dish:
    def __init__(self, chance: Generator, habits: Habits) -> None:
        self.chance, self.habits, self.movie = chance, habits, Lineages()
        margin = 0.3 * SIDE if habits.buds else 0
        self.cells = [self.newcomer(complex(*chance.uniform(margin, SIDE - margin, 2))) for _ in range(habits.cells)]
        self.push(30)

    def kick(self) -> complex:
        return complex(*self.chance.normal(0, 0.8 * self.habits.step * self.habits.radius_px, 2))

    def newcomer(self, place: complex) -> Cell:
        mass, angle, size = self.chance.uniform(1, 2), self.chance.uniform(0, np.pi), self.chance.lognormal(0, 0.08)
        stretch = 1 + (self.habits.stretch - 1) * self.chance.uniform(0.3, 1.7)
        return Cell(self.movie.born(), place, self.kick(), mass, angle, stretch, size)

    def radius_of(self, cell: Cell) -> float:
        return float(self.habits.radius_px * cell.size * np.sqrt(cell.mass / 1.5) * 0.85**cell.frames_dead)

    def push(self, rounds: int) -> None:
        places = np.array([cell.place for cell in self.cells])
        radii = np.array([self.radius_of(cell) * np.sqrt(cell.stretch) for cell in self.cells])
        yields = radii**2 / (radii[:, None] ** 2 + radii**2)
        for _ in range(rounds):
            apart = places[:, None] - places
            lengths = np.abs(apart) + 1e-9
            places = places + (0.7 * yields * apart / lengths * (radii[:, None] + radii - lengths).clip(0)).sum(1)
        for cell, place in zip(self.cells, places, strict=True):
            cell.place = place

    def move(self, cell: Cell) -> None:
        habits = self.habits
        cell.velocity = habits.persistence * cell.velocity + np.sqrt(1 - habits.persistence**2) * self.kick()
        outward = (cell.place - SIDE * (0.5 + 0.5j)) / (SIDE / 3)
        stream = habits.stream * (1 + 0.2 * np.sin(cell.place.imag / 70))
        whirl = habits.whirl * 1j * outward * np.exp((1 - abs(outward) ** 2) / 2)
        cell.place += cell.velocity + habits.radius_px * (stream + whirl)
        cell.angle += self.chance.normal(0, 0.05 + 3 * habits.wobble)
        cell.stretch = max(
            1, cell.stretch * self.chance.lognormal(0, habits.wobble) * (habits.stretch / cell.stretch) ** 0.1
        )
        cell.mass *= 2 ** (self.chance.normal(1, 0.3) / habits.cycle) if cell.mass > 0.8 else 1.25

    def offspring_of(self, cell: Cell) -> list[Cell]:
        way = self.radius_of(cell) * np.exp(1j * (cell.angle + self.chance.normal(0, 0.4)))
        if self.habits.buds:
            cell.mass, cell.angle = 1.5, self.chance.uniform(0, 2 * np.pi)
            return [cell, replace(cell, label=self.movie.born(cell.label), place=cell.place + 1.2 * way, mass=0.15)]
        share = self.chance.normal(0.5, 0.03)
        return [
            replace(cell, label=self.movie.born(cell.label), place=cell.place + side * way, mass=cell.mass * own)
            for side, own in ((0.9, share), (-0.9, 1 - share))
        ]

    def fuse(self, cell: Cell, frame: int) -> bool:
        host = min(
            (other for other in self.cells if other is not cell), key=lambda other: abs(other.place - cell.place)
        )
        near = abs(host.place - cell.place) < 1.2 * (self.radius_of(host) + self.radius_of(cell))
        if not near or host.frames_dead or host.label in self.movie.fusions or host.mass < cell.mass:
            return False
        host.size *= float(np.hypot(1, self.radius_of(cell) / self.radius_of(host)))
        host.place += (cell.place - host.place) * 0.4
        self.movie.fusions[cell.label] = frame
        return True

    def advance(self, frame: int) -> None:
        living = []
        for cell in self.cells:
            if cell.frames_dead or self.chance.random() < self.habits.dying:
                self.movie.deaths.setdefault(cell.label, frame)
                cell.frames_dead += 1
                living += [cell] * (cell.frames_dead < 3)
            elif self.chance.random() > self.habits.fusing or not self.fuse(cell, frame):
                self.move(cell)
                living += self.offspring_of(cell) if cell.mass > 2 else [cell]
        # What a stream carries out, it brings in anew.
        width = SIDE + 8 * self.habits.radius_px
        gone = [self.habits.stream > 0 and cell.place.real > (SIDE + width) / 2 for cell in living]
        self.cells = [
            self.newcomer(cell.place - width) if out else cell for cell, out in zip(living, gone, strict=True)
        ]
        self.push(5)

    def draw(self) -> None:
        labels, depths = np.zeros((SIDE, SIDE), np.int32), np.ones((SIDE, SIDE), np.float32)
        for cell in self.cells:
            x, y, radius = cell.place.real, cell.place.imag, self.radius_of(cell)
            box = box_around(x, y, radius * cell.stretch)
            depth = np.abs(oval(box, x, y, cell.angle, cell.stretch)) / radius
            labels[box][depth < depths[box]] = cell.label
            depths[box] = np.minimum(depths[box], depth)
        self.movie.labels.append(labels)
        self.movie.depths.append(depths)


def cultured(chance: Generator, habits: Habits, frames: int) -> Lineages:
    dish = Dish(chance, habits)
    for frame in range(frames):
        dish.draw()
        dish.advance(frame)
    return dish.movie


def rod_colony(chance: Generator, habits: Habits, frames: int) -> Lineages:
    """A rod's length doubles in each cycle."""
    movie, rods = Lineages(), Rods(chance, 2 * habits.radius_px)
    longest = 1.4 * rods.aspect * rods.width + rods.width
    names = [movie.born() for _ in range(habits.cells)]
    lengths = longest * 2 ** chance.uniform(-1, 0, habits.cells)
    ways = np.exp(1j * chance.uniform(0, np.pi, habits.cells))
    rods.middles = SIDE * chance.uniform(0.3, 0.7, (habits.cells, 2)) @ np.array([1, 1j])
    for _ in range(frames):
        rods.halves = ways * (lengths - rods.width).clip(1) / 2
        for _ in range(3):
            rods.settle()
        ways = rods.halves / np.abs(rods.halves)
        labels, depths = np.zeros((SIDE, SIDE), np.int32), np.ones((SIDE, SIDE), np.float32)
        rods.draw(labels, depths)
        movie.labels.append(np.array([0, *names], np.int32)[labels])
        movie.depths.append(depths)
        lengths = lengths * 2 ** (chance.normal(1, 0.1, len(names)) / habits.cycle)
        for index in np.flatnonzero(lengths > longest * chance.normal(1, 0.04, len(names))):
            whole, share, mother = lengths[index], chance.normal(0.5, 0.03), names[index]
            names[index] = movie.born(mother)
            names.append(movie.born(mother))
            rods.middles = np.append(rods.middles, rods.middles[index] + ways[index] * whole * share / 2)
            rods.middles[index] -= ways[index] * whole * (1 - share) / 2
            lengths = np.append(lengths, whole * (1 - share))
            lengths[index] = whole * share
            ways = np.append(ways, ways[index] * np.exp(1j * chance.normal(0, 0.1)))
    return movie
