"""The work to compare, and how its results are compared."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage

H = 300
STRENGTH = 40
# Of the volume, in pixels along z, y and x.
SPACING = (2, 1, 1)
DISK = (np.hypot(*np.mgrid[-7:8, -7:8]) <= 7).astype("u1")
MASK = [{"type": "gaussian", "sigma": 2}, {"type": "threshold"}]
SPECTRA = np.array([[9, 5, 2, 1], [2, 9, 6, 2], [1, 3, 9, 7]]) / 9
ELASTIC = [{"type": "register", "model": "elastic"}]
CHAIN = [
    {"type": "median_xyt", "radius": 1, "frames": 1, "repeat": 2},
    {"type": "nlm", "patch_radius": 3, "search_radius": 10},
    {"type": "local_equalize", "radius": 31},
    {"type": "median", "radius": 1, "repeat": 20},
    {"type": "threshold"},
]


def equal_values(ours, theirs):
    tolerance = 1e-4 * np.ptp(ours) if ours.dtype.kind == "f" else 0
    return np.mean(np.abs(ours.astype("f8") - theirs) <= tolerance)


def near_in_bytes(ours, theirs):
    """For peers that take 8 bits only: within 2% of the range, on the scale that fits best."""
    scaled = theirs * (ours.mean() / theirs.mean())
    return np.mean(np.abs(ours - scaled) <= 0.02 * np.ptp(ours))


def equal_masks(ours, theirs):
    """Of the pixels that either marks, so that a sparse mask does not agree with an empty one."""
    return ((ours > 0) & (theirs > 0)).sum() / ((ours > 0) | (theirs > 0)).sum()


def equal_objects(ours, theirs):
    renamed = np.zeros(int(ours.max()) + 1, theirs.dtype)
    renamed[ours] = theirs
    return np.mean(renamed[ours] == theirs) if len(np.unique(ours)) == len(np.unique(theirs)) else 0


def near_in_flow(ours, theirs):
    return np.mean(np.abs(ours - theirs) <= 0.5)


def near_when_smoothed(ours, theirs):
    """Resampling changes the noise, which says nothing of where the cells were put."""
    return np.mean(np.abs(ndimage.gaussian_filter(ours - theirs, 1.5)) <= 0.02 * np.ptp(ours))


@dataclass
class Case:
    name: str
    method: str
    stages: list
    agreement: Callable = equal_values
    before: list = field(default_factory=list)
    demo: str = "demo:nuclei"
    temporal: bool = False
    peer_frames: int = 1
    # Both sides learn from the same strokes before they are timed.
    taught: bool = False


CASES = [
    Case("median 3×3×3", "median_xyt", [CHAIN[0] | {"repeat": 1}], demo="demo:sheet", temporal=True, peer_frames=3),
    Case("nlm", "nlm", [CHAIN[1] | {"h": STRENGTH, "sigma": 0}], near_in_bytes, demo="demo:sheet"),
    Case("local_equalize", "local_equalize", CHAIN[2:3], near_in_bytes, demo="demo:sheet"),
    Case("median 3×3 × 20", "median_3", CHAIN[3:4], demo="demo:sheet"),
    Case("median 15×15", "median_15", [{"type": "median", "radius": 7}]),
    Case("Otsu", "otsu", CHAIN[4:], equal_masks),
    Case("gaussian", "gaussian", [{"type": "gaussian", "sigma": 4}]),
    Case("weighted", "weighted", [{"type": "weighted", "repeat": 1}]),
    Case("erode", "erode", [{"type": "erode", "shape": "disk", "radius": 7}]),
    Case("canny", "canny", [{"type": "canny", "sigma": 2, "low": 10, "high": 25}], equal_masks),
    Case("label", "label", [{"type": "label"}], equal_objects, MASK),
    Case("distance", "distance", [{"type": "distance"}], before=MASK),
    Case("fill_holes", "fill_holes", [{"type": "fill_holes"}], equal_masks, MASK),
    Case("reconstruct", "reconstruct", [{"type": "reconstruct", "h": H}]),
    Case("flow", "flow", [{"type": "flow", "show": "x"}], near_in_flow, demo="demo:sheet", temporal=True),
    Case("elastic registration", "elastic", ELASTIC, near_when_smoothed, demo="demo:sheet", temporal=True),
    Case("one dye from four channels", "unmix", [{"type": "unmix", "matrix": SPECTRA.tolist()}], demo="dyes"),
    Case("classify_pixels", "forest", [{"type": "classify_pixels", "class": 2}], equal_masks, taught=True),
    Case("FIR baseline", "baseline", [{"type": "subtract_baseline", "method": "fir", "window": 1}], temporal=True),
    Case("reference chain after its temporal median", "chain", CHAIN[1:], equal_masks, CHAIN[:1], "demo:sheet"),
    Case("volume: gaussian", "gaussian_3d", [{"type": "gaussian", "sigma": 4}], demo="volume"),
    Case("volume: median 3×3×3", "median_3d", [{"type": "median", "radius": 1}], demo="volume"),
    Case("volume: median 5×5×3", "wide_median_3d", [{"type": "median", "radius": 2}], demo="volume"),
    Case("volume: label", "label_3d", [{"type": "label"}], equal_objects, MASK, "volume"),
    Case("volume: distance", "distance_3d", [{"type": "distance"}], before=MASK, demo="volume"),
]
