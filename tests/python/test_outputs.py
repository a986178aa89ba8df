import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
import writers
import zarr
from writers import noise

LABELS = '{"stages": [{"type": "as_labels"}]}'
OUTPUTS = ["a.tif", "a.ome.tif", "a.ome.zarr", "frames/a###.tif", "frames/a%04d.png", "RoiSet.zip"]
PIXELS = noise(1, 3, 1, 1)


def imagej(path):
    line = [
        "java",
        "-Djava.awt.headless=true",
        "-cp",
        "/usr/share/java/ij.jar",
        Path(__file__).with_name("Describe.java"),
    ]
    printed = subprocess.run([*line, path], capture_output=True, text=True, check=True).stdout
    return np.array([row.split() for row in printed.splitlines()], float)


def read_back(out):
    if out.endswith(".zarr"):
        return zarr.open_group(out, mode="r")["0"][:, 0, 0]
    if "/" in out:
        return np.array([imagecodecs.imread(path) for path in sorted(Path("frames").glob("*" + out[-4:]))])
    return tifffile.imread(out)


def visible():
    return sorted(str(path) for path in Path().rglob("*") if not any(part[0] == "." for part in path.parts))


@pytest.mark.parametrize("out", OUTPUTS[:-1])
def test_pixels_calibration_times_and_recipe_survive(cli, out):
    Path("in.nd2").write_bytes(writers.nd2(PIXELS))
    cli("run", "in.nd2", "--recipe", '{"name": "a=b \\\\u <é>", "stages": [{"type": "as_labels"}]}', "--out", out)
    assert (read_back(out) == PIXELS[0, :, 0, 0]).all()
    result = out.split("/")[0]
    info = cli.info(result)
    assert (info["frames"], info["pixel_size_um"], info["frame_times_s"]) == (3, 0.25, [0, 11, 24])
    cli("run", "in.nd2", "--recipe", result, "--out", "again.ome.zarr")
    made = zarr.open_group("again.ome.zarr", mode="r").attrs["cellreel"]
    assert made["recipe"]["name"] == "a=b \\u <é>"
    assert made["program"] == cli("--version").strip()


def test_other_programs_see_time_as_time_and_names_as_text(cli):
    Path("in.nd2").write_bytes(writers.nd2(PIXELS))
    for out in OUTPUTS[:3]:
        cli.convert("in.nd2", out)
    for out in OUTPUTS[:2]:
        with tifffile.TiffFile(out) as file:
            assert file.series[0].axes == "TYX"
    assert imagej("a.tif").tolist() == [[3, 1, 0.25, 12, PIXELS[0, 2, 0, 0, 4, 6]]]
    pixels = tifffile.xml2dict(tifffile.tiffcomment("a.ome.tif"))["OME"]["Image"]["Pixels"]
    assert (pixels["Channel"]["Name"], pixels["PhysicalSizeX"]) == ("<Dye & 0>", 0.25)
    assert [plane["DeltaT"] for plane in pixels["Plane"]] == [0, 11, 24]
    scales = zarr.open_group("a.ome.zarr", mode="r").attrs["multiscales"][0]
    assert scales["axes"][0] == {"name": "t", "type": "time", "unit": "second"}
    assert scales["datasets"][0]["coordinateTransformations"][0]["scale"] == [12, 1, 1, 0.25, 0.25]


def test_labels_never_wrap(cli):
    labels = PIXELS[0, :, 0, 0].astype("u4")
    labels[2, 4, 6] = 70_000
    tifffile.imwrite("in.tif", labels, photometric="minisblack")
    for out in OUTPUTS[:4]:
        cli("run", "in.tif", "--recipe", LABELS, "--out", out)
        assert (read_back(out) == labels).all()
    assert imagej("a.tif")[0, 4] == 70_000
    cli("run", "in.tif", "--recipe", LABELS, "--out", "b.png", status=1)
    assert "65,535" in cli.messages


