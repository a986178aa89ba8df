"""Times whole `cellreel-cli run` processes on frames of 2048 × 2048 and 16 bits, as a plain and as a deflate TIFF."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile

SIDE = 2048
JOBS = {
    "spatiotemporal": ["--out", "masks.tif"],
    "nuclei": ["--table", "cells.csv"],
    "nuclei-tracking": ["--table", "cells.csv", "--out", "labels.ome.zarr"],
    "cells-tracking": ["--table", "cells.csv", "--out", "labels.ome.zarr"],
}


def tiled_movie(images: Path, count: int) -> np.ndarray:
    """The 8-bit frames play forward and back, with noise in four more bits, so that they pack as a camera's do."""
    frames = [tifffile.imread(path) for path in sorted(images.glob("*.tif"))]
    frames += frames[-2:0:-1]
    chance = np.random.default_rng(1)
    movie = np.empty((count, SIDE, SIDE), np.uint16)
    for time_point in range(count):
        small = frames[time_point % len(frames)].astype(np.uint16)
        tiled = np.pad(small, [(0, SIDE - side) for side in small.shape], "wrap")
        movie[time_point] = 100 + 16 * tiled + chance.integers(0, 16, tiled.shape, np.uint16)
    return movie


def write_movies(images: Path, count: int, folder: Path) -> list[Path]:
    plain, deflate = folder / "plain.tif", folder / "deflate.tif"
    if not deflate.exists():
        movie = tiled_movie(images, count)
        tifffile.imwrite(plain, movie, metadata={"axes": "TYX"})
        tifffile.imwrite(
            deflate, movie, metadata={"axes": "TYX"}, compression="zlib", predictor=True, maxworkers=os.cpu_count()
        )
    return [plain, deflate]


def run_once(program: Path, movie: Path, recipe: str, out: Path) -> tuple[float, dict]:
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    command = [program, "run", movie, "--recipe", recipe, *JOBS[recipe], "--timings", "timings.json"]
    start = time.perf_counter()
    subprocess.run(command, cwd=out, check=True, capture_output=True)
    return time.perf_counter() - start, json.loads((out / "timings.json").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="cellreel-cli")
    parser.add_argument("images", type=Path, help="a folder with the 8-bit frames of a movie of nuclei")
    parser.add_argument("--frames", type=int, default=200)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--recipes", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--keep", type=Path, help="a folder that keeps the movies and the last results")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        movies = write_movies(given.images, given.frames, folder)
        print("| Recipe | Movie | Median, s | Least, s | After the start, s | Limit |")
        print("| --- | --- | ---: | ---: | ---: | --- |")
        for recipe in given.recipes:
            for movie in movies:
                out = folder / f"{recipe}-{movie.stem}"
                runs = [run_once(given.program.resolve(), movie, recipe, out) for _ in range(given.runs)]
                seconds = [whole for whole, _ in runs]
                inner = statistics.median(timings["total_ms"] for _, timings in runs) / 1000
                figures = " | ".join(f"{each:.2f}" for each in (statistics.median(seconds), min(seconds), inner))
                print(f"| {recipe} | {movie.stem} | {figures} | {runs[-1][1].get('limit', '')} |", flush=True)


if __name__ == "__main__":
    main()
