"""Folders and files as instruments write them."""

import itertools
import json
import subprocess
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from simulator import instruments
from simulator.cultures import Biology, grow
from simulator.plates import Plate, Well
from writers import ndtiff, noise

PIXELS = noise(2, 3, 2, 2)
WELLS = ["C05", "C06"]
DYES = ["DAPI", "GFP"]


def guid(*place):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(place))).upper()


# By position, time, channel and slice.
LAYOUTS = {
    "ImageXpress": lambda p, t, c, z: f"TimePoint_{t + 1}/ZStep_{z + 1}/run_{WELLS[p]}_s1_w{c + 1}{guid(p, t, c, z)}",
    "IN Cell": lambda p, t, c, z: f"B - 0{p + 1}(fld 1 wv {DYES[c]} - {DYES[c]} z {z + 1} time {t + 1} - {t}000 ms)",
    "IN Cell 7": lambda p, t, c, z: f"B_02_f{p + 1}_c{c + 1}_xUV_m{DYES[c]}_z{z + 1}_t{t + 1}",
    "Operetta": lambda p, t, c, z: f"Images/r03c0{p + 1}f01p0{z + 1}-ch{c + 1}sk{t + 1}fk1fl1",
    "Yokogawa": lambda p, t, c, z: f"plate_{WELLS[p]}_T000{t + 1}F001L01A0{c + 1}Z0{z + 1}C0{c + 1}",
    "Cytation": lambda p, t, c, z: f"A1_02_{c + 1}_{p + 1}Z{z}_{DYES[c]}_00{t + 1}",
    "EVOS": lambda p, t, c, z: f"scan_Plate_R_p0{t}_z0{z}_0_A01f0{p}d{c}",
    "Micro-Manager": lambda p, t, c, z: f"{WELLS[p]}-Site_0/img_channel00{c}_position00{p}_time00000000{t}_z00{z}",
}


def write_frames(name_of, pixels=PIXELS):
    for place in np.ndindex(pixels.shape[:4]):
        path = Path("plate", f"{name_of(*place)}.tif")
        path.parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(path, pixels[place])


def write_ndtiff(pixels):
    Path("run").mkdir()
    for name, content in zip(("NDTiff.index", "run_NDTiffStack.tif"), ndtiff(pixels), strict=True):
        Path("run", name).write_bytes(content)


def test_the_sample_cases_give_their_stated_shape_calibration_and_pixels(cli, data):
    for case in sorted((data / "cases/formats").glob("*/expected.json")):
        stated = json.loads(case.read_text())
        if "first" not in stated or case.parent.name.startswith(("stacks-", "export-")):
            continue
        movie = case.parent / stated["open"]
        info = cli.info(movie)
        for key in info.keys() & stated.keys():
            assert info[key] == pytest.approx(stated[key], rel=1e-5), (movie, key)
        for p, c, z in itertools.product(*(range(info[axis]) for axis in ("positions", "channels", "slices"))):
            values = cli.frames(movie, "--position", p, "--channel", c, "--z", z)[:, 0, 0]
            assert values.tolist() == [stated["first"] + t + 100 * z + 1000 * c + 10000 * p for t in range(len(values))]


@pytest.mark.parametrize("instrument", LAYOUTS)
def test_layouts(cli, instrument):
    write_frames(LAYOUTS[instrument])
    assert cli.holds("plate", PIXELS)


def test_an_instruments_z_steps_are_no_time_points(cli):
    write_frames(LAYOUTS["Operetta"], PIXELS[:, :1])
    assert cli.shape("plate") == (2, 1, 2, 2)


def test_times_that_only_the_names_record(cli):
    stamps = ["2024y02m28d_23h30m", "2024y02m29d_00h10m", "2024y03m01d_00h10m"]
    write_frames(lambda p, t, c, z: f"VID7_B2_{p + 1}_{stamps[t]}", noise(2, 3, 1, 1))
    assert cli.shape("plate") == (2, 3, 1, 1)
    assert cli.info("plate")["frame_times_s"] == [0, 2400, 88800]


def test_a_pattern_reads_an_unknown_layout(cli):
    write_frames(lambda p, t, c, z: f"{t + 9}-{z}-{DYES[c]}-{p}")
    for p, c, z in np.ndindex(2, 2, 2):
        words = ("--position", p, "--channel", c, "--z", z)
        assert (cli.frames("plate", "--pattern", "{t}-{z}-{channel}-{field}", *words) == PIXELS[p, :, c, z]).all()
    for pattern, cause in {
        "{tt}": "no word {tt}",
        "[{t}": "square bracket",
        "{t": "without",
        "x{t}": "No image fits",
    }.items():
        cli("info", "plate", "--pattern", pattern, status=1)
        assert cause in cli.messages