def test_imagej_fills_the_outlines_with_the_same_pixels(cli):
    labels = np.random.default_rng(2).integers(0, 3, (2, 12, 14)).astype("u2")
    labels[1] = 0
    labels[1, 2:9, 3:14] = 7
    labels[1, 4:6, 5:7] = 300
    # With few numbers, it would be a map of classes.
    labels[1, 11] = np.arange(10, 24)
    tifffile.imwrite("in.tif", labels)
    cli("run", "in.tif", "--recipe", LABELS, "--out", "RoiSet.zip")
    label, frame, y, x = imagej("RoiSet.zip").astype(int).T
    filled = np.zeros_like(labels)
    np.add.at(filled, (frame - 1, y, x), label.astype("u2"))
    assert (filled == labels).all()
    cli("run", "in.tif", "--recipe", "RoiSet.zip", "--out", "again.tif")
    assert (tifffile.imread("again.tif") == labels).all()


@pytest.mark.parametrize("out", OUTPUTS)
def test_a_full_disk_or_a_refusal_leaves_the_old_result(cli, out):
    line = ("run", "demo:nuclei", "--recipe", "nuclei", "--out", out, "--frames")
    cli(*line, "0:1")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    cli(*line, "2:2", status=1)
    assert "--overwrite" in cli.messages
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))}
    cli(*line, "2:2", "--overwrite", status=1, **full)
    assert "Cannot write" in cli.messages
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before
    cli(*line, "2:2", "--overwrite")
    assert out.endswith("zip") or cli.info(out.split("/")[0])["frames"] == 1


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("out", OUTPUTS[1:4])
def test_an_interrupted_run_leaves_no_result(cli, out, ending):
    with subprocess.Popen([cli.program, "run", "demo:sheet", "--recipe", "spatiotemporal", "--out", out]) as process:
        while (
            process.poll() is None
            and sum(len(files) and os.path.getsize(Path(at, files[0])) for at, _, files in os.walk(".")) < 9999
        ):
            time.sleep(0.05)
        process.send_signal(ending)
    assert process.returncode != 0
    assert visible() == []
    assert ending == signal.SIGKILL or os.listdir() == []


def test_the_source_is_never_replaced(cli):
    for out in ("frames", "a.ome.zarr", "a.tif"):
        cli.convert("demo:nuclei", out, "--frames", "0:2")
    os.symlink("a.tif", "link.tif")
    before = visible()
    for movie, out in [
        ("frames", "frames"),
        ("frames", "frames/t001.tif"),
        ("frames/t002.tif", "frames/../frames/t%d.tif"),
        ("a.ome.zarr", "a.ome.zarr/"),
        ("a.ome.zarr", "a.ome.zarr/0"),
        ("link.tif", "a.tif"),
    ]:
        cli.convert(movie, out, "--overwrite", status=1)
        assert "part of the movie" in cli.messages
    assert visible() == before


def test_recipes_from_windows_editors_under_a_decimal_comma(cli):
    text = json.dumps({"stages": [{"type": "gaussian", "sigma": 1.5}]}, indent=1)
    Path("windows.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    Path("in.lif").write_bytes(writers.lif(PIXELS))
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"], check=True)
    german = os.environ | {"LOCPATH": os.getcwd(), "LC_ALL": "de_DE.UTF-8"}
    cli("run", "in.lif", "--recipe", "windows.json", "--out", "german.tif", env=german)
    cli("run", "in.lif", "--recipe", text, "--out", "plain.tif")
    assert Path("german.tif").read_bytes() == Path("plain.tif").read_bytes()


@pytest.mark.parametrize("more", [(), ("--table", "cells.csv")])
@pytest.mark.parametrize("recipe", ["spatiotemporal", "nuclei-tracking"])
def test_the_memory_that_a_refusal_names_is_enough(cli, recipe, more):
    cli.convert("demo:nuclei", "in.tif", "--frames", "0:5")
    line = ["run", "in.tif", "--recipe", recipe, "--out", "out.tif", "--backend", "cpu", *more, "--memory"]
    cli(*line, "1M", status=1)
    cli(*line, cli.messages.split("--memory ")[1].split()[0])
