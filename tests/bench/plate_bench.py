"""Times a batch, and then its merge, on plates of a growing number of wells.

Usage: build/python/bin/python tests/bench/plate_bench.py build/bin/cellreel-cli
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile

RECIPE = '{"stages": [{"type": "threshold"}, {"type": "label"}]}'
FRAMES = 10


def write_plate(folder: Path, wells: int) -> None:
    frame = np.full((64, 64), 100, "u2")
    frame[20:30, 20:30] = 1000
    for t in range(FRAMES):
        (folder / f"TimePoint_{t + 1}").mkdir(parents=True)
        for well in range(wells):
            name = f"run_{chr(ord('A') + well // 24)}{well % 24 + 1:02}_s1.tif"
            tifffile.imwrite(folder / f"TimePoint_{t + 1}" / name, frame)


def seconds_of(line: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(line, check=True, capture_output=True)
    return time.perf_counter() - start


for wells in (24, 96, 384):
    with tempfile.TemporaryDirectory() as work:
        write_plate(Path(work, "plate"), wells)
        batch = [sys.argv[1], "batch", f"{work}/plate", "--recipe", RECIPE, "--out", f"{work}/out"]
        print(f"{wells} wells: batch {seconds_of(batch):.2f} s, merge {seconds_of([*batch, '--merge']):.2f} s")
