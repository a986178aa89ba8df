"""Ordinary slips that must not cost a file or give a wrong number."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from scipy import ndimage

CELLS = [{"type": "threshold", "method": "manual", "value": 500}, {"type": "label"}]


def recipe(*stages, **more):
    return json.dumps({"stages": stages, **more})


@pytest.fixture
def movie(cli):
    """Three cells, one of them on the border, that drift 3 px a frame."""
    scene = np.zeros((80, 120))
    scene[20:32, 30:42] = scene[50:64, 60:70] = scene[:10, 50:60] = 1000
    frames = [np.roll(ndimage.gaussian_filter(scene, 1), 3 * t, 1) for t in range(8)]
    tifffile.imwrite("in.tif", np.array(frames, "u2"), imagej=True, metadata={"axes": "TYX"})
    return "in.tif"


def test_results_do_not_join_the_movies_own_frames(cli, movie):
    cli.convert(movie, "frames/")
    for where in (("--out", "frames/labels###.tif"), ("--ctc", "frames")):
        cli("run", "frames", "--recipe", recipe(*CELLS, {"type": "track"}), *where, status=1)
        assert "part of the movie" in cli.messages


def test_no_name_serves_twice(cli, movie):
    project = json.dumps({"movie": {"location": movie}, "recipe": {"stages": [*CELLS, {"type": "track"}]}})
    Path("p.cellreel").write_text(project)
    for names in ("--series s.csv --table ./s.csv", "--table p.cellreel", "--ctc both --out both/"):
        cli("run", "p.cellreel", *names.split(), "--overwrite", status=1)
        assert "named for two things" in cli.messages
    assert Path("p.cellreel").read_text() == project


def test_an_earlier_runs_tracks_do_not_stay(cli, movie):
    cli("run", movie, "--recipe", recipe(*CELLS, {"type": "track"}), "--table", "c.csv")
    cli("run", movie, "--recipe", recipe(*CELLS), "--table", "c.csv", "--overwrite")
    assert not Path("c-tracks.csv").exists()


def test_numbered_results_side_by_side_keep_their_own_recipes(cli, movie):
    names = {"f###_ch1.tif": 1, "f###_ch2.tif": 2, "well1###.tif": 3, "well2###.tif": 4, "well2###.png": 5}
    for name, radius in names.items():
        cli("run", movie, "--recipe", recipe({"type": "erode", "radius": radius}), "--out", name)
    for name in names:
        first = name.replace("###", "000")
        cli("run", movie, "--recipe", first, "--frames", "0:0", "--out", "again.tif", "--overwrite")
        assert (cli.frames(first)[0] == tifffile.imread("again.tif")).all(), name


def test_drift_is_not_growth(cli, movie):
    summary = json.loads(cli("run", movie, "--recipe", recipe({"type": "register"}, *CELLS), "--table", "c.csv"))
    confluence = pd.read_csv("c-frames.csv").confluence_percent
    assert np.ptp(confluence) < 0.02 * confluence[0]
    assert summary["count_doubling_time_frames"] is None


def test_a_score_compares_the_same_frames(cli, movie):
    cli("run", movie, "--recipe", recipe(*CELLS), "--out", "all.tif")
    cli("run", movie, "--recipe", recipe(*CELLS, markup={"bad_frames": [5]}), "--frames", "4:7", "--out", "part.tif")
    score = json.loads(cli("score", "part.tif", "all.tif", "--json"))
    assert (score["f1"], score["frames"]) == (1, 3)


def test_a_click_beside_the_frame_deletes_nothing(cli, movie):
    edits = [{"kind": "delete", "frame": 0, "points": [[55, -20]]}]
    cli("run", movie, "--recipe", recipe(*CELLS, markup={"edits": edits}), "--table", "c.csv")
    assert "does not apply" in cli.messages
    assert pd.read_csv("c-frames.csv")["count"][0] == 3
