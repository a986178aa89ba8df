"""The samples that crops are cut from, on the GPU."""

import numpy as np
import torch
from numpy.typing import NDArray
from samples import Sample
from simulator.canvas import SIDE


class Stock:
    """The real samples stay. Generated ones arrive during training, and each takes the place of the oldest."""

    def __init__(self, real: list[Sample], places: int, device: str) -> None:
        self.real_count, self.places, self.arrived, self.device = len(real), places, 0, device
        sizes: NDArray[np.int64] = np.array([sample.planes.shape[:2] for sample in real] + [(SIDE, SIDE)] * places)
        self.ends = np.cumsum(sizes.prod(1))
        self.sizes = torch.tensor(sizes, device=device)
        self.starts = torch.tensor(self.ends - sizes.prod(1), device=device)
        self.pixels = torch.zeros((int(self.ends[-1]), 6), dtype=torch.float16, device=device)
        self.diameters = torch.ones(len(sizes), device=device)
        # The chances of all samples, summed up.
        self.bounds = torch.ones(len(sizes), device=device)
        for index, sample in enumerate(real):
            self.store(index, sample)

    def store(self, index: int, sample: Sample) -> None:
        pixels = torch.from_numpy(sample.planes).reshape(-1, 6)
        self.pixels[self.ends[index] - len(pixels) : self.ends[index]] = pixels
        self.diameters[index] = sample.diameter

    def add_generated(self, sample: Sample) -> None:
        self.store(self.real_count + self.arrived % self.places, sample)
        self.arrived += 1

    def draw_by(self, real_shares: list[float], generated_share: float) -> None:
        filled = np.arange(self.places) < self.arrived
        sums = np.cumsum([*real_shares, *(generated_share * filled / max(1, filled.sum()))])
        self.bounds.copy_(torch.from_numpy(sums / sums[-1]))
