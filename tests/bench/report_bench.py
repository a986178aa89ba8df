"""Times cellreel-report on the tables of 384 wells with 19 million rows of tracked cells. It needs 6 GB of disk.

Usage: build/python/bin/python tests/bench/report_bench.py build/bin/cellreel-report [FOLDER TO KEEP]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

FRAMES = 100
CELLS = 500
DOSES = [1, 3, 10, 30, 100, 300, 1000, 3000]
# They stand for the other columns of a real table.
OTHER_COLUMNS = 23


def tables_of_a_well(seed: int) -> dict[str, pd.DataFrame]:
    """Half the tracks end in the middle frame, and half of those divide."""
    chance = np.random.default_rng(seed)
    frame, cell = np.indices((FRAMES, CELLS)).reshape(2, -1)
    x, y = (chance.uniform(0, 999, CELLS) + chance.normal(0, 2, (2, FRAMES, CELLS)).cumsum(1)).reshape(2, -1)
    label = 1 + np.where((frame >= FRAMES // 2) & (cell < CELLS // 2), CELLS + cell, cell)
    others = {f"other_{index}": chance.uniform(0, 999, x.size) for index in range(OTHER_COLUMNS)}
    places = {"x_px": x, "y_px": y, "x_um": x / 2, "y_um": y / 2, "area_um2": chance.normal(150, 20, x.size)}
    times = {"frame": np.arange(FRAMES), "time_s": 600 * np.arange(FRAMES)}
    labels = np.unique(label)
    return {
        "cells": pd.DataFrame({"frame": frame, "time_s": 600 * frame, "label": label, **places, **others}),
        "cells-frames": pd.DataFrame({**times, "count": CELLS, "confluence_percent": chance.normal(40, 2, FRAMES)}),
        "cells-tracks": pd.DataFrame({"label": labels, "parent": np.maximum(0, (labels - CELLS + 1) // 2)}),
    }


def write_plate(folder: Path) -> None:
    """Eleven drugs at eight doses in four wells each, and 32 controls."""
    kinds = [tables_of_a_well(seed) for seed in range(4)]
    for name in kinds[0]:
        lines = [kind[name].to_csv(index=False, float_format="%.7g").splitlines() for kind in kinds]
        with (folder / f"{name}.csv").open("w") as table:
            table.write(f"condition,dose,movie,position,position_name,{lines[0][0]}\n")
            for well in range(384):
                treatment = f"drug {well // 32},{DOSES[well // 4 % 8]} nM" if well >= 32 else "DMSO,0"
                lead = f"{treatment},plate.nd2,{well},{chr(ord('A') + well // 24)}{well % 24 + 1:02},"
                table.write(lead + f"\n{lead}".join(lines[well % 4][1:]) + "\n")


with tempfile.TemporaryDirectory() as work:
    results = Path(sys.argv[2] if len(sys.argv) > 2 else work)
    if not (results / "cells.csv").exists():
        write_plate(results)
    start = time.perf_counter()
    child = os.posix_spawn(sys.argv[1], [sys.argv[1], str(results), "--out", str(results / "report")], os.environ)
    _, status, usage = os.wait4(child, 0)
    if status != 0:
        sys.exit("The report failed.")
    size = (results / "cells.csv").stat().st_size / 1e9
    figures = len(list(results.glob("report/*.svg")))
    print(f"{size:.1f} GB, {figures} figures: {time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1024:.0f} MB")
