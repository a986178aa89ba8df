"""Specks, pixels without specimen and faulty frames give the right answer, or a warning."""

import json
from pathlib import Path

import imagecodecs
import numpy as np
import pandas as pd
import pytest
import tifffile
from scenes import LABELS, analyse, disks_at, glow, photograph, scattered, sheet
from scipy import ndimage

DIGITS = {"0": "111101101101111", "2": "111001111100111", "5": "111100111001111", "7": "111001001001001"}


@pytest.fixture(params=[0, 1])
def chance(request):
    return np.random.default_rng(request.param)


def nuclei(chance):
    """Sixteen, of 24 px, which leave the lowest rows free."""
    return disks_at((330, 280), scattered(chance, 4, 70), 12)


def stamp(pixels, text, top, left, level):
    for place, digit in enumerate(text):
        ink = np.array(list(DIGITS[digit]), int).reshape(5, 3).repeat(3, 0).repeat(3, 1) > 0
        pixels[top : top + 15, left + 13 * place :][:, :9][ink] = level


def with_a_speck(chance, pixels):
    pixels[300:303, chance.integers(200) :][:, :3] = 65535
    return pixels


def with_a_wild_float(chance, pixels):
    pixels = pixels.astype("f4")
    pixels[310, chance.integers(280)] = 1e9
    return pixels


def with_hot_pixels(chance, pixels):
    return np.where(chance.random(pixels.shape) < 1 / 1500, chance.integers(2000, 65000, pixels.shape), pixels).astype(
        "u2"
    )


def with_a_scale_bar(chance, pixels):
    left = chance.integers(10, 200)
    pixels[318:323, left : left + 70] = 500
    stamp(pixels, "50", 298, left + 20, 500)
    return pixels


def with_a_time_stamp(chance, pixels):
    stamp(pixels, "07250", 305, chance.integers(10, 200), 4095)
    return pixels


@pytest.mark.parametrize("recipe", ["nuclei", "cells"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (with_a_speck, "specks"),
        (with_a_wild_float, "specks"),
        (with_hot_pixels, "Hot pixels"),
        (with_a_scale_bar, "scale bar"),
        (with_a_time_stamp, "text"),
    ],
)
def test_a_few_pixels_change_no_count(cli, chance, recipe, spoil, cause):
    pixels = photograph(chance, glow(chance, nuclei(chance)))
    clean = analyse(cli, pixels, recipe)
    spoilt = analyse(cli, spoil(chance, pixels), recipe)
    assert (len(clean.cells), clean.notes) == (16, [])
    assert len(spoilt.cells) == 16 and cause in spoilt.notes[0]
    assert spoilt.cells.area_px2.mean() == pytest.approx(clean.cells.area_px2.mean(), rel=0.05)


def test_a_speck_in_a_frame_that_is_not_sampled_is_mended_too(cli, chance):
    movie = np.array([photograph(chance, glow(chance, nuclei(chance))) for _ in range(5)], "f4")
    movie[1, 300, 100] = 1e9
    assert (
        analyse(cli, movie, '{"stages": [{"type": "gaussian"}, {"type": "threshold"}]}').frames["count"] == 16
    ).all()


def test_filtered_frames_keep_their_flaws(cli, chance):
    pixels = np.pad(with_hot_pixels(chance, photograph(chance, glow(chance, nuclei(chance)))), 20)
    tifffile.imwrite("in.tif", pixels)
    cli("run", "in.tif", "--recipe", '{"stages": [{"type": "median", "radius": 0}]}', "--out", "out.tif")
    assert (tifffile.imread("out.tif") == pixels).all()


def test_one_bright_nucleus_hides_no_others(cli, chance):
    labels = nuclei(chance)
    light = glow(chance, labels) + 11 * glow(chance, labels == chance.integers(1, 17))
    assert len(analyse(cli, photograph(chance, light), "nuclei").cells) == 16


def test_a_few_large_grainy_nuclei_stay_whole(cli, chance):
    labels = disks_at((800, 800), scattered(chance, 2, 400), 110)
    assert len(analyse(cli, photograph(chance, glow(chance, labels, 120)), "nuclei").cells) == 4


