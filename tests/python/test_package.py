"""`import cellreel` gives the command line's results, for arrays of any ordinary kind."""

import gc
import json
import os
import signal
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from scenes import disks_at, glow, photograph, scattered
from scipy import ndimage
from writers import nd2, noise

import cellreel


@pytest.fixture(scope="module")
def labels():
    centres = scattered(np.random.default_rng(0), 3, 40)
    return np.array([disks_at((125, 131), centres + frame, 9) for frame in range(5)])


@pytest.fixture(scope="module")
def movie(labels):
    chance = np.random.default_rng(1)
    return np.array([photograph(chance, glow(chance, frame, 18)) for frame in labels])


def assert_table_equals(table, path):
    pd.testing.assert_frame_equal(pd.DataFrame(table), pd.read_csv(path), check_dtype=False, rtol=1e-5)


def test_a_movie_reads_like_an_array(cli):
    pixels = noise(2, 3, 2, 4)
    Path("plate.nd2").write_bytes(nd2(pixels))
    movie = cellreel.open(Path("plate.nd2"), position=1, interval="2 min", pixel_size=0.5)
    assert (movie.shape, movie.dtype, movie.positions) == (pixels[1].shape, np.uint16, 2)
    assert (movie.frame_interval_s, movie.pixel_size_um) == (120, 0.5)
    assert movie.channel_names == cli.info("plate.nd2")["channel_names"]
    for key in np.s_[1, -1, ..., (0, 1, 2), (..., 1), (0, ..., 1, 2), (2, 1, 3, 0, 0), [2, 0], ::-2, 1:1]:
        assert np.array_equal(movie[key], pixels[1][key])
    assert np.array_equal(movie[:, 1, ::2, 1:, ::-1], np.asarray(movie)[:, 1, ::2, 1:, ::-1])
    with pytest.raises(IndexError):
        movie[3]


@pytest.mark.parametrize("recipe", ["nuclei-tracking", "cells", "spatiotemporal"])
def test_a_file_and_its_array_give_the_command_lines_results(cli, movie, recipe):
    tifffile.imwrite("in.tif", movie)
    rates = cli("run", "in.tif", "--recipe", recipe, "--interval", 60, "--table", "t.csv", "--out", "out.tif")
    for given in ("in.tif", cellreel.open("in.tif"), movie):
        result = cellreel.run(given, recipe, interval=60)
        assert np.array_equal(result.frames, tifffile.imread("out.tif"))
        assert_table_equals(result.cells, "t.csv")
        assert_table_equals(result.by_frame, "t-frames.csv")
        assert result.rates == json.loads(rates)
        if recipe.endswith("tracking"):
            assert_table_equals(result.tracks, "t-tracks.csv")
            assert_table_equals(result.msd, "t-msd.csv")
        else:
            assert result.tracks == {}


def test_options_and_further_stages_match_the_command_lines(cli):
    words = ("--set", "foci.strictness=2", "--frames", "2:3", "--stage", "nuclei")
    cli("run", "demo:foci", "--recipe", "foci", *words, "--table", "t.csv", "--out", "out.tif")
    result = cellreel.run("demo:foci", "foci", {"foci.strictness": 2}, frames=(2, 3), stage="nuclei")
    assert np.array_equal(result.frames, tifffile.imread("out.tif"))
    assert_table_equals(result.tables["foci"].cells, "t-foci.csv")


def test_stored_projects_run(cli):
    projects = sorted((Path(__file__).parents[1] / "stored").rglob("*.cellreel"))
    cli("run", projects[0], "--table", "t.csv", "--frames", "0:1")
    assert_table_equals(cellreel.run(projects[0], frames=(0, 1)).cells, "t.csv")


def test_labels_from_an_array_equal_those_from_a_file(cli, movie, labels):
    tifffile.imwrite("in.tif", movie)
    tifffile.imwrite("masks.tif", labels)
    cli("run", "in.tif", "--labels", "masks.tif", "--recipe", '{"stages": [{"type": "track"}]}', "--table", "t.csv")
    for given in ("masks.tif", labels.astype(np.int64), list(labels)):
        assert_table_equals(cellreel.run(movie, [{"type": "track"}], labels=given).cells, "t.csv")
    assert list(cellreel.run(movie, labels=labels[0]).by_frame["count"]) == [9] * 5


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u2", ">u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", ">f8", "g"])
def test_any_type_and_stride_goes_in(dtype):
    pixels = np.random.default_rng(0).integers(0, 2 if dtype == "?" else 100, (3, 40, 50)).astype(dtype)
    record = np.zeros(pixels.shape, [("pad", "u1"), ("value", dtype)])
    record["value"] = pixels
    repeated = np.broadcast_to(pixels[0], pixels.shape)
    for view in (
        pixels[0],
        pixels[::-1, ::2, ::-3],
        np.asfortranarray(pixels),
        record["value"],
        repeated,
        pixels[:, :1],
    ):
        expected = ndimage.median_filter(view.astype("f4"), 5, mode="nearest", axes=(-2, -1))
        assert np.array_equal(cellreel.apply("median", view, radius=2), expected * (255 if dtype == "?" else 1))


