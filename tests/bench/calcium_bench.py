"""Times whole `cellreel-cli run --recipe calcium` processes on movies of 512 × 512 with 500 cells that fire."""

import argparse
import multiprocessing
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile

SIDE, CELLS, DISTINCT_FRAMES = 512, 500, 250


def write_movie(path: Path, count: int) -> None:
    """A few hundred frames repeat, since drawing them takes far longer than analysing them."""
    chance = np.random.default_rng(1)
    rows, columns = np.mgrid[:SIDE, :SIDE]
    inside = np.hypot(rows % 22 - 11, columns % 22 - 11) < 7
    labels = np.where(inside & (columns < 506), rows // 22 * 23 + columns // 22 + 1, 0)
    labels[labels > CELLS] = 0
    change = (chance.random((DISTINCT_FRAMES, CELLS + 1)) < 0.01).astype(np.float32)
    for frame in range(1, DISTINCT_FRAMES):
        change[frame] += 0.85 * change[frame - 1]
    light = 200 * (1 + change) * (np.arange(CELLS + 1) > 0)
    frames = [(160 + own[labels] + 15 * chance.standard_normal(labels.shape, "f4")).astype("u2") for own in light]
    planes = (frames[frame % DISTINCT_FRAMES] for frame in range(count))
    tifffile.imwrite(path, planes, shape=(count, SIDE, SIDE), dtype="u2", bigtiff=True, metadata={"axes": "TYX"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="cellreel-cli")
    parser.add_argument("--frames", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    print("| Frames | Cells | Each run, s | Most memory, MB |\n| ---: | ---: | --- | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for count in given.frames:
            # A child's peak of memory starts at its parent's, so this process must stay small.
            writer = multiprocessing.Process(target=write_movie, args=(folder / "movie.tif", count))
            writer.start()
            writer.join()
            command = [given.program.resolve(), "run", "movie.tif", "--recipe", "calcium", "--table", "t.csv"]
            seconds, kilobytes = [], []
            for _ in range(given.runs):
                for table in folder.glob("t*"):
                    table.unlink()
                start = time.perf_counter()
                process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
                kilobytes.append(os.wait4(process.pid, 0)[2].ru_maxrss)
                seconds.append(f"{time.perf_counter() - start:.2f}")
            cells = len((folder / "t-tracks.csv").read_text().splitlines()) - 1
            print(f"| {count} | {cells} | {', '.join(seconds)} | {max(kilobytes) // 1024} |", flush=True)


if __name__ == "__main__":
    main()
