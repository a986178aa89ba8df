"""What a user has made survives mistakes and failures."""

import json
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile
from scenes import LABELS, disks_at, glow, photograph, scattered, squares


def write_positions(name, counts):
    with tifffile.TiffWriter(name, ome=True) as tiff:
        for count in counts:
            tiff.write(squares([count, count]), metadata={"axes": "TYX"})


def first_counts(folder):
    return list(pd.read_csv(f"{folder}/cells-frames.csv").query("frame == 0")["count"])


def test_a_mistyped_path_leaves_the_results(cli):
    for name in ("a.tif", "a_masks.tif"):
        tifffile.imwrite(name, squares([5, 6]))
    line = ("batch", "a.tif", "--out", "out", "--labels")
    cli(*line, "{movie}_masks.tif")
    cli(*line, "{movie}_mask.tif", status=1)
    cli(*line, "{movie}_masks.tif")
    assert "0 done, 1 up to date" in cli.messages


def test_a_projects_corrections_reach_all_its_positions_and_no_other_movie(cli):
    write_positions("m.ome.tif", [10, 10, 10])
    write_positions("other.ome.tif", [10])
    deletion = {"edits": [{"kind": "delete", "frame": 0, "points": [[3, 3]]}]}
    project = {
        "movie": {"location": "m.ome.tif", "position": 0},
        "recipe": json.loads(LABELS) | {"markup": deletion},
        "other_positions": {"2": deletion},
    }
    Path("m.cellreel").write_text(json.dumps(project))
    for listed in ("m.cellreel", "m.ome.tif"):
        cli("batch", listed, "other.ome.tif", "--recipe", "m.cellreel", "--format", "none", "--out", "out")
        assert first_counts("out") == [9, 10, 9, 10]


def test_one_positions_labels_are_not_taken_for_the_others(cli):
    write_positions("m.ome.tif", [5, 9])
    tifffile.imwrite("m_masks.tif", squares([5, 5]))
    cli("batch", "m.ome.tif", "--labels", "{movie}_masks.tif", "--out", "out", status=1)
    assert "with {position} in the name" in cli.messages
    write_positions("m_masks.tif", [5, 9])
    cli("batch", *sorted(Path().glob("*.tif")), "--labels", "{movie}_masks.tif", "--out", "out")
    assert first_counts("out") == [5, 9]


def test_a_report_that_fails_leaves_the_earlier_one_whole(cli):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    def files():
        return {path: path.read_bytes() for path in Path("report").iterdir()}

    tifffile.imwrite("a.tif", squares([5, 6]))
    cli("run", "a.tif", "--recipe", LABELS, "--table", "t.csv")
    cli.report("t.csv", "--out", "report", "--measure", "count")
    before = files()
    line = [Path(cli.program).with_name("cellreel-report"), "t.csv", "--out", "report", "--normalise", "start"]
    assert subprocess.run(line, preexec_fn=fill_the_disk, restore_signals=False, capture_output=True).returncode == 1
    assert files() == before


def test_teaching_takes_the_cells_drawn_in_other_positions(cli):
    chance = np.random.default_rng(1)
    places = scattered(chance, 2, 48)
    with tifffile.TiffWriter("m.ome.tif", ome=True) as tiff:
        for _ in range(2):
            tiff.write(photograph(chance, glow(chance, disks_at((96, 96), places, 10))), metadata={"axes": "YX"})
    ring = 13 * np.column_stack([f(np.linspace(0, 6.2, 16)) for f in (np.cos, np.sin)])
    edits = [{"kind": "outline", "frame": 0, "points": (place[::-1] + ring).tolist()} for place in places]
    recipe = {"stages": [{"type": "find_cells"}], "markup": {"edits": edits[:1]}}
    project = {"movie": {"location": "m.ome.tif"}, "recipe": recipe, "other_positions": {"1": {"edits": edits}}}
    Path("m.cellreel").write_text(json.dumps(project))
    assert json.loads(cli("teach", "m.cellreel", "--out", "m.safetensors"))["drawn_cells"] == 5


def test_a_projection_that_is_asked_for_is_made(cli):
    tifffile.imwrite("stack.ome.tif", squares([3, 7, 5]), metadata={"axes": "ZYX"})
    cli("run", "stack.ome.tif", "--recipe", LABELS, "--z", "max", "--table", "t.csv")
    assert list(pd.read_csv("t-frames.csv")["count"]) == [7]