def test_every_stage_gives_what_its_recipe_does(cli, movie, labels):
    tifffile.imwrite("grey.tif", movie)
    tifffile.imwrite("labels.tif", labels)
    starts = {
        "grey": ("grey.tif", [], movie),
        "mask": ("labels.tif", [{"type": "threshold", "id": "a", "method": "manual", "value": 0.5}], labels > 0),
        "labels": ("labels.tif", [{"type": "as_labels", "id": "a"}], labels.astype("i4")),
    }
    for name, stage in cellreel.stages().items():
        needs_tracks = name in ("traces", "phases", "growth", "diffusion")
        if not stage["input"] or needs_tracks or name in ("combine", "propagate", "cellpose"):
            continue
        file, before, array = starts[stage["input"][0]]
        recipe = json.dumps({"stages": [*before, {"type": name}]})
        cli("run", file, "--recipe", recipe, "--all-pixels", "--out", "out.tif", "--overwrite")
        assert np.array_equal(cellreel.apply(name, array), tifffile.imread("out.tif")), name


def test_parameters_take_arrays_and_matrices(movie, labels):
    grown = cellreel.apply("propagate", movie, seeds=labels, within=np.ones(movie.shape, bool))
    assert grown.min() > 0 and np.array_equal(grown[labels > 0], labels[labels > 0])
    assert np.array_equal(cellreel.apply("combine", movie, with_=movie / 2, operation="subtract"), movie / 2)
    assert cellreel.apply("resample", labels[0], factor=2, holds="labels").shape == (250, 262)
    mixed = np.stack([movie[0] + 0.5 * movie[1], movie[1]], axis=-1)
    amount = cellreel.apply("unmix", mixed, axes="yxc", matrix=[[1, 0], [0.5, 1]], background=0)
    assert np.allclose(amount, movie[0], atol=0.01)


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: cellreel.open("absent.tif"), ("info", "absent.tif")),
        (lambda: cellreel.open(os.fsdecode(b"caf\xe9.tif")), ("info", os.fsdecode(b"caf\xe9.tif"))),
        (lambda: cellreel.open("demo:sheet", 4), ("info", "demo:sheet", "--position", 4)),
        (lambda: cellreel.run("demo:sheet", "nucli"), ("run", "demo:sheet", "--recipe", "nucli")),
        (
            lambda: cellreel.apply("median", np.ones((4, 4)), radius=-1),
            ("run", "demo:sheet", "--recipe", '{"stages": [{"type": "median"}]}', "--set", "median.radius=-1"),
        ),
    ],
)
def test_errors_have_the_command_lines_message(cli, call, words):
    cli(*words, status=1)
    with pytest.raises(cellreel.Error) as caught:
        call()
    assert cli.messages == f"cellreel-cli: {caught.value}\n"


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: cellreel.apply("median", np.ones(5)), "2 to 5 axes"),
        (lambda: cellreel.apply("median", np.ones((0, 5))), "empty"),
        (lambda: cellreel.apply("median", np.ones((5, 5), complex)), "real numbers"),
        (lambda: cellreel.apply("median", None), "real numbers"),
        (lambda: cellreel.apply("median", np.ones((50, 50, 3))), "axes='yxc'"),
        (lambda: cellreel.apply("median", np.ones((5, 5)), axes="tyx"), "axes must name"),
        (lambda: cellreel.apply("median", np.broadcast_to(1, (2, 40000))), "32768"),
        (lambda: cellreel.apply("medain", np.ones((5, 5))), "no stage type"),
        (lambda: cellreel.apply("median", np.ones((5, 5)), size=3), "no parameter 'size'"),
        (lambda: cellreel.apply("label", np.full((5, 5), 0.5)), "needs a mask|must be a mask"),
        (lambda: cellreel.apply("grow_cells", np.full((5, 5), -1)), "whole numbers"),
        (lambda: cellreel.apply("combine", np.ones((5, 5)), with_=np.ones((6, 5))), "size"),
        (lambda: cellreel.run([np.ones((5, 5)), np.ones((6, 5))], "nuclei"), "one array"),
        (lambda: cellreel.run(np.ones((5, 5))), "Name a recipe"),
        (lambda: cellreel.run(np.ones((5, 5)), labels=np.ones((6, 5))), "do not fit"),
        (lambda: cellreel.run(np.ones((5, 5)), "nuclei", backend="tpu"), "auto, cpu or gpu"),
        (lambda: cellreel.run(np.ones((5, 5)), "nuclei", pixel_size=-1), "pixel_size"),
        (lambda: cellreel.run(np.ones((5, 5)), "nuclei", frames=(3, 1)), "no frames"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(cellreel.Error, match=cause):
        call()


def test_a_long_call_lets_threads_run_shows_progress_and_stops_on_ctrl_c(movie):
    endless = np.broadcast_to(movie[0], (1_000_000, *movie[0].shape))
    shares = []
    under_way = threading.Event()

    def note(step, share):
        shares.append(share)
        if share > 0:
            under_way.set()

    def interrupt():
        under_way.wait()
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        cellreel.run(endless, [{"type": "nlm"}, {"type": "crop", "width": 2, "height": 2}], progress=note)
    assert 0 < shares[-1] < 1
    assert cellreel.apply("invert", np.zeros((2, 2), bool)).all()


def test_a_result_holds_no_reference_to_its_input(movie, labels):
    arrays = [movie.copy(), labels.copy()]
    watched = [weakref.ref(array) for array in arrays]
    result = cellreel.run(arrays[0], labels=arrays[1])
    arrays.clear()
    gc.collect()
    assert [each() for each in watched] == [None, None]
    assert np.array_equal(result.frames, labels)


def test_frames_that_would_fill_the_memory_go_to_a_file(movie, monkeypatch):
    expected = cellreel.run(movie, "nuclei").frames
    monkeypatch.setattr(os, "sysconf", lambda name: 100)
    frames = cellreel.run(movie, "nuclei").frames
    assert isinstance(frames, np.memmap) and np.array_equal(frames, expected)


def test_png_needs_no_qt_and_help_comes_from_the_descriptors(cli, movie):
    tifffile.imwrite("in.tif", movie[0])
    cli.convert("in.tif", "frame###.png")
    script = "import cellreel; print(cellreel.open('frame000.png')[0].sum(), 'Qt' in open('/proc/self/maps').read())"
    assert cli("-c", script, program=sys.executable) == f"{movie[0].sum()} False\n"
    assert list(cellreel.stages().values()) == json.loads(cli("stages", "--json"))
    assert cellreel.stage_help("median") in cli("stages", "--markdown")
    assert "cells-tracking" in cellreel.recipes()


def test_the_stubs_name_what_the_module_has():
    stubs = Path(cellreel.__file__).with_name("_native.pyi").read_text()
    for name, member in vars(cellreel._native).items():
        inner = vars(member) if isinstance(member, type) and name != "Error" else ()
        assert all(each in stubs for each in (name, *inner) if not each.startswith("_")), name


@pytest.mark.parametrize("stage", ["label", "distance", "fill_holes", "filter_cells"])
def test_a_grey_image_does_not_pass_for_a_mask_or_labels(movie, stage):
    with pytest.raises(cellreel.Error, match="gets grey"):
        cellreel.apply(stage, movie[0])


def test_labels_are_combined_with_labels_and_ones_are_a_mask(labels):
    rest = cellreel.apply("combine", labels[0], with_=labels[2], operation="without", holds="labels")
    assert np.array_equal(rest, np.where(labels[2] > 0, 0, labels[0]))
    assert np.array_equal(cellreel.apply("invert", (labels[0] > 0).astype("u1")) > 0, labels[0] == 0)


def test_labels_follow_the_movies_axes_and_masked_pixels_are_left_out(movie, labels):
    expected = cellreel.run(movie, labels=labels).cells
    turned = cellreel.run(movie.transpose(1, 2, 0), labels=labels.transpose(1, 2, 0), axes="yxt").cells
    assert np.array_equal(turned["mean_ch0"], expected["mean_ch0"])
    limit = np.median(expected["mean_ch0"])
    assert np.nanmax(cellreel.run(np.ma.masked_greater(movie, limit), labels=labels).cells["max_ch0"]) <= limit


@pytest.mark.parametrize("frames", [2, range(0, 6, 5), slice(0, 2), (0.5, 2)])
def test_frames_must_be_a_first_and_a_last(movie, frames):
    with pytest.raises(cellreel.Error, match="first and the last frame"):
        cellreel.run(movie, "nuclei", frames=frames)


def test_a_position_can_be_named_and_a_path_can_start_at_home(movie, tmp_path, monkeypatch):
    names = cellreel.open("demo:plate").position_names
    assert np.array_equal(cellreel.open("demo:plate", names[3])[0], cellreel.open("demo:plate", 3)[0])
    monkeypatch.setenv("HOME", str(tmp_path))
    tifffile.imwrite(tmp_path / "movie.tif", movie)
    assert len(cellreel.open("~/movie.tif")) == len(movie)
