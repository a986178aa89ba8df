"""Whole volumes of stained cells, drawn on the GPU as the program hands them to its network."""

import math
from dataclasses import dataclass

import torch
from numpy.random import Generator
from simulator.canvas import ratio, some
from torch import Tensor
from torch.nn import functional

SIDE = 128
VISIBLE_SHARE = 0.38
Sigmas = tuple[float, float, float]


@dataclass
class Tissue:
    """All have the axes z, y and x."""

    # With the median at 0 and the span at 1.
    image: Tensor
    inside: Tensor
    # Unit vectors towards each cell's middle, with z, y and x last.
    inward: Tensor
    diameter: float


@dataclass
class Cells:
    """For each voxel: its nearest cell, and how far that and the next are, in their own radii."""

    count: int
    nearest: Tensor
    distance: Tensor
    next_distance: Tensor
    inward: Tensor
    condensed: Tensor


def blurred(volume: Tensor, sigmas: Sigmas) -> Tensor:
    for axis, sigma in enumerate(sigmas):
        places = torch.arange(volume.shape[axis], device=volume.device)
        weights = torch.exp(-(((places - places[:, None]) / max(sigma, 0.01)) ** 2) / 2)
        volume = (volume.movedim(axis, -1) @ (weights / weights.sum(0))).movedim(-1, axis)
    return volume


def resized(volume: Tensor, shape: list[int], mode: str = "trilinear") -> Tensor:
    return functional.interpolate(volume[None, None], shape, mode=mode)[0, 0]


@dataclass
class Microscope:
    blur: Sigmas
    steps: Sigmas
    # Both depend on the depth.
    dimming: Tensor
    scattering: Tensor
    haze: float

    def light_of(self, dye: Tensor) -> Tensor:
        sharp = blurred(dye * self.dimming, self.blur)
        return torch.lerp(sharp, blurred(sharp, self.blur), self.scattering)


def as_outlined(cells: Cells, inside: Tensor, light: Tensor) -> Tensor:
    """People draw around a cell's glow, and more widely around a bright one. The flat images are labelled so."""
    owners = cells.nearest.flatten()
    sizes = torch.zeros(cells.count, device=light.device).index_add_(0, owners, inside.flatten().float())
    means = torch.zeros_like(sizes).index_add_(0, owners, (light * inside).flatten()) / sizes.clamp(min=1)
    usual = torch.where(sizes > 0, means, math.nan).nanmedian()
    levels = torch.where(sizes > 0, VISIBLE_SHARE * means**0.3 * usual**0.7, math.inf)
    return inside | (blurred(light, (1.5, 1.5, 1.5)) > levels[cells.nearest]) & (cells.distance < 1.6)


