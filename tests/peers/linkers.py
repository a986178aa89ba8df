"""Links the same labels with Cellreel, ByoTrack and LapTrack, and counts the wrong and the missing links.

Usage: linkers.py CELLREEL_CLI [DATA]   DATA holds movies/bacteria-lineage and movies/migration-labels.
Cellreel's time is that of its whole process, with reading and writing. The others start from arrays, once warm.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import byotrack
import cv2
import numpy as np
import pandas as pd
import tifffile
import torch
from byotrack.implementation.linker.frame_by_frame.koft import KOFTLinker, KOFTLinkerParameters
from byotrack.implementation.optical_flow.opencv import OpenCVOpticalFlow
from laptrack import LapTrack
from skimage import measure

sys.path.insert(0, str(Path(__file__).parents[2] / "training"))
from simulator.films import UNSEEN
from simulator.lineages import Lineages
from simulator.scoring import score

# By frame, each label's track; and each track's parent.
Tracks = tuple[list[dict[int, int]], dict[int, int]]
TRACKING = '{"stages": [{"type": "track"}]}'


def by_byotrack(frames: np.ndarray, labels: np.ndarray) -> Tracks:
    """KOFT with Farnebäck's flow, its own estimate of its parameters, and divisions."""
    detections = [byotrack.SegmentationDetections(torch.tensor(own.astype("i4"))) for own in labels]
    settings = KOFTLinkerParameters(n_valid=1, split_factor=1).estimate(detections)
    flow = OpenCVOpticalFlow(cv2.FarnebackOpticalFlow.create(winSize=20), downscale=2)
    video = ((frames - frames.min()) / np.ptp(frames)).astype("f4")[..., None]
    tracks = KOFTLinker(settings, flow).run(video, detections)
    numbers: list[dict[int, int]] = [{} for _ in labels]
    for track in tracks:
        for frame, index in enumerate(track.detection_ids.tolist(), track.start):
            if index >= 0:
                numbers[frame][int(detections[frame].labels[index]) + 1] = track.identifier + 1
    return numbers, {track.identifier + 1: track.parent_id + 1 for track in tracks}


def by_laptrack(frames: np.ndarray, labels: np.ndarray, diameters: float) -> Tracks:
    tables = [measure.regionprops_table(own, properties=("label", "centroid", "area")) for own in labels]
    cells = pd.concat([pd.DataFrame(own).assign(frame=frame) for frame, own in enumerate(tables)], ignore_index=True)
    reach = diameters**2 * 4 / np.pi * cells.area.median()
    linker = LapTrack(cutoff=reach, gap_closing_cutoff=reach, gap_closing_max_frame_count=5, splitting_cutoff=reach)
    tracks, splits, _ = linker.predict_dataframe(cells, ["centroid-0", "centroid-1"], only_coordinate_cols=False)
    numbers: list[dict[int, int]] = [{} for _ in labels]
    for cell in tracks.itertuples():
        numbers[cell.frame][cell.label] = cell.track_id + 1
    return numbers, {split.child_track_id + 1: split.parent_track_id + 1 for split in splits.itertuples()}


def peer_result(link: Callable[..., Tracks], frames: np.ndarray, labels: np.ndarray, truth: Lineages) -> tuple:
    link(frames[:3], labels[:3])
    start = time.perf_counter()
    numbers, parents = link(frames, labels)
    seconds = time.perf_counter() - start
    highest = range(labels.max() + 1)
    found = [
        np.array([own.get(label, 0) for label in highest])[frame] for own, frame in zip(numbers, labels, strict=True)
    ]
    return score(np.array(found), parents, truth).errors(), seconds


def own_result(program: str, frames: np.ndarray, labels: np.ndarray, truth: Lineages, folder: Path) -> tuple:
    tifffile.imwrite(folder / "in.tif", frames, photometric="minisblack")
    tifffile.imwrite(folder / "labels.tif", labels, photometric="minisblack")
    command = [
        program,
        "run",
        "in.tif",
        "--labels",
        "labels.tif",
        "--recipe",
        TRACKING,
        "--backend",
        "cpu",
        "--overwrite",
    ]
    start = time.perf_counter()
    subprocess.run([*command, "--out", "out.tif"], cwd=folder, check=True, capture_output=True)
    seconds = time.perf_counter() - start
    subprocess.run([*command, "--table", "t.csv"], cwd=folder, check=True, capture_output=True)
    parents = pd.read_csv(folder / "t-tracks.csv").set_index("label").parent.to_dict()
    return score(tifffile.imread(folder / "out.tif"), parents, truth).errors(), seconds


def movies(program: str, data: Path | None, folder: Path) -> Iterator[tuple[str, np.ndarray, np.ndarray, Lineages]]:
    for name, film in UNSEEN.items():
        frames, truth = film.shoot(7)
        tifffile.imwrite(folder / "in.tif", frames, photometric="minisblack")
        command = [program, "run", "in.tif", "--recipe", "cells", "--out", "found.tif", "--overwrite"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        yield name, frames, tifffile.imread(folder / "found.tif"), truth
    for name, files in (("bacteria-lineage", "labels.tif"), ("migration-labels", "labels/*")) if data else ():
        true = np.squeeze([tifffile.imread(path) for path in sorted((data / "movies" / name).glob(files))])
        mothers = {row[0]: row[3] for row in np.loadtxt(data / "movies" / name / "tracks.txt", int).tolist()}
        chance = np.random.default_rng(0)
        labels = np.array([np.append(0, chance.permutation(true.max()) + 1).astype("u2")[own] for own in true])
        # These have no images, so the flow is that of the masks.
        yield name, 255 * (labels > 0).astype("u1"), labels, Lineages(list(true), mothers=mothers)


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    print("| Movie | Cells | Cellreel: errors, s | ByoTrack | LapTrack |\n| --- | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        for name, frames, labels, truth in movies(program, Path(sys.argv[2]) if sys.argv[2:] else None, Path(scratch)):
            given = frames, labels, truth
            # LapTrack has no estimate of its own, so it gets the best of three reaches.
            best = min(peer_result(partial(by_laptrack, diameters=reach), *given) for reach in (1, 1.5, 2.5))
            results = own_result(program, *given, Path(scratch)), peer_result(by_byotrack, *given), best
            cells = sum(len(np.unique(own)) - 1 for own in labels)
            print(f"| {name} | {cells} |", *(f"{errors}, {seconds:.2f} |" for errors, seconds in results), flush=True)


if __name__ == "__main__":
    main()
