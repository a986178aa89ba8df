"""Generated movies whose right answers are known."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import tifffile
from scipy import ndimage

LABELS = '{"stages": [{"type": "as_labels"}]}'
TRACKS = '{"stages": [{"type": "as_labels"}, {"type": "track"}]}'


def analyse(cli, pixels, recipe, *words):
    """The result and its tables, for a frame, a movie or a movie with channels."""
    axes = {2: "YX", 3: "TYX", 4: "TCYX"}[pixels.ndim]
    tifffile.imwrite("in.tif", pixels, imagej=True, metadata={"axes": axes})
    rates = cli("run", "in.tif", "--recipe", recipe, "--out", "out.tif", "--table", "t.csv", "--overwrite", *words)
    return SimpleNamespace(
        rates=json.loads(rates),
        notes=[line for line in cli.messages.splitlines() if line.startswith("Note") and "channels" not in line],
        result=tifffile.imread("out.tif"),
        cells=pd.read_csv("t.csv"),
        frames=pd.read_csv("t-frames.csv"),
        tracks=pd.read_csv("t-tracks.csv") if Path("t-tracks.csv").exists() else None,
    )


def disks_at(shape, centres, radii):
    """Labels from 1, in the order of the centres. A centre of NaN gives none."""
    labels = np.zeros(shape, "u2")
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    for label, ((row, column), radius) in enumerate(zip(centres, np.broadcast_to(radii, len(centres)), strict=True), 1):
        labels[(rows - row) ** 2 + (columns - column) ** 2 < radius**2] = label
    return labels


def squares(counts, side=96):
    """Frames of labels, with so many cells of 4 × 4 pixels in each."""
    movie = np.zeros((len(counts), side, side), "u2")
    for frame, count in zip(movie, counts, strict=True):
        for index in range(count):
            top, left = (2 + 8 * place for place in divmod(index, side // 8))
            frame[top : top + 4, left : left + 4] = index + 1
    return movie


def scattered(chance, across, pitch):
    """The places of a grid, each moved a little."""
    grid = np.indices((across, across)).reshape(2, -1).T
    return (grid + 0.5 + chance.uniform(-0.2, 0.2, grid.shape)) * pitch


def grain(chance, shape, sigma):
    values = ndimage.gaussian_filter(chance.normal(size=shape), sigma)
    return values / values.std()


def glow(chance, labels, diameter=24):
    """Grainy nuclei, about 300 above nothing."""
    return ndimage.gaussian_filter(
        (labels > 0) * (300 + 40 * grain(chance, labels.shape, diameter / 25)), diameter / 25
    )


def photograph(chance, light, offset=100):
    return (offset + chance.poisson(light.clip(0) + 10)).astype("u2")


def sheet(chance, covered):
    """Eight-bit phase contrast: texture where cells are, and plain grey with noise elsewhere."""
    texture = 30 * grain(chance, covered.shape, 1.6) * ndimage.gaussian_filter(1.0 * covered, 1)
    return (125 + texture + chance.normal(0, 1.3, covered.shape)).clip(1, 254).round().astype("u1")
