"""Batches in which slices through simulated volumes join the flat crops."""

import math

import numpy as np
import torch
from crops import CROP, Crops
from samples import USUAL_DIAMETER
from tissues import SIDE, Drawing
from torch import Tensor
from torch.nn import functional

# The slices beside the one that the network looks at lie this far off. `core/compute/ops/section_ops.hpp` has the same.
BESIDE = 4
# The axes across a slice, down it and along it.
VIEWS = [[0, 1, 2], [1, 0, 2], [2, 0, 1]]


class Slices:
    def __init__(self, flat: Crops, count: int, places: int) -> None:
        self.flat, self.count, self.device = flat, count, flat.device
        self.images = torch.zeros((places, SIDE**3), dtype=torch.float16, device=self.device)
        # Whether a voxel is inside a cell, and its vector's z, y and x times 127.
        self.targets = torch.zeros((places, SIDE**3, 4), dtype=torch.int8, device=self.device)
        self.sizes = torch.zeros(places, device=self.device)
        self.views = torch.tensor(VIEWS, device=self.device)
        self.strides = torch.tensor([SIDE * SIDE, SIDE, 1], device=self.device)
        self.steps = torch.arange(CROP, device=self.device)
        self.filled = torch.tensor(0.0, device=self.device)
        self.drawn = 0
        self.draw(places // 8)

    def draw(self, count: int) -> None:
        """New volumes take the places of the oldest."""
        for _ in range(count):
            tissue = Drawing(np.random.default_rng([self.drawn, 3]), self.device).tissue()
            place, inside = self.drawn % len(self.images), tissue.inside[..., None]
            self.images[place] = tissue.image.flatten()
            self.targets[place] = torch.cat([inside, (127 * tissue.inward).round() * inside], -1).view(-1, 4)
            self.sizes[place] = math.log2(tissue.diameter / USUAL_DIAMETER)
            self.drawn += 1
        self.filled.fill_(min(self.drawn, len(self.images)))

    def chance(self) -> Tensor:
        return torch.rand(self.count, 1, 1, device=self.device)

    def cut(self) -> tuple[Tensor, Tensor]:
        """Each crop has four slices of one volume, all along one axis."""
        volume = (self.chance() * self.filled * 0.99999).long()
        axes = self.views[(self.chance() * 2.99999).long()]
        across, down, along = self.strides[axes].unbind(-1)
        signs = [1 - 2 * (self.chance() < 0.5).long() for _ in range(3)]
        rows, columns = self.steps.view(1, -1, 1), self.steps.view(1, 1, -1)
        depth = ((self.chance() * SIDE).long() + (rows // SIDE * 2 + columns // SIDE) * (SIDE // 4)) % SIDE
        place = down * ((rows * signs[0] - (signs[0] < 0).long()) % SIDE)
        place = place + along * ((columns * signs[1] - (signs[1] < 0).long()) % SIDE)

        def voxels(offset: Tensor | int) -> list[Tensor]:
            return [place + across * (depth + offset + half).clamp(0, SIDE - 1) for half in (0, 1)]

        wide = self.chance() < 0.12
        gain = 2 * torch.exp(torch.where(wide, 3.2 * self.chance() - 1.2, self.chance() - 0.5))
        shift = 0.2 * (self.chance() - 0.5) * (self.chance() < 0.3)

        def curved(offset: Tensor | int) -> Tensor:
            first, second = (self.images[volume, each].float() for each in voxels(offset))
            return torch.asinh(((first + second) / 2 + shift) * gain)

        own = curved(0)
        # Teaching, and the search for the cells' size, show it single slices.
        beside = [(curved(way * BESIDE * signs[2]) - own) * (volume % 6 != 0) for way in (-1, 1)]
        first, second = (self.targets[volume, each].float() for each in voxels(0))
        both = (first + second) / 2
        inside = both[..., 0]
        x, y = (
            sum(both[..., 1 + axis] * (axes[..., of] == axis) for axis in range(3)) * signs[of - 1] / 127
            for of in (2, 1)
        )
        vectors = torch.stack([x, y], 1)
        vectors = vectors * inside[:, None] / (vectors.square().sum(1, keepdim=True) + 0.02).sqrt()
        size = self.sizes[volume].expand_as(inside)
        inputs = torch.stack([own, torch.zeros_like(own), *beside], 1)
        return inputs, torch.cat([inside[:, None], vectors, size[:, None]], 1)

    def batch(self) -> tuple[Tensor, Tensor]:
        (flat_inputs, flat_targets), (inputs, targets) = self.flat.batch(), self.cut()
        return torch.cat([functional.pad(flat_inputs, (0, 0, 0, 0, 0, 2)), inputs]), torch.cat([flat_targets, targets])