class Drawing:
    def __init__(self, chance: Generator, device: str) -> None:
        self.chance, self.device = chance, device
        self.diameter = ratio(chance, 17, 33) if chance.random() < 0.85 else ratio(chance, 12, 56)
        # A mismatched immersion, or a wrong z step, lengthens cells along z. Cells on glass lie flat.
        self.stretch = ratio(chance, 0.6, 2.7) if chance.random() < 0.7 else 1.0

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, device=self.device)

    def texture(self, share: float) -> Tensor:
        """Its grain is this share of a cell."""
        sigma = share * self.diameter
        waves = blurred(self.normal(SIDE, SIDE, SIDE), (sigma * self.stretch, sigma, sigma))
        return (waves - waves.mean()) / waves[8:-8, 8:-8, 8:-8].std()

    def centres(self, fills: bool) -> Tensor:
        """Throughout, in a ball, in a shell as of a blastocyst or an organoid, or in a sheet. Before the stretch."""
        chance, reach = self.chance, SIDE / 2 + self.diameter / 2
        points = (2 * torch.rand(4000, 3, device=self.device) - 1) * reach
        points[:, 0] /= self.stretch
        radii = (points - 12 * self.normal(3)).norm(dim=1)
        arrangement, radius = chance.random(), chance.uniform(35, 90)
        if arrangement < 0.3:
            points = points[radii < radius]
        elif arrangement < 0.6:
            points = points[
                ((radii - radius).abs() < 0.2 * self.diameter) | (points[:, 1] > radius / 3) & (radii < radius)
            ]
        elif arrangement < 0.7:
            points = points[
                (points[:, 0] + 0.2 * chance.normal() * points[:, 1]).abs() < some(chance, self.diameter) + 2
            ]
        spacing = chance.uniform(0.78, 1.15) if fills or chance.random() < 0.6 else chance.uniform(1.15, 2.8)
        earlier = (torch.cdist(points, points) < spacing * self.diameter).tril(-1).float()
        kept = torch.zeros(len(points), device=self.device)
        for _ in range(12):
            free = (earlier @ kept == 0).float()
            kept = free * (earlier @ free == 0)
        return torch.cat([points[kept > 0], torch.full((2, 3), 3.0 * SIDE, device=self.device)])

    def cells(self, fills: bool) -> Cells:
        chance, centres = self.chance, self.centres(fills)
        count = len(centres)
        radii = self.diameter / 2 * torch.exp(chance.uniform(0.03, 0.27) * self.normal(count, 1).clamp(-2.5, 2))
        radii = radii * torch.exp(chance.uniform(0.03, 0.36) * self.normal(count, 3).clamp(-2, 2))
        condensed = torch.rand(count, device=self.device) < (0 if fills else some(chance, 0.15))
        radii[condensed] *= torch.tensor([0.4, 0.75, 0.85], device=self.device)
        turns = torch.linalg.qr(self.normal(count, 3, 3).cpu()).Q.to(self.device) / radii[:, None]
        forms = turns @ turns.transpose(1, 2)
        pulls = (forms @ centres[..., None])[..., 0]
        terms = torch.cat([forms.flatten(1), -2 * pulls, (pulls * centres).sum(1, keepdim=True)], 1)

        steps = torch.arange(SIDE, device=self.device) - (SIDE - 1) / 2
        places = torch.stack(torch.meshgrid(steps / self.stretch, steps, steps, indexing="ij"), -1)
        bending = chance.uniform(0.005, 0.05) * self.diameter
        places = (places + bending * torch.stack([self.texture(0.22) for _ in range(3)], -1)).view(-1, 3)
        powers = torch.cat(
            [(places[:, None] * places[..., None]).flatten(1), places, torch.ones_like(places[:, :1])], 1
        )
        squares, nearest, next_squares = [], [], []
        for part in powers.split(1 << 19):
            all_squares = part @ terms.T
            least, index = all_squares.min(1)
            squares.append(least)
            nearest.append(index)
            next_squares.append(all_squares.scatter_(1, index[:, None], math.inf).amin(1))
        own = torch.cat(nearest)
        inward = pulls[own] - (forms[own] * places[:, None]).sum(-1)
        inward[:, 0] /= self.stretch
        distance, next_distance = (torch.cat(each).clamp(min=0).sqrt() for each in (squares, next_squares))
        cube = (SIDE, SIDE, SIDE)
        inward = functional.normalize(inward, dim=1).view(*cube, 3)
        return Cells(count, own.view(cube), distance.view(cube), next_distance.view(cube), inward, condensed)

    def nuclei(self, cells: Cells, inside: Tensor) -> Tensor:
        chance = self.chance
        dye = (1 - cells.distance**2).clamp(min=0) ** chance.uniform(0.01, 0.45)
        if chance.random() < 0.15:
            dye = dye + chance.uniform(0.3, 3) * (cells.distance > chance.uniform(0.75, 0.9))
        if chance.random() < 0.5:
            spots = self.texture(ratio(chance, 0.05, 0.13)) > chance.uniform(1, 2.2)
            dye = dye * torch.where(spots, chance.choice([0.15, 0.4, 2.0, 3.5]), 1)
        if chance.random() < 0.3:
            dye = dye * (cells.next_distance - cells.distance > some(chance, 0.15, 1))
        return inside * dye * (1 + chance.uniform(0.3, 2) * cells.condensed[cells.nearest])

    def stain(self, cells: Cells, kind: str) -> tuple[Tensor, Tensor]:
        """The cells' dye, and where they are."""
        chance = self.chance
        reach = 1.5 if kind == "membranes" else 1
        inside = cells.distance < reach
        if kind == "membranes":
            wall = chance.uniform(1.2, 3) / self.diameter * 2
            border = (cells.next_distance - cells.distance < wall) | (cells.distance > reach - wall / 2)
            dye = inside * (border + some(chance, 0.3))
        elif kind == "cytoplasm":
            dye = inside * torch.where(cells.distance < chance.uniform(0.4, 0.7), ratio(chance, 0.15, 3), 1)
        else:
            dye = self.nuclei(cells, inside)
        variety = chance.uniform(0.05, 0.25 if kind == "membranes" else 0.5)
        dye = dye * torch.exp(variety * self.normal(cells.count).clamp(-2, 2))[cells.nearest]
        return dye * torch.exp(chance.uniform(0.03, 0.5) * self.texture(ratio(chance, 0.03, 0.14))), inside

    def stray_dye(self, cells: Cells) -> Tensor:
        """What shines besides: the cytoplasm around nuclei, evenly or in clouds, uneven patches, and specks."""
        chance = self.chance
        body = cells.distance < chance.uniform(1.6, 3.5)
        clouds = self.texture(ratio(chance, 0.15, 0.6)).clamp(min=0)
        dye = body * (some(chance, 0.2, 0.4) + some(chance, 0.16, 0.5) * clouds)
        dye = dye + some(chance, 0.08, 0.5) * torch.exp(0.6 * self.texture(ratio(chance, 0.1, 0.8)))
        return dye + some(chance, 2, 0.25) * (self.texture(0.04) > chance.uniform(3.3, 4.2))

    def microscope(self) -> Microscope:
        chance, deep = self.chance, self.diameter * self.stretch**0.5
        across = ratio(chance, 0.025, 0.12) * self.diameter
        pixel = max(1, self.diameter / ratio(chance, 8, 45))
        way_in = torch.linspace(0, 1, SIDE, device=self.device).view(-1, 1, 1)
        return Microscope(
            blur=(max(across, ratio(chance, 0.05, 0.27) * deep), across, across),
            steps=(max(pixel, ratio(chance, 0.03, 0.4) * deep), pixel, pixel),
            dimming=torch.exp(some(chance, 1.6, 0.7) * (0.5 - way_in)),
            scattering=some(chance, 0.8, 0.5) * way_in,
            haze=some(chance, 1.5, 0.75),
        )

    def photographed(self, light: Tensor, microscope: Microscope) -> Tensor:
        chance = self.chance
        along, across, _ = microscope.blur
        light = light + microscope.haze * blurred(light, (4 * along, 4 * across, 4 * across))
        light = resized(light, [round(SIDE / step) for step in microscope.steps])
        light = light / light.flatten()[::7].quantile(0.998).clamp(min=0.2)
        photons = ratio(chance, 2.5, 400) if chance.random() < 0.7 else ratio(chance, 1.2, 12)
        counts = torch.poisson(photons * (light + some(chance, 0.4)))
        counts = counts + some(chance, 0.25, 0.7) * photons**0.7 * self.normal(*counts.shape)
        if chance.random() < 0.3:
            sigma = chance.uniform(0.3, 1)
            counts = blurred(counts, (0, sigma, sigma))
        if chance.random() < 0.15:
            counts = counts.clamp(max=photons * chance.uniform(0.5, 1.2))
        if chance.random() < 0.15:
            counts = counts.clamp(min=counts.median().item())
        return counts

    def tissue(self) -> Tissue:
        kind = str(self.chance.choice(["membranes", "cytoplasm", "nuclei"], p=[0.1, 0.05, 0.85]))
        cells, microscope = self.cells(kind == "membranes"), self.microscope()
        dye, inside = self.stain(cells, kind)
        light = microscope.light_of(dye)
        if kind != "membranes":
            inside = as_outlined(cells, inside, light)
        counts = self.photographed(light + microscope.light_of(self.stray_dye(cells)), microscope)
        low, middle, high = counts.flatten()[::7].quantile(torch.tensor([0.01, 0.5, 0.998], device=self.device))
        noise = (counts[..., :-4] - 2 * counts[..., 2:-2] + counts[..., 4:]).abs().flatten()[::7].median() / 1.652
        image = (counts - middle) / torch.maximum(high - low, 8 * noise).clamp(min=1e-3)
        image = resized(image, [SIDE] * 3).clamp(-50, 50)
        smooth = blurred(image, (2.5, 2.5, 2.5))
        likeness = torch.corrcoef(torch.stack([smooth, inside.float()]).flatten(1)[:, ::7])[0, 1]
        # Cells that nobody could make out would teach the network to see some in any haze.
        if kind != "membranes" and not likeness > 0.5:
            return Drawing(self.chance, self.device).tissue()
        return Tissue(image, inside, cells.inward, self.diameter)
