"""Times whole jobs against scripts of scikit-image and LapTrack, and checks that they find much the same.

Usage: whole_jobs.py CELLREEL_CLI MOVIE   MOVIE is a TIFF stack of bright nuclei.
Each side is a process that reads the file and writes its tables, timed by the host's clock, with all cores.
"""

import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile
from laptrack import LapTrack
from scipy import ndimage
from skimage import feature, filters, measure, morphology, segmentation

PROPERTIES = ("label", "centroid", "area", "perimeter", "eccentricity", "solidity", "intensity_mean", "intensity_max")


def nuclei_in(frame: np.ndarray, diameter: float) -> np.ndarray:
    smooth = filters.gaussian(frame, 0.04 * diameter, preserve_range=True).astype("f4")
    flat = ndimage.white_tophat(smooth, 2 * round(1.5 * diameter) + 1)
    mask = ndimage.binary_fill_holes(flat > filters.threshold_li(flat))
    depth = filters.gaussian(ndimage.distance_transform_edt(mask), 0.05 * diameter)
    peaks = feature.peak_local_max(depth, round(0.3 * diameter), threshold_abs=0.1 * diameter, exclude_border=False)
    seeds = np.zeros(frame.shape, int)
    seeds[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    labels = segmentation.watershed(-depth, seeds, mask=mask)
    return morphology.remove_small_objects(labels, max_size=round(0.08 * diameter**2))


def cells_in(index: int, movie: str, labels: str, diameter: float) -> pd.DataFrame:
    frame = tifffile.imread(movie, key=index)
    found = tifffile.imread(labels, key=index) if labels else nuclei_in(frame, diameter)
    cells = pd.DataFrame(measure.regionprops_table(found, frame, PROPERTIES)).assign(frame=index)
    return cells.rename(columns={"centroid-0": "y_px", "centroid-1": "x_px", "label": "object"})


def script(movie: str, labels: str, diameter: str, out: str) -> None:
    with tifffile.TiffFile(movie) as tiff, ProcessPoolExecutor() as cores:
        work = partial(cells_in, movie=movie, labels=labels, diameter=float(diameter))
        cells = pd.concat(cores.map(work, range(len(tiff.pages))), ignore_index=True)
    reach = (1.5 * float(diameter)) ** 2
    linker = LapTrack(cutoff=reach, gap_closing_cutoff=reach, splitting_cutoff=reach)
    tracks = linker.predict_dataframe(cells, ["x_px", "y_px"], only_coordinate_cols=False)[0]
    tracks.rename(columns={"track_id": "label"}).to_csv(out, index=False)


def seconds_of(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def links_in(table: Path) -> set[tuple]:
    cells = pd.read_csv(table).round({"x_px": 0, "y_px": 0})[["label", "frame", "x_px", "y_px"]]
    pairs = cells.merge(cells.assign(frame=cells.frame - 1), on=["label", "frame"])
    return set(pairs.drop(columns="label").itertuples(index=False, name=None))


def same_counts(ours: Path, theirs: Path) -> float:
    fewer, more = sorted(len(pd.read_csv(table)) for table in (ours, theirs))
    return fewer / more


def same_links(ours: Path, theirs: Path) -> float:
    own, other = links_in(ours), links_in(theirs)
    return len(own & other) / max(len(own), len(other))


def main(program: str, movie: str) -> int:
    print("| Job | Script, s | Cellreel, s | Agreement |\n| --- | ---: | ---: | ---: |")
    agreed = True
    with tempfile.TemporaryDirectory() as scratch:
        labels, timings, ours, theirs = (Path(scratch, name) for name in ("l.tif", "t.json", "a.csv", "b.csv"))
        seconds_of(program, "run", movie, "--recipe", "nuclei", "--out", labels, "--timings", timings)
        diameter = json.loads(timings.read_text())["derived"]["cell_size.diameter"]
        from_labels = ("--labels", labels, "--recipe", '{"stages": [{"type": "track"}]}')
        for name, words, given, agreement in (
            ("finding, measuring and tracking nuclei", ("--recipe", "nuclei-tracking"), "", same_counts),
            ("measuring and tracking, from the same labels", from_labels, labels, same_links),
        ):
            own = seconds_of(program, "run", movie, *words, "--table", ours, "--overwrite")
            other = seconds_of(sys.executable, __file__, "--script", movie, given, diameter, theirs)
            share = agreement(ours, theirs)
            agreed &= share > 0.8
            print(f"| {name} | {other:.2f} | {own:.2f} | {share:.1%} |", flush=True)
    return 0 if agreed else 1


if __name__ == "__main__":
    if sys.argv[1:2] == ["--script"]:
        script(*sys.argv[2:])
    else:
        sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
