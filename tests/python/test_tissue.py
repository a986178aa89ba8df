"""Flow and elastic registration on real frames that move in known ways."""

import json

import cv2
import numpy as np
import pandas as pd
import pytest
import tifffile
from scipy import ndimage


def first_frame(data, movie):
    path = sorted((data / "movies" / movie / "images").iterdir())[0]
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED).astype("f4")[:384, :384]


def wavy_field(shape, amplitude):
    y, x = np.indices(shape) * 2 * np.pi / 256
    return amplitude * np.sin(y + 1) * np.cos(x / 1.3) + 1.3, 0.7 * amplitude * np.cos(x) - 0.6


def read_through(frame, u, v):
    y, x = np.indices(frame.shape)
    return ndimage.map_coordinates(frame, [y + v, x + u], order=3, mode="reflect")


def result(cli, stages, *words):
    cli("run", "movie.tif", "--recipe", json.dumps({"stages": stages}), "--out", "out.tif", "--overwrite", *words)
    return tifffile.imread("out.tif")


@pytest.mark.parametrize("movie", ["epithelium", "phase", "nuclei"])
def test_flow_errs_no_more_than_dense_inverse_search(cli, data, movie):
    frame = first_frame(data, movie)
    u, v = wavy_field(frame.shape, 3)
    low, high = np.percentile(frame, [0.1, 99.9])
    pair = (np.stack([read_through(frame, u, v), frame]) - low) / (high - low)
    pair += np.random.default_rng(1).normal(0, 0.02, pair.shape)
    tifffile.imwrite("movie.tif", pair.astype("f4"), imagej=True, metadata={"axes": "TYX"})
    ours = [result(cli, [{"type": "flow", "show": axis}])[0] for axis in "xy"]
    as_bytes = np.clip(255 * pair, 0, 255).astype("u1")
    theirs = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(*as_bytes, None).transpose(2, 0, 1)
    errors = [np.hypot(x - u, y - v)[16:-16, 16:-16].mean() for x, y in (ours, theirs)]
    print(movie, errors)
    assert errors[0] <= errors[1]


def test_tissue_flow_reaches_the_report_in_the_movies_units(cli):
    texture = 2000 + 3000 * ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(128, 128)), 2, mode="wrap")
    for name, step in {"a": 1, "b": 1, "c": 3, "d": 3}.items():
        frames = np.stack([np.roll(texture, step * time, 1) for time in range(4)]).astype("u2")
        facts = {"axes": "TYX", "unit": "um", "finterval": 3600}
        tifffile.imwrite(f"{name}.tif", frames, imagej=True, resolution=(2, 2), metadata=facts)
    (cli.folder / "c.csv").write_text("movie,condition\na,control\nb,control\nc,EGF\nd,EGF\n")
    cli("batch", "a.tif", "b.tif", "c.tif", "d.tif", "--recipe", "tissue-flow", "--conditions", "c.csv", "--out", "out")
    cli.report("out", "--out", "report")
    means = pd.read_csv("report/statistics.csv").set_index(["measure", "condition"])["mean"]
    assert (3600 * means["flow_speed_um_per_s"]).to_dict() == pytest.approx({"control": 0.5, "EGF": 1.5}, rel=0.02)
    assert means["flow_order"].to_numpy() == pytest.approx(1, abs=0.01)
    assert (cli.folder / "report/flow_speed_um_per_s-time.svg").exists()


def test_an_excluded_region_does_not_count_in_the_flow(cli):
    texture = 2000 + 3000 * ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(128, 128)), 2, mode="wrap")
    frames = np.stack([np.hstack([np.roll(texture, 2 * time, 0), texture]) for time in range(3)]).astype("u2")
    tifffile.imwrite("movie.tif", frames, imagej=True, metadata={"axes": "TYX"})
    markup = {"regions": [{"includes": False, "corners": [[110, -1], [260, -1], [260, 130], [110, 130]]}]}
    cli(
        "run", "movie.tif", "--recipe", json.dumps({"stages": [{"type": "flow"}], "markup": markup}), "--table", "t.csv"
    )
    assert pd.read_csv("t-frames.csv").flow_speed_px_per_frame.to_numpy() == pytest.approx(2, abs=0.05)


def test_elastic_registration_lets_a_temporal_median_keep_the_borders(cli, data):
    frame = first_frame(data, "epithelium")
    u, v = wavy_field(frame.shape, 3)
    frames = np.stack([read_through(frame, time * u, time * v) for time in range(5)])
    tifffile.imwrite("movie.tif", frames.astype("f4"), imagej=True, metadata={"axes": "TYX"})
    median = {"type": "median_xyt", "radius": 0, "frames": 2, "repeat": 1}

    def likeness(stages, wanted):
        return np.corrcoef(result(cli, stages)[2, 30:-30, 30:-30].ravel(), wanted[30:-30, 30:-30].ravel())[0, 1]

    assert likeness([{"type": "register", "model": "elastic"}, median], frame) > 0.97
    assert likeness([median], frames[2]) < 0.85