def test_an_index_keeps_another_experiment_out(cli):
    for name, pixels in (("cells", PIXELS[0]), ("cells_drug", PIXELS[1])):
        Path(f"{name}.nd").write_text('"NDInfoFile", Version 1.0\n"DoTimelapse", TRUE\n"DoStage", FALSE\n"EndFile"\n')
        for t in range(3):
            tifffile.imwrite(f"{name}_t{t + 1}.TIF", pixels[t, 0, 0])
    assert cli.holds("cells.nd", PIXELS[:1, :, :1, :1])


def test_a_movie_is_never_a_frame_of_another(cli):
    Path("plate").mkdir()
    for p, name in enumerate(("ctrl_1", "ctrl_2")):
        tifffile.imwrite(f"plate/{name}.tif", PIXELS[p, :, 0, 0], imagej=True, metadata={"axes": "TYX"})
    assert cli.holds("plate", PIXELS[:, :, :1, :1])


def test_ndtiff(cli):
    write_ndtiff(PIXELS)
    assert cli.holds("run", PIXELS)
    info = cli.info("run/run_NDTiffStack.tif")
    assert (info["frame_times_s"], info["pixel_size_um"], info["channel_names"]) == ([0, 11, 24], 0.4, DYES)


def test_the_previews_of_a_vsi_are_refused(cli):
    tifffile.imwrite("slide.vsi", PIXELS[0, 0, 0, 0])
    assert "OME-TIFF" in cli.refusal("slide.vsi")


def test_areas_are_true_with_pixels_that_are_not_square(cli):
    frame = np.zeros((20, 30), "u2")
    frame[4:10, 5:15] = 9
    tifffile.imwrite("tall.ome.tif", frame, metadata={"PhysicalSizeX": 0.5, "PhysicalSizeY": 1.5})
    cli.convert("tall.ome.tif", "again.tif")
    cli.convert("tall.ome.tif", "again.ome.tif")
    cli.convert("tall.ome.tif", "again.ome.zarr")
    recipe = '{"stages": [{"type": "threshold", "method": "manual", "level": 1}, {"type": "label"}]}'
    for movie in ("tall.ome.tif", "again.tif", "again.ome.tif", "again.ome.zarr"):
        cli("run", movie, "--recipe", recipe, "--table", "cells.csv", "--overwrite")
        assert pd.read_csv("cells.csv").area_um2.tolist() == [pytest.approx(45)], movie


def test_typed_units(cli):
    tifffile.imwrite("plain.tif", PIXELS[0, :, 0, 0], photometric="minisblack")
    for typed, seconds in {"10 min": 600, "1.5h": 5400, "250 ms": 0.25, "2": 2}.items():
        assert cli.info("plain.tif", "--interval", typed)["frame_interval_s"] == seconds
    for typed, micrometres in {"650 nm": 0.65, "0.5µm": 0.5, "0.5 um": 0.5}.items():
        assert cli.info("plain.tif", "--pixel-size", typed)["pixel_size_um"] == pytest.approx(micrometres)
    cli("info", "plain.tif", "--interval", "10 nm", status=2)


@pytest.mark.parametrize("name, codec", [("gaps.avi", "ffv1"), ("gaps.mp4", "libx264 -qp 1 -bf 2 -pix_fmt yuv420p")])
def test_a_video_keeps_its_gaps(cli, name, codec):
    frames = np.repeat(np.arange(8, dtype="u1"), 64 * 64)
    line = "ffmpeg -f rawvideo -pix_fmt gray -s 64x64 -r 10 -i - -vf select=not(between(n\\,3\\,4)) -fps_mode vfr"
    subprocess.run(f"{line} -c:v {codec} {name}".split(), input=frames.tobytes(), capture_output=True, check=True)
    assert cli.info(name, "--interval", "1 min")["frame_times_s"] == pytest.approx([0, 60, 120, 300, 360, 420])


def test_a_video_keeps_its_16_bits(cli):
    frames = noise(3)[..., None].repeat(3, axis=-1)
    size = f"{frames.shape[2]}x{frames.shape[1]}"
    line = f"ffmpeg -f rawvideo -pix_fmt rgb48le -s {size} -i - -c:v png deep.avi"
    subprocess.run(line.split(), input=frames.tobytes(), capture_output=True, check=True)
    assert (cli.frames("deep.avi", "--channel", 0) == frames[..., 0]).all()


