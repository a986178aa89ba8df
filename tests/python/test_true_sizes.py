"""Sizes, brightness and motion do not depend on how the cells were sampled."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from scenes import LABELS, TRACKS, analyse, disks_at, photograph, scattered


def test_cut_cells_count_but_stay_out_of_the_means(cli):
    labels = disks_at((100, 100), [(30, 30), (70, 60), (0, 70), (60, 99)], 10)
    found = analyse(cli, labels, LABELS)
    cli.report("t.csv", "--out", "report", "--measure", "area_px2")
    assert found.frames["count"][0] == 4
    assert found.frames.mean_area_px2[0] == pd.read_csv("report/statistics.csv")["mean"][0] == (labels == 1).sum()


def test_a_disk_is_round_in_pixels_that_are_not_square(cli):
    rows, columns = np.ogrid[:60, :120]
    disk = np.hypot(1.0 * (rows - 30), 0.5 * (columns - 60)) < 20
    facts = {"axes": "YX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 1.0}
    tifffile.imwrite("disk.ome.tif", disk.astype("u2"), metadata=facts)
    cli("run", "disk.ome.tif", "--recipe", LABELS, "--table", "t.csv")
    cell = pd.read_csv("t.csv").iloc[0]
    assert (cell.area_um2, cell.major_axis_um, cell.minor_axis_um) == pytest.approx((400 * np.pi, 40, 40), rel=0.02)
    assert cell.perimeter_um == pytest.approx(40 * np.pi, rel=0.08)


def test_resampling_keeps_area_and_brightness(cli):
    picture = 100 + 900 * (disks_at((240, 240), scattered(np.random.default_rng(1), 4, 60), 16) > 0).astype("u2")
    tifffile.imwrite("m.tif", picture, imagej=True, resolution=(2, 2), metadata={"unit": "um"})
    stages = [{"type": "threshold", "method": "manual", "value": 550}, {"type": "label"}]
    means = []
    for first in ([], [{"type": "resample", "factor": 1 / 3}]):
        cli("run", "m.tif", "--recipe", json.dumps({"stages": first + stages}), "--table", "t.csv", "--overwrite")
        means.append(pd.read_csv("t.csv")[["area_um2", "perimeter_um", "mean_ch0"]].mean().tolist())
    assert means[1] == pytest.approx(means[0], rel=0.05)


def test_spots_that_move_less_than_a_pixel_have_their_true_speed(cli):
    chance = np.random.default_rng(2)
    rows, columns = np.mgrid[:120, :120]
    places = scattered(chance, 4, 30)
    light = [
        sum(4000 * np.exp(-((rows - y) ** 2 + (columns - x - 0.2 * t) ** 2) / 4.5) for y, x in places)
        for t in range(12)
    ]
    found = analyse(cli, photograph(chance, np.array(light)), '{"stages": [{"type": "spots"}, {"type": "track"}]}')
    assert found.tracks.speed_px_per_frame.median() == pytest.approx(0.2, rel=0.05)
    assert pd.read_csv("t-msd.csv").msd_px2[0] == pytest.approx(0.04, rel=0.1)


def test_cells_keep_their_speed_over_a_pause(cli):
    times = 60 * np.array([0, 1, 2, 3, 4, 12, 13, 14, 15])
    places = scattered(np.random.default_rng(3), 6, 36)
    movie = np.array([disks_at((216, 280), places + np.array([0, time / 20]), 7) for time in times])
    tifffile.imwrite("m.ome.tif", movie, metadata={"axes": "TYX", "Plane": {"DeltaT": times.tolist()}})
    cli("run", "m.ome.tif", "--recipe", TRACKS, "--table", "t.csv")
    assert list(pd.read_csv("t-tracks.csv").speed_px_per_s) == pytest.approx([0.05] * 36, rel=0.03)


def test_a_name_that_ends_like_a_unit_is_only_a_name(cli):
    movie = np.array([disks_at((60, 60), [(30, 30)], 9)] * 3)
    tifffile.imwrite("m.tif", movie, imagej=True, metadata={"axes": "TYX", "finterval": 3600})
    cli("run", "m.tif", "--recipe", LABELS, "--table", "t.csv")
    described = json.loads(Path("t-columns.json").read_text())
    assert [column["name"] for column in described["cells"]] == list(pd.read_csv("t.csv").columns)
    next(column for column in described["frames"] if column["name"] == "confluence_percent")["name"] = "class_s"
    Path("t-columns.json").write_text(json.dumps(described))
    frames = pd.read_csv("t-frames.csv").rename(columns={"confluence_percent": "class_s"})
    frames.to_csv("t-frames.csv", index=False)
    cli.report("t.csv", "--out", "report", "--measure", "class_s")
    assert list(pd.read_csv("report/class_s-time.csv")["mean"]) == pytest.approx(list(frames.class_s))


def test_two_points_give_a_rate_and_no_r_squared(cli):
    found = json.loads(cli("run", "demo:wound", "--recipe", "scratch-wound", "--frames", "0:1", "--table", "t.csv"))
    assert found["wound_area_um2_closed_per_s"] > 0
    assert {value for name, value in found.items() if name.endswith("_r2")} == {None}


@pytest.mark.parametrize("degrees", [0, 40, 90])
def test_a_rod_divides_at_its_true_length_in_pixels_that_are_not_square(cli, degrees):
    rows, columns = np.ogrid[:120, :240]
    y, x, angle = 0.1 * (rows - 60), 0.05 * (columns - 120), np.radians(degrees)
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)

    def rod(middle, length):
        return np.hypot((abs(along - middle) - (length - 1) / 2).clip(0), across) < 0.5

    frames = [rod(0, 6)] * 4 + [rod(-1.55, 3) + 2 * rod(1.55, 3)] * 4
    facts = {"axes": "TYX", "PhysicalSizeX": 0.05, "PhysicalSizeY": 0.1}
    tifffile.imwrite("rods.ome.tif", np.array(frames, "u2"), metadata=facts)
    recipe = json.loads(TRACKS)
    recipe["stages"].append({"type": "growth", "of": "length"})
    cli("run", "rods.ome.tif", "--recipe", json.dumps(recipe), "--table", "t.csv")
    tracks = pd.read_csv("t-tracks.csv")
    assert [tracks.division_length_um[0], *tracks.birth_length_um[1:]] == pytest.approx([6, 3, 3], rel=0.04)
    cli("run", "rods.ome.tif", "--recipe", LABELS, "--pixel-size", "0.05", "--table", "square.csv")
    assert "makes them square" in cli.messages


def test_a_run_that_replaces_tables_leaves_none_of_the_old_ones_and_keeps_them_private(cli):
    tifffile.imwrite("cells.tif", disks_at((100, 100), [(30, 30), (70, 60)], 10).astype("u2"))
    both = {"stages": [{"type": "as_labels", "id": "a"}, {"type": "filter_cells", "id": "b"}], "measure": ["a", "b"]}
    cli("run", "cells.tif", "--recipe", json.dumps(both), "--table", "t.csv")
    assert Path("t-b.csv").exists()
    Path("t-notes.csv").touch()
    Path("t.csv").chmod(0o600)
    cli("run", "cells.tif", "--recipe", LABELS, "--table", "t.csv", "--overwrite")
    assert {path.name for path in Path().glob("t*")} == {"t.csv", "t-frames.csv", "t-columns.json", "t-notes.csv"}
    assert Path("t.csv").stat().st_mode & 0o777 == 0o600

    cli("run", "cells.tif", "--recipe", json.dumps(both), "--table", "t.csv", "--overwrite")
    Path("t-b.csv").write_text("edited since")
    cli("run", "cells.tif", "--recipe", LABELS, "--table", "t.csv", "--overwrite")
    assert Path("t-b.csv").read_text() == "edited since" and not Path("t-b-frames.csv").exists()
