import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
import writers
from ctc_metrics import validate_sequence
from scipy import ndimage
from skimage import draw, measure

LABELS = '{"stages": [{"type": "as_labels"}]}'
TRACKS = '{"stages": [{"type": "as_labels"}, {"type": "track"}]}'


@pytest.fixture
def chance():
    return np.random.default_rng(4)


def write(name, pixels, axes="TYX"):
    metadata = {"axes": axes, "unit": "um", "finterval": 600}
    tifffile.imwrite(name, pixels, imagej=True, resolution=(2, 2), metadata=metadata)


def test_measures_agree_with_regionprops(cli, chance):
    blobs = ndimage.gaussian_filter(chance.random((3, 90, 120)), (0, 1.5, 1.5)) > 0.53
    labels = np.array([measure.label(frame) for frame in blobs])
    labels[1] = 0
    values = chance.normal(500, 200, labels.shape).astype("f4")
    values[:, 40, 40:60] = np.nan
    write("in.tif", np.stack([labels, values], 1).astype("f4"), "TCYX")
    cli("run", "in.tif", "--recipe", LABELS, "--table", "cells.csv")
    cells = pd.read_csv("cells.csv")

    expected = []
    for t in range(3):
        for cell in measure.regionprops(labels[t], spacing=0.5):
            own = pd.Series(values[t][labels[t] == cell.label], dtype=float)
            row = {"frame": t, "time_s": 600 * t, "label": cell.label, "area_um2": cell.area}
            row |= {"y_um": cell.centroid[0], "x_um": cell.centroid[1], "perimeter_um": cell.perimeter}
            row |= {"major_axis_um": cell.axis_major_length, "minor_axis_um": cell.axis_minor_length}
            row |= {"eccentricity": cell.eccentricity, "mean_ch1": own.mean(), "sum_ch1": own.sum(min_count=1)}
            row |= {"min_ch1": own.min(), "max_ch1": own.max()}
            expected.append(
                row | {"touches_border": int(0 in cell.bbox[:2] or cell.bbox[2] == 90 or cell.bbox[3] == 120)}
            )
    expected = pd.DataFrame(expected)
    pd.testing.assert_frame_equal(cells[expected.columns], expected, check_dtype=False, rtol=1e-6, atol=1e-5)
    assert np.allclose(cells.background_ch1, 500, atol=15)
    assert np.allclose(cells.corrected_mean_ch1, cells.mean_ch1 - cells.background_ch1, equal_nan=True)
    assert pd.read_csv("cells-frames.csv")["count"].tolist() == [frame.max() for frame in labels]


def test_a_shape_has_the_same_ellipse_wherever_it_lies(cli):
    labels = np.zeros((900, 900), "f4")
    for index, place in enumerate(range(3, 880, 37)):
        labels[place : place + 2, 890 - place] = labels[place, 891 - place] = 2 * index + 1
        labels[draw.disk((place + 5, place + 5), 3)] = 2 * index + 2
    write("in.tif", labels, "YX")
    cli("run", "in.tif", "--recipe", LABELS, "--table", "cells.csv")
    cells = pd.read_csv("cells.csv")[["major_axis_um", "minor_axis_um", "eccentricity", "orientation_deg"]]
    corners, disks = cells[::2], cells[1::2]
    assert len(corners.drop_duplicates()) == 1 and corners.orientation_deg.iloc[0] == 45
    assert len(disks) == 24 and (disks[["eccentricity", "orientation_deg"]] == 0).all(axis=None)


def test_intensities_are_raw_and_registered_and_never_from_outside(cli, chance):
    scene = 300 + 2000 * ndimage.gaussian_filter(chance.random((120, 160)), 2)
    scene[40:60, 50:70] = 4095
    scene[80:100, 20:40] = 4000
    write("in.tif", np.array([scene[:, 20 + 5 * t : 140 + 5 * t] for t in range(3)]).astype("u2"))
    stages = [{"type": "register"}, {"type": "median"}, {"type": "threshold", "method": "manual", "value": 2800}]
    cli("run", "in.tif", "--recipe", json.dumps({"stages": stages}), "--table", "cells.csv")
    cells = pd.read_csv("cells.csv")
    whole, cut = cells[cells.label == 1], cells[cells.label == 2]
    assert np.allclose(whole[["x_px", "y_px"]], [39.5, 49.5], atol=0.1)
    assert np.allclose(whole.mean_ch0, 4095, rtol=0.005)
    assert whole.saturated_pixels_ch0.iloc[0] == 396
    assert np.allclose(cut.area_um2 * 4, [400, 300, 200], atol=5)
    assert cut.touches_border.all() and not whole.touches_border.any()