def test_zarr_labels_say_what_they_are(cli):
    recipe = '{"stages": [{"type": "threshold"}, {"type": "label"}]}'
    cli("run", "demo:nuclei", "--frames", "0:0", "--recipe", recipe, "--out", "labels.ome.zarr")
    assert "image-label" in json.loads(Path("labels.ome.zarr/.zattrs").read_text())


def test_imagexpress_channels_without_a_stack_keep_their_plane(cli):
    def name_of(step, channel):
        return lambda p, t, c, z: f"TimePoint_{t + 1}/ZStep_{step(z)}/run_C05_s{p + 1}_w{channel}{guid(p, t, z)}"

    write_frames(name_of(lambda z: z + 1, 1), PIXELS[:, :, :1])
    write_frames(name_of(lambda z: 0, 1), PIXELS[:, :, :1].max(axis=3, keepdims=True))
    write_frames(name_of(lambda z: 0, 2), PIXELS[:, :, 1:, :1])
    assert cli.shape("plate") == PIXELS.shape[:4]
    assert (cli.frames("plate", "--channel", 0, "--z", 0) == PIXELS[0, :, 0, 0]).all()
    assert (cli.frames("plate", "--channel", 1, "--z", 0) == PIXELS[0, :, 1, 0]).all()


def test_imagej_micrometres_with_a_resolution_in_centimetres(cli):
    options = {"description": "ImageJ=1.53\nunit=um\n", "metadata": None, "resolutionunit": "centimeter"}
    tifffile.imwrite("a.tif", PIXELS[0, 0, 0, 0], resolution=(40000, 40000), **options)
    assert cli.info("a.tif")["pixel_size_um"] == pytest.approx(0.25)


def test_the_instrument_cases_give_their_stated_wells_axes_and_names(cli, data):
    for case in sorted((data / "cases/instruments").glob("*/expected.json")):
        stated = json.loads(case.read_text())
        inputs = [path for path in case.parent.iterdir() if path.suffix not in (".json", ".csv", ".npy", ".TIF")]
        for movie in (path for path in inputs if not path.stem.endswith(("one_time", "one_panel"))):
            info = cli.info(movie)
            wells = sorted(set(info["wells"] or [""]))
            info |= {"wells": wells, "well": wells[0]}
            for key, value in (stated | stated.get("each", {})).items():
                wanted = pytest.approx(value, rel=1e-4) if key.endswith(("_s", "_um")) else value
                assert key not in info or info[key] == wanted, (movie, key)


@pytest.mark.parametrize("instrument", [instruments.operetta, instruments.yokogawa, instruments.metamorph])
def test_an_index_gives_wells_calibration_times_and_names(cli, instrument):
    culture = grow(np.random.default_rng(0), Biology(cells=2), 3, 32)
    plate = Plate([Well(1, 9, "WT", 0, [culture] * 10), Well(5, 9, "WT", 0, [culture])], 0.65, 900, {}, np.inf)
    dyes = dict.fromkeys(["488", "Hoechst"], culture.labels.astype("u2"))
    info = cli.info(*instrument(Path(), plate, lambda culture: dyes))
    assert (info["wells"], info["channel_names"]) == (["B10"] * 10 + ["F10"], list(dyes))
    assert [info["pixel_size_um"], *info["frame_times_s"]] == pytest.approx([0.65, 0, 900, 1800])


@pytest.mark.parametrize("name", ["out.tif", "out.ome.tif", "out.ome.zarr"])
def test_exports_keep_the_z_step(cli, name):
    facts = {"axes": "TZYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 1.75}
    tifffile.imwrite("in.ome.tif", PIXELS[0, :, 0], metadata=facts)
    cli.convert("in.ome.tif", name, "--z", "all")
    assert cli.info(name)["z_step_um"] == 1.75


def test_a_missing_frame_number_keeps_its_gap(cli):
    write_frames(lambda p, t, c, z: f"cells_t{[1, 2, 5][t]}", noise(1, 3, 1, 1))
    cli("run", "plate", "--recipe", '{"stages": [{"type": "threshold"}]}', "--interval", 10, "--table", "t.csv")
    assert list(pd.read_csv("t-frames.csv").dropna(subset="count").time_s) == [0, 10, 40]