def test_a_frame_with_only_faint_haze_has_no_cells(cli, chance):
    movie = [100 + glow(chance, nuclei(chance)) * (0.03 if frame == 3 else 1) for frame in range(5)]
    found = analyse(cli, chance.normal(movie, 0.7).astype("u2"), "nuclei")
    assert found.frames["count"].tolist() == [16, 16, 16, 0, 16]


def test_a_filled_border_is_no_background(cli, chance):
    labels = nuclei(chance)
    body = ndimage.binary_dilation(labels, iterations=12)
    channels = [glow(chance, labels), 390 + 200 * body + 400 * (labels > 0)]
    movie = np.pad(photograph(chance, np.array([channels])), ((0, 0), (0, 0), (60, 0), (0, chance.integers(30, 90))))
    found = analyse(cli, movie, "nuclear-reporter")
    assert "a filled border" in found.notes[0]
    assert found.cells.background_ch1[0] == pytest.approx(500, rel=0.03)
    assert found.cells.ring_ratio_ch1.median() == pytest.approx(3, rel=0.12)
    assert found.frames.confluence_percent[0] == pytest.approx(100 * (labels > 0).mean(), rel=0.15)
    overruled = analyse(cli, movie, "nuclear-reporter", "--all-pixels")
    assert (overruled.notes, overruled.cells.background_ch1[0]) == ([], 0)


def test_what_lies_still_on_the_camera_does_not_hold_registration(cli, chance):
    light = glow(chance, nuclei(chance)) / 10
    hot = chance.random(light.shape) < 1 / 500
    movie = np.array([photograph(chance, ndimage.shift(light, (2.5 * t, -3.3 * t))) + 3000 * hot for t in range(4)])
    movie[:, 318:323, 100:190] = 4000
    recipe = '{"stages": [{"type": "register", "metric": "phase"}, {"type": "gaussian"}, {"type": "threshold"}]}'
    found = analyse(cli, movie.astype("u2"), recipe, "--series", "s.csv")
    assert pd.read_csv("s.csv").iloc[-1, 1:].tolist() == pytest.approx([-9.9, 7.5], abs=0.5)
    assert (found.frames["count"] == 16).all()


def test_a_camera_with_an_offset_saturates_where_its_pixels_pile_up(cli, chance):
    pixels = photograph(chance, 12 * glow(chance, nuclei(chance)))
    assert analyse(cli, pixels, "nuclei").cells.saturated_pixels_ch0.sum() == 0
    limit = int(chance.integers(4100, 4300))
    assert analyse(cli, pixels.clip(0, limit), "nuclei").cells.saturated_pixels_ch0.sum() == (pixels >= limit).sum()


def test_a_mask_or_a_grey_image_does_not_pass_for_labels(cli, chance):
    labels = nuclei(chance)
    assert analyse(cli, labels, LABELS).notes == []
    assert len(analyse(cli, (255 * (labels > 0)).astype("u1"), LABELS).cells) == 16
    assert "grey image" in analyse(cli, photograph(chance, glow(chance, labels)), LABELS).notes[0]


def enlarged(pixels, factor):
    return ndimage.zoom(pixels, factor, order=3 if factor < 3 else 1)


def interpolated(pixels):
    """As one colour of a Bayer camera."""
    return ndimage.zoom(pixels[::2, ::2], 2, order=1)


@pytest.mark.parametrize(
    "change",
    [
        lambda pixels: pixels,
        lambda pixels: imagecodecs.jpeg_decode(imagecodecs.jpeg_encode(pixels, level=75)),
        lambda pixels: imagecodecs.jpeg_decode(imagecodecs.jpeg_encode(pixels, level=50)),
        lambda pixels: enlarged(pixels, 2),
        lambda pixels: enlarged(pixels.astype("u2") * 200, 4),
        interpolated,
    ],
)
@pytest.mark.parametrize("percent", [0, 30, 100])
def test_confluence_holds_however_the_picture_was_stored(cli, change, percent):
    covered = np.indices((240, 240))[1] < 2.4 * percent
    found = analyse(cli, change(sheet(np.random.default_rng(0), covered)), "confluence")
    assert found.frames.confluence_percent[0] == pytest.approx(percent, abs=3)
    assert found.notes == []


