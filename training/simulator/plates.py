"""Random dose-response experiments on a plate."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from .cultures import Biology, Culture, grow


@dataclass
class Well:
    row: int
    column: int
    line: str
    dose_nm: float
    fields: list[Culture]

    @property
    def name(self) -> str:
        return f"{chr(ord('A') + self.row)}{self.column + 1:02}"

    @property
    def condition(self) -> str:
        return "drug" if self.dose_nm else "DMSO"


@dataclass
class Plate:
    wells: list[Well]
    pixel_size_um: float
    interval_s: float
    # By cell line.
    ec50_nm: dict[str, float]
    # Of the untreated cells.
    doubling_time_s: float


def draw_plate(
    chance: Generator,
    biology: Biology,
    lines: tuple[str, ...] = ("WT",),
    fields: int = 1,
    frames: int = 5,
    side: int = 128,
) -> Plate:
    """Seven doses that kill, and a control, in two or three wells each. The wells lie in no order."""
    doses = [0.0, *(10 * 3.0 ** np.arange(7))]
    ec50s = {line: float(np.exp(chance.uniform(np.log(100), np.log(700)))) for line in lines}
    hill = chance.uniform(1.2, 2)
    free = list(chance.permutation(96))
    wells = []
    for line, dose in ((line, dose) for line in lines for dose in doses):
        treated = replace(biology, survival=1 / (1 + (dose / ec50s[line]) ** hill))
        for _ in range(chance.integers(2, 4)):
            seeded = [replace(treated, cells=biology.cells + int(chance.integers(-1, 2))) for _ in range(fields)]
            row, column = divmod(int(free.pop()), 12)
            wells.append(Well(row, column, line, dose, [grow(chance, each, frames, side) for each in seeded]))
    interval = float(chance.choice([300, 1800, 7200]))
    doubling = interval * (frames - 1) / biology.doublings if biology.doublings else np.inf
    return Plate(wells, float(chance.choice([0.325, 0.65, 1.3])), interval, ec50s, doubling)
