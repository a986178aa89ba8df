"""Tracks of real cells are right, and `score` rates them as the Cell Tracking Challenge does."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import roifile
import tifffile
from ctc_metrics import evaluate_sequence
from scenes import LABELS, TRACKS, analyse, disks_at, scattered
from scipy import ndimage

SHAPE = (300, 300)


@pytest.fixture(params=[0, 1])
def chance(request):
    return np.random.default_rng(request.param)


def walks(chance, frames=12):
    """By frame, the places of 25 slow cells."""
    return scattered(chance, 5, 60) + chance.normal(0, 0.8, (frames, 25, 2)).cumsum(0)


def movie_of(places, radii=10):
    return np.array([disks_at(SHAPE, own, radii) for own in places])


def dividing(chance, daughters, frame, again=99):
    """Cell 13 divides before `frame`, and its first daughter before `again`."""
    places = walks(chance)
    movie = []
    for time, own in enumerate(places):
        ways = np.exp(2j * np.pi * np.arange(daughters) / daughters) * 13
        young = own[12] + np.c_[ways.real, ways.imag]
        if time >= again:
            young = np.r_[young[:1] + (2, 7), young[:1] + (2, -7), young[1:]]
        if time < frame:
            movie.append(disks_at(SHAPE, own, 10))
        else:
            radii = [10] * 24 + [5.5] * 2 * (time >= again) + [7.5] * (daughters - (time >= again))
            movie.append(disks_at(SHAPE, np.r_[np.delete(own, 12, 0), young], radii))
    return np.array(movie)


def test_rois_have_their_frames_and_open_in_roifile(cli, chance):
    movie = movie_of(walks(chance, 3))
    tifffile.imwrite("in.tif", np.where(movie > 0, movie + 9990, 0), photometric="minisblack")
    cli("run", "in.tif", "--recipe", LABELS, "--out", "RoiSet.zip")
    rois = roifile.roiread("RoiSet.zip")
    assert [roi.position for roi in rois] == [1] * 25 + [2] * 25 + [3] * 25
    cli("run", "in.tif", "--labels", "RoiSet.zip", "--out", "again.tif")
    assert (tifffile.imread("again.tif") == tifffile.imread("in.tif")).all()
    tifffile.imwrite("none.tif", 0 * movie[0])
    cli("run", "none.tif", "--recipe", LABELS, "--out", "none.zip")
    assert roifile.roiread("none.zip") == []


def with_mistakes(chance, frame):
    """Three in a hundred objects are dropped, cut in two, or merged with their nearest neighbour."""
    spoilt = frame.copy()
    boxes = {label: box for label, box in enumerate(ndimage.find_objects(frame), 1) if box}
    middles = np.array([[(side.start + side.stop) / 2 for side in box] for box in boxes.values()])
    for middle, (label, box) in zip(middles, boxes.items(), strict=True):
        mistake = chance.integers(100)
        own = frame[box] == label
        if mistake == 0:
            spoilt[box][own] = 0
        elif mistake == 1:
            spoilt[box][own & (np.indices(own.shape)[chance.integers(2)] < len(own) / 2)] = 1000 + label
        elif mistake == 2:
            spoilt[box][own] = list(boxes)[np.argsort(np.hypot(*(middles - middle).T))[1]]
    return spoilt


def test_divisions_of_real_cells_survive_mistakes(cli, data):
    chance = np.random.default_rng(7)
    Path("GT/TRA").mkdir(parents=True)
    shutil.copy(data / "movies/migration-labels/tracks.txt", "GT/TRA/man_track.txt")
    with tifffile.TiffWriter("in.tif") as file:
        for frame, path in enumerate(sorted((data / "movies/migration-labels/labels").iterdir())):
            shutil.copy(path, f"GT/TRA/man_track{frame:03}.tif")
            file.write(with_mistakes(chance, tifffile.imread(path)), compression="zstd", metadata=None)
    cli("run", "in.tif", "--recipe", TRACKS, "--ctc", "RES")
    score = json.loads(cli("score", "RES", "GT", "--json"))
    print(score)
    assert score["true_divisions"] == 101 and score["division_f1"] >= 0.89


def test_real_rods_get_their_lineage(cli, data, chance):
    folder = data / "movies/bacteria-lineage"
    truth = tifffile.imread(folder / "labels.tif")
    Path("GT/TRA").mkdir(parents=True)
    shutil.copy(folder / "tracks.txt", "GT/TRA/man_track.txt")
    for frame, labels in enumerate(truth):
        tifffile.imwrite(f"GT/TRA/man_track{frame:03}.tif", labels)
    renumbered = [np.append(0, chance.permutation(truth.max()) + 1).astype("u2")[labels] for labels in truth]
    tifffile.imwrite("in.tif", np.array(renumbered), compression="zstd")
    cli("run", "in.tif", "--recipe", TRACKS, "--ctc", "RES")
    assert json.loads(cli("score", "RES", "GT", "--json"))["division_f1"] >= 0.9


def test_flecks_that_come_and_go_make_no_tracks(cli, data):
    case = data / "cases/studies/flecks"
    cli("run", case / "input.tif", "--recipe", case / "recipe.json", "--table", "t.csv")
    lengths = pd.read_csv("t.csv").groupby("label").size()
    assert lengths[lengths > 2].tolist() == 20 * [20]


def test_wandering_cells_do_not_lead_the_registration_astray(cli, data):
    case = data / "cases/studies/register-roaming"
    cli("run", case / "input.tif", "--recipe", case / "recipe.json", "--series", "s.csv")
    shifts = pd.read_csv("s.csv")[["register.shift_y_px", "register.shift_x_px"]].to_numpy()
    assert np.hypot(*(shifts - json.loads((case / "truth.json").read_text())["shift_y_x"]).T).max() < 8


def test_tra_is_that_of_the_challenge(cli, chance):
    truth = dividing(chance, 2, 2, 8)
    spoilt = np.array([with_mistakes(chance, with_mistakes(chance, frame)) for frame in truth])
    analyse(cli, truth, TRACKS, "--ctc", "perfect")
    analyse(cli, spoilt, TRACKS, "--ctc", "RES", "--set", "track.divisions=false", "--set", "track.gap=1")
    Path("GT/TRA").mkdir(parents=True)
    for path in Path("perfect").glob("*.t[ix][ft]"):
        shutil.copy(path, Path("GT/TRA", path.name.replace("mask", "man_track").replace("res_", "man_")))
    shutil.copytree("GT/TRA", "GT/SEG")
    assert [json.loads(cli("score", "perfect", "GT", "--json"))[name] for name in ("tra", "division_f1")] == [1, 1]
    score = json.loads(cli("score", "RES", "GT", "--json"))
    assert score["tra"] == pytest.approx(evaluate_sequence("RES", "GT", ["TRA"], 1)["TRA"]) and score["tra"] < 0.99
    assert (score["true_divisions"], score["division_f1"]) == (2, 0)
    Path("GT/TRA/man_track.txt").write_text("1 0 5\n")
    cli("score", "RES", "GT", status=1)
    assert "man_track.txt" in cli.messages


def test_real_phase_contrast_gives_few_tracks_at_the_right_speed(cli, data):
    folder = data / "movies/phase-movie"
    cli("run", folder / "images", "--recipe", "cells-tracking", "--table", "t.csv")
    tracks = pd.read_csv("t-tracks.csv")
    cli("run", folder / "auto-labels", "--recipe", LABELS, "--table", "auto.csv")
    steps = pd.read_csv("auto.csv").groupby("label")[["frame", "x_px", "y_px"]].diff()
    speed = np.hypot(steps.x_px, steps.y_px).sum() / steps.frame.sum()
    assert len(tracks) <= 78 and tracks[tracks.parent > 0].parent.nunique() <= 4
    assert tracks.speed_px_per_frame.mean() == pytest.approx(speed, rel=0.06)
