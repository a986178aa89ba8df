"""Writes the movies that the manual's pictures need beside the demos. Usage: pictured_movies.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray
from scipy import ndimage
from simulator.cultures import Biology, grow
from simulator.reporters import Lamp, fucci


def save(path: Path, channels: dict[str, NDArray[np.uint16]], interval_s: float) -> None:
    facts = {"axes": "TCYX", "TimeIncrement": interval_s, "PhysicalSizeX": 0.65, "PhysicalSizeY": 0.65}
    tifffile.imwrite(path, np.stack(list(channels.values()), 1), metadata=facts | {"Channel": {"Name": list(channels)}})


def main(folder: Path) -> None:
    chance = np.random.default_rng(8)
    culture = grow(chance, Biology(cells=8, radius_px=9, step_px=0.8, doublings=2.3), 64, 320)
    red, green, _ = fucci(chance, culture)
    markers = {"Cdt1": 400 * red, "Geminin": 700 * green}
    recorded = {name: Lamp().record(chance, culture.labels, light) for name, light in markers.items()}
    save(folder / "cell-cycle.ome.tif", recorded, 1800)

    labels = grow(chance, Biology(cells=30, radius_px=11, step_px=0.7), 40, 320).labels
    donor = np.ones((40, 1)) * 300 * np.exp(chance.normal(0, 0.3, 31)) * (np.arange(31) > 0)
    ratios = 1 + chance.uniform(0.1, 0.6, 31) / (1 + np.exp(chance.uniform(12, 20, 31) - np.arange(40)[:, None]))
    dyes = {"CFP": donor, "YFP": donor * ratios}
    save(folder / "ratio.ome.tif", {name: Lamp().record(chance, labels, light) for name, light in dyes.items()}, 10)

    reach = [ndimage.distance_transform_edt(frame == 0, return_indices=True) for frame in labels]
    nearest = np.stack([frame[tuple(at)] * (far < 10) for frame, (far, at) in zip(labels, reach, strict=True)])
    parts = np.where(labels > 0, labels, nearest + 31)
    shares = np.hstack([donor * (3 * ratios - 2.5), donor / ratios])
    stains = {"DNA": Lamp().record(chance, labels, donor), "NF-κB": Lamp().record(chance, parts, shares)}
    save(folder / "nuclear-reporter.ome.tif", stains, 120)

    beads = np.zeros((60, 320, 320))
    places = chance.uniform(20, 300, (50, 2)) + chance.normal(0, 1, (60, 50, 2)).cumsum(0)
    for frame, own in zip(beads, places.round().astype(int).clip(0, 319), strict=True):
        frame[tuple(own.T)] = 15_000
    photons = ndimage.gaussian_filter(beads, (0, 1.8, 1.8)) + 100
    save(folder / "particles.ome.tif", {"Beads": chance.poisson(photons).astype(np.uint16)}, 0.1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
