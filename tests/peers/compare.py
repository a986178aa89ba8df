"""Times other programs on Cellreel's frames and cores, and checks that they compute the same.

Usage: compare.py CELLREEL_CLI [WORD]...   Words choose the cases whose names hold them.
It needs NumPy, SciPy, scikit-image, scikit-learn, tifffile and OpenCV, and uses CuPy, NPP, cuCIM, pyclesperanto and
DIPlib where they load. Both sides are timed by the host's clock around a call that waits for its result, and without
transfers. Only Cellreel's registration has its upload in its time, since it makes a pass over the movie.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cases
import numpy as np
import peers
import tifffile
from scipy import ndimage

SIDE = 2048
FRAMES = 5
MIDDLE = FRAMES // 2


def recipe_of(movie, stages):
    return json.dumps({"stages": stages} | ({"z": "volume"} if Path(movie).stem in ("volume", "demo:embryo") else {}))


class Cellreel:
    def __init__(self, program, folder):
        self.program, self.folder = program, Path(folder)

    def __call__(self, *words):
        return subprocess.run([self.program, *map(str, words)], check=True, capture_output=True, text=True).stdout

    def result(self, movie, stages, frames):
        out, timings = self.folder / "result.tif", self.folder / "timings.json"
        recipe = recipe_of(movie, stages)
        self("run", movie, "--recipe", recipe, "--frames", frames, "--out", out, "--timings", timings, "--overwrite")
        self.derived = json.loads(timings.read_text())["derived"]
        return tifffile.imread(out)

    def movie(self, demo):
        frames = self.result(demo, [], f"0:{FRAMES - 1}")
        grown = np.pad(frames, [(0, 0), (0, SIDE - frames.shape[1]), (0, SIDE - frames.shape[2])], "symmetric")
        path = self.folder / f"{demo.removeprefix('demo:')}.tif"
        tifffile.imwrite(path, grown, imagej=True, metadata={"axes": "TYX"})
        return path

    def volume(self):
        """512 × 512 × 64 voxels, with nuclei of 30 px."""
        embryo = ndimage.zoom(self.result("demo:embryo", [], "23:23"), 1.5, order=1)[4:68]
        grown = np.pad(embryo, [(0, 0), (0, 320), (0, 320)], "symmetric")
        path, facts = self.folder / "volume.tif", {"axes": "ZYX", "spacing": cases.SPACING[0], "unit": "um"}
        tifffile.imwrite(path, grown, imagej=True, resolution=(1, 1), metadata=facts)
        return path

    def dyes(self, movie):
        """Three frames of a movie are the dyes of a still with four channels."""
        mixed = np.einsum("dc,dyx->cyx", cases.SPECTRA, tifffile.imread(movie)[::2]).astype("u2")
        tifffile.imwrite(self.folder / "dyes.tif", mixed, imagej=True, metadata={"axes": "CYX"})
        return self.folder / "dyes.tif"

    def teach(self, movie):
        """Returns a model of two classes, and its strokes: a few rows of a frame's mask."""
        image, labels, model = (self.folder / name for name in ("image.tif", "strokes.tif", "classes.safetensors"))
        strokes = np.zeros((SIDE, SIDE), "u1")
        strokes[::256] = 1 + (self.result(movie, cases.MASK, f"{MIDDLE}:{MIDDLE}")[::256] > 0)
        tifffile.imwrite(image, tifffile.imread(movie, key=MIDDLE))
        tifffile.imwrite(labels, strokes)
        self("teach", "--images", image, "--labels", labels, "--classes", "--partial", "--out", model)
        return str(model), strokes

    def times(self, movie, stages, timed):
        recipe = recipe_of(movie, stages)
        report = json.loads(
            self("bench", "--json", "--host-clock", "--frames", 9, "--movie", movie, "--recipe", recipe)
        )
        return {
            name: sum(stage["median_ms"] for stage in list(backend["stages"].values())[-timed:])
            + (backend["analysis_ms_per_frame"] if stages[-1]["type"] == "register" else 0)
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
        movies["dyes"] = cellreel.dyes(movies["demo:nuclei"])
        movies["volume"] = cellreel.volume()
        for case in cases.CASES:
            if words and not any(word in case.name for word in words):
                continue
            movie, stages = movies[case.demo], case.before + case.stages
            strokes = None
            if case.taught:
                stages[-1]["model"], strokes = cellreel.teach(movie)
            if case.demo == "dyes":
                frame, given = "0:0", tifffile.imread(movie)
            else:
                frame = "0:0" if case.demo == "volume" else f"{MIDDLE}:{MIDDLE}"
                given = cellreel.result(movie, case.before, f"0:{FRAMES - 1}" if case.temporal else frame)
            ours = cellreel.result(movie, stages, frame)
            own_ms = cellreel.times(movie, stages, len(case.stages))
            for library in libraries:
                if not (prepare := getattr(library, case.method, None)):
                    continue
                library.derived, library.strokes = cellreel.derived, strokes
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
        if not words or "volume" in words:
            for backend, ms in cellreel.times(movies["volume"], [{"type": "find_cells", "diameter": 30}], 1).items():
                print(f"| volume: find_cells | | {backend.upper()} | | {ms:.3f} | | |")
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
