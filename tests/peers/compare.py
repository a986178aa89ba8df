"""Times other programs on Cellreel's frames and cores, and checks that they compute the same.

Usage: compare.py CELLREEL_CLI [WORD]...   Words choose the cases whose names hold them.
It needs NumPy, SciPy, scikit-image, tifffile and OpenCV, and uses CuPy, NPP, cuCIM, pyclesperanto and DIPlib where they
load. Both sides are timed by the host's clock around a call that waits for its result, and without transfers.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import peers
import tifffile

SIDE = 2048
FRAMES = 5
MIDDLE = FRAMES // 2


class Cellreel:
    def __init__(self, program, folder):
        self.program, self.folder = program, Path(folder)

    def __call__(self, *words):
        return subprocess.run([self.program, *map(str, words)], check=True, capture_output=True, text=True).stdout

    def result(self, movie, stages, frames):
        out, timings = self.folder / "result.tif", self.folder / "timings.json"
        recipe = json.dumps({"stages": stages})
        self("run", movie, "--recipe", recipe, "--frames", frames, "--out", out, "--timings", timings, "--overwrite")
        self.derived = json.loads(timings.read_text())["derived"]
        return tifffile.imread(out)

    def movie(self, demo):
        frames = self.result(demo, [], f"0:{FRAMES - 1}")
        grown = np.pad(frames, [(0, 0), (0, SIDE - frames.shape[1]), (0, SIDE - frames.shape[2])], "symmetric")
        path = self.folder / f"{demo.removeprefix('demo:')}.tif"
        tifffile.imwrite(path, grown, imagej=True, metadata={"axes": "TYX"})
        return path

    def times(self, movie, stages, timed):
        recipe = json.dumps({"stages": stages})
        report = json.loads(
            self("bench", "--json", "--host-clock", "--frames", 9, "--movie", movie, "--recipe", recipe)
        )
        return {
            name: sum(stage["median_ms"] for stage in list(backend["stages"].values())[-timed:])
            for name, backend in report["backends"].items()
        }


def median_ms(work, wait):
    """Slow peers run once; the others after a first run that compiles their kernels."""
    times = []
    while len(times) < 10 and sum(times[1:]) < 500 and not (times and times[0] > 1500 and wait is None):
        start = time.perf_counter()
        result = work()
        if wait:
            wait()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:] or times), result


def main(program, *words):
    libraries = peers.load()
    print("| Work | Program | Runs on | ms | Cellreel, ms | Same pixels | Faster |")
    print("| --- | --- | --- | ---: | ---: | ---: | --- |")
    agreed = True
    with tempfile.TemporaryDirectory() as folder:
        cellreel = Cellreel(program, folder)
        movies = {demo: cellreel.movie(demo) for demo in ("demo:sheet", "demo:nuclei")}
        for case in peers.CASES:
            if words and not any(word in case.name for word in words):
                continue
            movie, stages = movies[case.demo], case.before + case.stages
            given = cellreel.result(movie, case.before, f"0:{FRAMES - 1}" if case.temporal else f"{MIDDLE}:{MIDDLE}")
            ours = cellreel.result(movie, stages, f"{MIDDLE}:{MIDDLE}")
            own_ms = cellreel.times(movie, stages, len(case.stages))
            for library in libraries:
                if not (prepare := getattr(library, case.method, None)):
                    continue
                library.derived = cellreel.derived
                try:
                    ms, theirs = median_ms(prepare(library.upload(given)), library.wait)
                except Exception as error:
                    print(f"{library.name} cannot run {case.name}: {error!r:.300}", file=sys.stderr)
                    continue
                share = case.agreement(ours, library.download(theirs))
                unlike, least = library.unlike.get(case.method, ("", 0.999))
                agreed &= share > least
                note = f" ({unlike})" if unlike else ""
                cells = (
                    case.name,
                    library.name + note,
                    library.backend.upper(),
                    f"{ms / case.peer_frames:.3f}",
                    f"{own_ms[library.backend]:.3f}",
                    f"{share:.2%}" + ("" if share > least else " (too few)"),
                    "Cellreel" if own_ms[library.backend] < ms / case.peer_frames else library.name,
                )
                print("|", " | ".join(cells), "|", flush=True)
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