def test_speeds_use_the_recorded_times(cli):
    pixels = np.zeros((1, 3, 1, 1, 40, 60), "u2")
    for t in range(3):
        pixels[0, t, 0, 0, 10:20, 10 + 3 * t : 20 + 3 * t] = 9 - t
    Path("in.nd2").write_bytes(writers.nd2(pixels))
    cli("run", "in.nd2", "--recipe", TRACKS, "--table", "cells.csv")
    assert pd.read_csv("cells.csv").time_s.tolist() == [0, 11, 24]
    track = pd.read_csv("cells-tracks.csv").iloc[0]
    assert (track.duration_s, track.path_length_um, track.speed_um_per_s) == (24, 1.5, 1.5 / 24)


@pytest.mark.parametrize("doubling_frames", [8, None])
def test_growth(cli, chance, doubling_frames):
    places = chance.permutation([(y, x) for y in range(20, 380, 28) for x in range(20, 380, 28)])
    movie = np.full((20, 400, 400), 200.0)
    counts = [round(20 * 2 ** (t / doubling_frames)) if doubling_frames else 30 for t in range(20)]
    for frame, count in zip(movie, counts, strict=True):
        for place in places[:count]:
            frame[draw.disk(place, 9)] = 1200
        frame[draw.disk((390, 390), 9)] = 1200
    write("in.tif", chance.poisson(movie).astype("u2"))
    line = ("run", "in.tif", "--recipe", "nuclei", "--table", "cells.csv", "--set", "filter_cells.border=true")
    summary = json.loads(cli(*line, "--fit", "2:19"))
    frames = pd.read_csv("cells-frames.csv")
    assert np.allclose(frames["count"], counts, atol=1)
    if doubling_frames:
        assert summary["count_doubling_time_s"] == pytest.approx(600 * doubling_frames, rel=0.05)
        assert summary["count_r2"] > 0.99
    else:
        assert set(summary.values()) == {None, "There is no clear growth."}
    cli(*line, "--overwrite", "--set", "filter_cells.min_area=5000")
    filtered = pd.read_csv("cells-frames.csv")
    assert (filtered["count"] == 0).all()
    assert filtered.confluence_percent.equals(frames.confluence_percent)
    assert np.allclose(frames.confluence_percent, 100 * (movie > 200).mean(axis=(1, 2)), rtol=0.15)