@pytest.mark.parametrize("change", [lambda pixels: pixels, lambda pixels: enlarged(pixels, 2), interpolated])
def test_the_noise_of_a_smoothed_picture_is_not_underrated(cli, chance, change):
    pixels = change(chance.normal(1000, 20, (200, 200)).astype("u2"))
    tifffile.imwrite("in.tif", pixels)
    cli("run", "in.tif", "--recipe", '{"stages": [{"type": "nlm", "search_radius": 1}]}', "--timings", "t.json")
    assert json.loads(Path("t.json").read_text())["derived"]["nlm.sigma"] == pytest.approx(pixels.std(), rel=0.2)


def wandering(chance, frames=12):
    """Nuclei that move and fade."""
    places = scattered(chance, 5, 56) + chance.normal(0, 1, (frames, 25, 2)).cumsum(0)
    return np.array([glow(chance, disks_at((280, 280), own, 12)) * 0.96**t for t, own in enumerate(places)])


@pytest.mark.parametrize("frame", [0, 4, 11])
@pytest.mark.parametrize(
    ("word", "code", "spoil"),
    [
        ("Blank", 1, lambda light: 0 * light),
        ("Blurred", 2, lambda light: ndimage.gaussian_filter(light, 3)),
        ("flash", 8, lambda light: 1.6 * light + 20),
    ],
)
def test_a_faulty_frame_is_named_and_marked(cli, frame, word, code, spoil):
    chance = np.random.default_rng(frame)
    light = wandering(chance)
    light[frame] = spoil(light[frame])
    found = analyse(cli, photograph(chance, light), "nuclei")
    assert found.frames.warning.tolist() == [code * (t == frame) for t in range(12)]
    assert word in found.notes[0] and f"frame {frame}." in found.notes[0]
    assert f"frame {frame}" in found.rates["count_fit_note"]


def test_repeats_jumps_and_saturation_are_marked_and_a_clean_movie_is_not(cli, chance):
    movie = photograph(chance, wandering(chance))
    assert analyse(cli, movie, "nuclei").notes == []
    movie[3] = movie[2]
    movie[7:] = np.roll(movie[7:], (11, -17), (1, 2))
    movie[10] = movie[10].clip(0, np.percentile(movie[10], 96))
    assert analyse(cli, movie, "nuclei").frames.warning.tolist() == [0, 0, 0, 4, 0, 0, 0, 16, 0, 0, 32, 0]


@pytest.mark.parametrize("movie", ["bleaching", "epithelium", "nuclei-movie", "phase-movie"])
def test_real_movies_draw_no_warning(cli, data, movie):
    cli("run", data / "movies" / movie / "images", "--recipe", '{"stages": [{"type": "threshold"}]}')
    assert "Note" not in cli.messages


@pytest.mark.parametrize("dark", [1, 5, 9])
def test_frames_before_the_lamp_came_on_are_blank_and_no_others(cli, chance, dark):
    movie = wandering(chance, 16)
    movie[:dark] = chance.normal(450, 10, movie[:dark].shape)
    tifffile.imwrite("movie.tif", movie)
    cli("run", "movie.tif", "--recipe", "nuclei", "--table", "t.csv")
    assert pd.read_csv("t-frames.csv")["warning"].tolist() == [1] * dark + [0] * (16 - dark)


def test_an_empty_well_has_no_faulty_frames(cli, chance):
    tifffile.imwrite("movie.tif", chance.normal(450, 10, (12, 200, 200)).astype("u2"))
    cli("run", "movie.tif", "--recipe", "nuclei", "--table", "t.csv")
    assert not pd.read_csv("t-frames.csv")["warning"].any()


def test_cells_that_die_or_light_up_draw_no_warning(cli, chance):
    places = scattered(chance, 5, 56)
    dying = [glow(chance, disks_at((280, 280), places[:count], 12)) for count in (25, 25, 19, 12, 5, 0, 0, 0)]
    firing = dying[0] * np.array([1, 1, 1, 1, 4, 1.5, 1, 1, 1, 1])[:, None, None]
    for light in (np.array(dying), firing):
        assert not analyse(cli, photograph(chance, light + 40), "nuclei").frames.warning.isin([1, 2, 8]).any()
