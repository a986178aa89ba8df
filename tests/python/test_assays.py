"""Confluence, wounds and growth give the number that a paper would state."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import tifffile
from scenes import LABELS, analyse, sheet
from scipy import ndimage, stats

WIDTHS = np.array([110, 90, 70, 50, 30])


@pytest.fixture
def chance():
    return np.random.default_rng(2)


def gaps(degrees, shifts=(0,) * 5, shape=(260, 340)):
    rows, columns = np.indices(shape) - np.reshape(shape, (2, 1, 1)) / 2
    across = columns * np.cos(np.radians(degrees)) + rows * np.sin(np.radians(degrees))
    return np.array([abs(across - shift) < width / 2 for width, shift in zip(WIDTHS, shifts, strict=True)])


def film(chance, gaps):
    return np.array([sheet(chance, ~gap) for gap in gaps])


def assert_closes_as(found, gaps, scale=1):
    areas = gaps.sum((1, 2))
    assert found.frames.wound_closure_percent.tolist() == pytest.approx(100 * (1 - areas / areas[0]), abs=4)
    assert found.frames.wound_width_px.tolist() == pytest.approx(scale * WIDTHS, abs=5 * scale)
    assert found.rates["wound_front_speed_px_per_frame"] == pytest.approx(10 * scale, rel=0.05)


@pytest.mark.parametrize("degrees", [0, 25, 52, 90, 140])
def test_a_scratch_may_run_in_any_direction(cli, chance, degrees):
    found = analyse(cli, film(chance, gaps(degrees)), "scratch-wound")
    assert_closes_as(found, gaps(degrees))
    assert found.notes == []


def test_a_scratch_may_be_enlarged(cli, chance):
    movie = ndimage.zoom(film(chance, gaps(10)), (1, 3, 3), order=1)
    assert_closes_as(analyse(cli, movie, "scratch-wound"), gaps(10), 3)


def test_a_scratch_may_shift(cli, chance):
    shifted = gaps(0, (-70, 60, -20, 90, 40))
    assert_closes_as(analyse(cli, film(chance, shifted), "scratch-wound"), shifted)


def test_the_field_may_be_round(cli, chance):
    rows, columns = np.indices((260, 340))
    light = np.clip((140 - np.hypot(rows - 135, columns - 165)) / 3, 0, 1)
    movie = film(chance, gaps(30)) * light + chance.integers(3, 7, gaps(30).shape)
    found = analyse(cli, movie.clip(0, 255).astype("u1"), "scratch-wound")
    assert_closes_as(found, gaps(30) & (light > 0))
    assert "dark corners" in found.notes[0]


def test_a_region_may_hold_a_part_of_the_scratch(cli, chance):
    stages = [{"type": "texture"}, {"type": "threshold", "method": "manual", "value": 4}]
    stages += [{"type": "close", "radius": 3}, {"type": "erode", "radius": 4}, {"type": "wound"}]
    region = {"includes": True, "corners": [[30, 70], [300, 70], [300, 170], [30, 170]]}
    found = analyse(cli, film(chance, gaps(0)), json.dumps({"stages": stages, "markup": {"regions": [region]}}))
    assert_closes_as(found, gaps(0))


def test_islands_count_and_holes_elsewhere_do_not(cli, chance):
    rows, columns = np.indices((260, 340))
    islands = gaps(0)
    islands[3:] &= rows % 90 > 30
    islands[4] = False
    hole = np.hypot(rows - 60, columns - 40) < 25
    found = analyse(cli, film(chance, islands | hole), "scratch-wound")
    areas = islands.sum((1, 2))
    assert found.frames.wound_closure_percent.tolist() == pytest.approx(100 * (1 - areas / areas[0]), abs=4)


def test_a_round_wound_has_its_diameter_for_a_width(cli, chance):
    rows, columns = np.indices((260, 340))
    disks = np.array([np.hypot(rows - 130, columns - 180) < width for width in WIDTHS])
    assert_closes_as(analyse(cli, film(chance, disks), "scratch-wound"), disks, 2)


@pytest.mark.parametrize("frame", [0, 3])
@pytest.mark.parametrize("spoil", [lambda pixels: pixels % 3 + 2, lambda pixels: ndimage.gaussian_filter(pixels, 4)])
def test_a_blank_or_blurred_frame_is_left_out_of_the_rate(cli, chance, spoil, frame):
    movie = film(chance, gaps(0))
    movie[frame] = spoil(movie[frame])
    found = analyse(cli, movie, "scratch-wound")
    assert found.rates["wound_area_px2_closed_per_frame"] == pytest.approx(20 * 260, rel=0.05)
    assert f"frame {frame}" in found.notes[0] and f"frame {frame}" in found.rates["wound_fit_note"]


def test_a_real_scratch_closes(cli, data):
    shutil.copytree(data / "channels/wound", "pair")
    cli("run", "pair", "--recipe", "scratch-wound", "--table", "t.csv")
    frames = pd.read_csv("t-frames.csv")
    assert frames.wound_width_px[0] == pytest.approx(1550, rel=0.05)
    assert 60 < frames.wound_closure_percent[1] < 85


def test_confluence_is_near_the_hand_outlines(cli, data):
    errors = []
    for image in sorted((data / "movies/phase/images").iterdir()):
        drawn = 100 * (tifffile.imread(data / "movies/phase/labels" / image.name) > 0).mean()
        errors.append(analyse(cli, tifffile.imread(image), "confluence").frames.confluence_percent[0] - drawn)
    assert np.abs(errors).mean() < 5


def growth(cli, counts, *words):
    dots = np.arange(1, 1601).reshape(40, 40)
    movie = np.array([np.kron(dots * (dots <= round(count)), np.pad(np.ones((3, 3)), 1)) for count in counts])
    return analyse(cli, movie.astype("u2"), LABELS, *words).rates


TIMES = np.arange(40)


@pytest.mark.parametrize(
    ("counts", "first", "last"),
    [
        (20 * 2 ** (TIMES[:24] / 4), 0, 23),
        (20 * 2 ** (TIMES.clip(0, 16) / 4), 0, 16),
        (20 * 2 ** ((TIMES.clip(10, 28) - 10) / 4), 10, 28),
    ],
)
def test_growth_is_fitted_over_its_exponential_part(cli, chance, counts, first, last):
    rates = growth(cli, counts * chance.normal(1, 0.02, len(counts)))
    assert (rates["count_fit_first_frame"], rates["count_fit_last_frame"]) == pytest.approx((first, last), abs=1)
    assert rates["count_doubling_time_frames"] == pytest.approx(4, rel=0.03)
    assert rates["count_ci_low_frames"] < rates["count_doubling_time_frames"] < rates["count_ci_high_frames"]


def test_logistic_growth_gives_nearly_its_early_rate(cli):
    rates = growth(cli, 1500 / (1 + 100 * 2 ** (-TIMES / 4)))
    assert rates["count_doubling_time_frames"] == pytest.approx(4, rel=0.15)


def test_the_interval_is_that_of_scipy_and_a_given_range_is_kept(cli):
    counts = np.round(50 * 2 ** (TIMES[:12] / 6) * (1 + 0.08 * (-1) ** TIMES[:12]))
    rates = growth(cli, counts, "--fit", "1:10")
    line = stats.linregress(TIMES[1:11], np.log(counts[1:11]))
    slopes = line.slope + np.array([1, -1]) * stats.t.ppf(0.975, 8) * line.stderr
    assert [rates["count_ci_low_frames"], rates["count_ci_high_frames"]] == pytest.approx(np.log(2) / slopes)
    assert (rates["count_fit_first_frame"], rates["count_fit_last_frame"]) == (1, 10)


def test_a_poor_fit_gives_a_blank_and_the_reason(cli, chance):
    rates = growth(cli, 60 * 2 ** (TIMES / 50) * chance.lognormal(0, 0.2, 40))
    assert rates["count_doubling_time_frames"] is None and "scatter" in rates["count_fit_note"]
