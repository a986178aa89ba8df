"""Flaws that come with how other programs store or resample a picture, and with real movies."""

import json
from pathlib import Path

import imagecodecs
import numpy as np
import pandas as pd
import pytest
import tifffile
from scenes import LABELS, analyse, disks_at, glow, photograph, scattered, sheet
from scipy import ndimage


@pytest.fixture(params=[0, 1])
def chance(request):
    return np.random.default_rng(request.param)


def nuclei(chance):
    """Sixteen, of 24 px, which leave the lowest rows free."""
    return disks_at((330, 280), scattered(chance, 4, 70), 12)


def with_hot_pixels(chance, pixels):
    return np.where(chance.random(pixels.shape) < 1 / 1500, chance.integers(2000, 65000, pixels.shape), pixels).astype(
        "u2"
    )


def test_filtered_frames_keep_their_flaws(cli, chance):
    pixels = np.pad(with_hot_pixels(chance, photograph(chance, glow(chance, nuclei(chance)))), 20)
    tifffile.imwrite("in.tif", pixels)
    cli("run", "in.tif", "--recipe", '{"stages": [{"type": "median", "radius": 0}]}', "--out", "out.tif")
    assert (tifffile.imread("out.tif") == pixels).all()


def test_what_lies_still_on_the_camera_does_not_hold_registration(cli, chance):
    light = glow(chance, nuclei(chance)) / 10
    hot = chance.random(light.shape) < 1 / 500
    movie = np.array([photograph(chance, ndimage.shift(light, (2.5 * t, -3.3 * t))) + 3000 * hot for t in range(4)])
    movie[:, 318:323, 100:190] = 4000
    recipe = '{"stages": [{"type": "register", "metric": "phase"}, {"type": "gaussian"}, {"type": "threshold"}]}'
    found = analyse(cli, movie.astype("u2"), recipe, "--series", "s.csv")
    assert pd.read_csv("s.csv").iloc[-1, 1:].tolist() == pytest.approx([-9.9, 7.5], abs=0.5)
    assert (found.frames["count"] == 16).all()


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


@pytest.mark.parametrize("movie", ["bleaching", "epithelium", "nuclei-movie", "phase-movie"])
def test_real_movies_draw_no_warning(cli, data, movie):
    cli("run", data / "movies" / movie / "images", "--recipe", '{"stages": [{"type": "threshold"}]}')
    assert "Note" not in cli.messages


@pytest.mark.parametrize("recipe", ["cells", "nuclei"])
def test_a_focus_that_is_lost_for_good_leaves_the_earlier_frames_right(cli, chance, recipe):
    labels = nuclei(chance)
    light = glow(chance, labels)
    frames = [photograph(chance, ndimage.gaussian_filter(light, 0 if frame < 4 else 13)) for frame in range(12)]
    found = analyse(cli, np.array(frames), recipe)
    assert found.frames["count"][:4].tolist() == [16] * 4
    assert found.frames.mean_area_px2[0] == pytest.approx((labels == 1).sum(), rel=0.15)
    assert found.frames.warning.tolist() == [0] * 4 + [64] * 8
    assert (analyse(cli, np.array(frames[:4]), recipe).result == found.result[:4]).all()


@pytest.mark.parametrize(
    ("radii", "lights"),
    [([6, 7, 8.5, 10, 12, 14] + [16] * 6, [1] * 12), ([8] * 4 + [16] * 8, [1] * 4 + [0.25] * 8)],
    ids=["flattening", "swelling and fading at once"],
)
def test_cells_that_lose_their_detail_are_no_lost_focus(cli, chance, radii, lights):
    places = scattered(chance, 4, 70)
    frames = [
        photograph(chance, 100_000 * light / radius**2 * (disks_at((330, 280), places, radius) > 0))
        for radius, light in zip(radii, lights, strict=True)
    ]
    analyse(cli, np.array(frames), "nuclei")
    assert float(cli.messages.split("cell_size.diameter=")[1].split()[0]) > 26