@pytest.mark.parametrize("upright", [True, False])
def test_scratch_wound(cli, chance, upright):
    widths = np.array([160, 140, 120, 100, 80, 60, 40, 0, 0])
    texture = ndimage.gaussian_filter(chance.normal(0, 1, (9, 240, 400)), (0, 1.5, 1.5)) * 700
    texture[:, 30:80, 10:60] = 0  # a hole in the sheet, which is no wound
    for frame, width in zip(texture, widths, strict=True):
        frame[:, 200 - width // 2 : 200 + width // 2] = 0
    movie = (3000 + texture + chance.normal(0, 15, texture.shape)).astype("u2")
    write("in.tif", movie if upright else movie.transpose(0, 2, 1))
    summary = json.loads(cli("run", "in.tif", "--recipe", "scratch-wound", "--table", "gap.csv"))
    frames = pd.read_csv("gap-frames.csv")
    assert np.allclose(frames.wound_width_um, widths / 2, atol=2)
    assert np.allclose(frames.wound_area_um2, widths * 60, atol=240)
    assert np.allclose(frames.wound_closure_percent, 100 - widths / 1.6, atol=2.5)
    assert frames.iloc[-1][["wound_area_um2", "wound_width_um", "wound_closure_percent"]].tolist() == [0, 0, 100]
    assert summary["wound_width_um_closed_per_s"] == pytest.approx(10 / 600, rel=0.03)


def test_nuclear_reporter(cli, chance):
    places = np.array([(50, 50), (50, 76), (130, 60), (120, 140), (50, 150)])
    ratios = np.linspace(0.5, 1, 6)[:, None] * [1, 6, 2, 3, 4]
    movie = np.full((6, 2, 180, 200), 400.0)
    for t, (marker, reporter) in enumerate(movie):
        for place in places + t:
            reporter[draw.disk(place, 26)] = 400 + 500
        for place, ratio in zip(places + t, ratios[t], strict=True):
            marker[draw.disk(place, 11)] = 2000
            reporter[draw.disk(place, 11)] = 400 + 500 * ratio
    write("in.tif", chance.poisson(movie).astype("u2"), "TCYX")
    cli("run", "in.tif", "--recipe", "nuclear-reporter", "--channel", 0, "--table", "cells.csv")
    tracks = pd.read_csv("cells.csv").groupby("label")
    assert len(tracks) == 5
    for _, track in tracks:
        cell = np.argmin(np.abs(places - track[["y_px", "x_px"]].values[0]).sum(axis=1))
        assert np.allclose(track.ring_ratio_ch1, ratios[:, cell], rtol=0.07)


def links_of(tracks, identify):
    """The links between frames and the divisions, with cells named by `identify(frame, label)`."""
    links, daughters = set(), {}
    ends = {label: last for label, _, last, _ in tracks}
    for label, first, last, parent in tracks:
        links |= {(identify(t, label), identify(t + 1, label)) for t in range(first, last)}
        if parent:
            links.add((identify(ends[parent], parent), identify(first, label)))
            daughters.setdefault(identify(ends[parent], parent), set()).add(identify(first, label))
    return links, {(mother, frozenset(own)) for mother, own in daughters.items() if len(own) > 1}


@pytest.mark.parametrize("scale", [1, 4])
def test_tracks_of_real_cells(cli, data, chance, scale):
    folder = data / "movies/migration-labels"
    truth = [tifffile.imread(path) for path in sorted((folder / "labels").iterdir())]
    with tifffile.TiffWriter("in.tif") as file:
        for frame in truth:
            shuffled = np.append(0, 1 + chance.permutation(frame.max())).astype("u2")[frame]
            file.write(shuffled.repeat(scale, 0).repeat(scale, 1), compression="zstd", metadata=None)
    cli("run", "in.tif", "--recipe", TRACKS, "--ctc", "01_RES")
    if scale == 1:
        assert validate_sequence("01_RES", threads=1)["Valid"] == 1

    names = []
    for frame, path in zip(truth, sorted(Path("01_RES").glob("mask*.tif")), strict=True):
        found = tifffile.imread(path)[::scale, ::scale]
        path.unlink()
        names.append(dict(zip(found[frame > 0].tolist(), frame[frame > 0].tolist(), strict=True)))
    links, divisions = links_of(np.loadtxt("01_RES/res_track.txt", int), lambda t, label: (t, names[t][label]))
    true_links, true_divisions = links_of(np.loadtxt(folder / "tracks.txt", int), lambda t, label: (t, label))
    f1 = 2 * len(divisions & true_divisions) / (len(divisions) + len(true_divisions))
    print(f"{len(links ^ true_links)} wrong or missing links; division F1 {f1:.3f}")
    assert len(links ^ true_links) <= 14
    assert f1 >= 0.93


def test_gaps_bad_frames_and_ranges_give_a_valid_challenge_folder(cli):
    recipe = json.loads(Path(__file__).parents[2].joinpath("resources/recipes/nuclei-tracking.json").read_text())
    recipe["markup"] = {"bad_frames": [20]}
    cli("run", "demo:nuclei", "--recipe", json.dumps(recipe), "--ctc", "01_RES", "--frames", "10:40")
    assert validate_sequence("01_RES", threads=1)["Valid"] == 1
    tracks = np.loadtxt("01_RES/res_track.txt", int)
    assert (tracks[tracks[:, 1] == 11, 3] > 0).mean() > 0.9, "tracks go on beyond the bad frame"
    cli("run", "demo:nuclei", "--recipe", "nuclei", "--ctc", "02_RES", status=1)
    assert "track stage" in cli.messages
