"""Round cells that move, push, divide and die."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .arrays import Labels


@dataclass(frozen=True)
class Biology:
    cells: int = 12
    radius_px: float = 6
    step_px: float = 1.5
    # Over the whole movie: how often the number of cells would double, and the share of those that a drug leaves.
    doublings: float = 0
    survival: float = 1


@dataclass
class Culture:
    """Each cell keeps its label until it divides or dies."""

    labels: Labels
    # By label: the mother's, or 0.
    mothers: dict[int, int]

    def counts(self) -> list[int]:
        return [len(np.unique(frame[frame > 0])) for frame in self.labels]

    def mean_area_px2(self, frame: int) -> float:
        """Of the cells that the edge does not cut."""
        labels = self.labels[frame]
        cut = np.concatenate([[0], labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        areas = np.unique(labels[~np.isin(labels, cut)], return_counts=True)[1]
        return float(areas.mean()) if areas.size else np.nan

    def mean_speed_px(self) -> float:
        """For each frame, of the cells that are seen in three frames or more."""
        places: dict[int, list[NDArray[np.float64]]] = {}
        for frame in self.labels:
            for label in np.unique(frame[frame > 0]):
                places.setdefault(label, []).append(np.argwhere(frame == label).mean(0))
        steps = [np.linalg.norm(np.diff(path, axis=0), axis=1).mean() for path in places.values() if len(path) > 2]
        return float(np.mean(steps)) if steps else np.nan


def pushed_apart(places: NDArray[np.complex128], distance: float, side: int) -> NDArray[np.complex128]:
    for _ in range(30):
        apart = places[:, None] - places
        lengths = np.abs(apart) + np.eye(len(places)) * distance + 1e-9
        places = places + (apart / lengths * (distance - lengths).clip(0) / 2).sum(1)
        places = places.real.clip(2, side - 3) + 1j * places.imag.clip(2, side - 3)
    return places


def drawn(places: NDArray[np.complex128], names: list[int], radius: float, side: int) -> Labels:
    if not names:
        return np.zeros((side, side), np.int32)
    rows, columns = np.mgrid[:side, :side]
    distances = np.abs((columns + 1j * rows)[..., None] - places)
    return np.where(distances.min(2) < radius, np.array(names)[distances.argmin(2)], 0).astype(np.int32)


def grow(chance: Generator, biology: Biology, frames: int, side: int) -> Culture:
    """The number of cells follows its exponential as closely as whole cells can, so that rates are known."""
    room = 2 * biology.radius_px + 4
    places = pushed_apart(chance.uniform(0, side, (biology.cells, 2)) @ np.array([1, 1j]), 1.3 * room, side)
    headings = chance.uniform(0, 2 * np.pi, biology.cells)
    names = list(range(1, biology.cells + 1))
    mothers = dict.fromkeys(names, 0)
    movie = [drawn(places, names, biology.radius_px, side)]
    for share in np.linspace(0, 1, frames)[1:]:
        wanted = round(biology.cells * (2**biology.doublings * biology.survival) ** share)
        kept = np.sort(chance.permutation(len(names))[:wanted])
        places, headings, names = places[kept], headings[kept], [names[index] for index in kept]
        headings = headings + chance.normal(0, 0.5, len(names))
        places = places + biology.step_px * np.exp(1j * headings)
        # The oldest divide first.
        while 0 < len(names) < wanted:
            daughters = [len(mothers) + 1, len(mothers) + 2]
            mothers |= dict.fromkeys(daughters, names[0])
            aside = room / 2 * np.exp(1j * headings[0]) * np.array([1j, -1j])
            places, names = np.append(places[1:], places[0] + aside), names[1:] + daughters
            headings = np.append(headings[1:], np.angle(aside))
        places = pushed_apart(places, room, side)
        movie.append(drawn(places, names, biology.radius_px, side))
    return Culture(np.array(movie), mothers)
