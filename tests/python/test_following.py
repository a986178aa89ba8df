"""`--follow` reads a movie while it is written, warns in time, and ends in the results of the finished movie."""

import io
import itertools
import json
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
import zarr
from scenes import disks_at, glow, photograph, scattered
from scipy import ndimage
from writers import ndtiff

FRAMES = 14
BLURRED_FROM = 11


@pytest.fixture(scope="module")
def movie():
    """Two channels of nuclei. Each frame has a count of its own, which a half-read frame would miss."""
    chance = np.random.default_rng(0)
    centres = scattered(chance, 5, 44)[::-1]
    frames = []
    for frame in range(FRAMES):
        light = glow(chance, disks_at((220, 220), centres[: 10 + frame], 10), 20)
        light = ndimage.gaussian_filter(light, 4 * (frame >= BLURRED_FROM))
        frames.append([photograph(chance, light), photograph(chance, light / 2)])
    return np.array(frames)


def in_halves(path, content, start=0):
    """Writes from `start` on, and pauses in the middle."""
    with open(path, "r+b" if Path(path).exists() else "wb") as file:
        file.seek(start)
        file.write(content[: len(content) // 2])
        file.flush()
        yield "half"
        file.write(content[len(content) // 2 :])


def as_tiff(pixels):
    stream = io.BytesIO()
    tifffile.imwrite(stream, pixels)
    return stream.getvalue()


def folder(movie):
    Path("movie").mkdir()
    for frame, channels in enumerate(movie):
        Path(f"movie/t{frame}_c0.tif").write_bytes(as_tiff(channels[0]))
        yield from in_halves(f"movie/t{frame}_c1.tif", as_tiff(channels[1]))
        yield frame


def appended_tiff(movie):
    for frame, channels in enumerate(movie):
        tifffile.imwrite("movie", channels[0], append=True, metadata=None, compression="zlib")
        yield "half"
        tifffile.imwrite("movie", channels[1], append=True, metadata=None, compression="zlib")
        yield frame


def tiff_with_late_directories(movie):
    with tifffile.TiffWriter("movie") as writer:
        for frame, channels in enumerate(movie):
            writer.write(channels[0], contiguous=True)
            writer.filehandle.flush()
            yield frame


def ndtiff_folder(movie):
    Path("movie").mkdir()
    written = 0
    for frame in range(FRAMES):
        index, stack = ndtiff(movie[None, : frame + 1, :, None])
        with open("movie/NDTiff.index", "ab") as file:
            file.write(index[file.tell() : -50])
        yield from in_halves("movie/run_NDTiffStack.tif", stack[written:], written)
        written = len(stack)
        yield frame


def zarr_store(movie, planned, version=2, **layout):
    group = zarr.open_group("movie", mode="w", zarr_format=version)
    group.attrs["multiscales"] = [{"axes": [{"name": name} for name in "tcyx"], "datasets": [{"path": "0"}]}]
    array = group.create_array("0", shape=(planned, *movie.shape[1:]), dtype="u2", chunks=(1, 1, 110, 220), **layout)
    for frame, channels in enumerate(movie):
        array.resize((max(planned, frame + 1), *movie.shape[1:]))
        array[frame, :, 110:] = channels[:, 110:]
        yield "half"
        array[frame, :, :110] = channels[:, :110]
        yield frame


def follow(cli, *words):
    return subprocess.Popen(
        [cli.program, "run", "movie", *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def lines_until(process, start):
    lines = []
    while not lines or not lines[-1].startswith(start):
        lines.append(process.stderr.readline())
        assert lines[-1], lines
    return lines


@pytest.mark.parametrize(
    "record, options",
    [
        (folder, ()),
        (appended_tiff, ("--stack-channels", "2")),
        (tiff_with_late_directories, ()),
        (ndtiff_folder, ()),
        (lambda movie: zarr_store(movie, 0), ()),
        (lambda movie: zarr_store(movie, FRAMES, 3, shards=(1, 2, 220, 220), fill_value=7), ()),
    ],
)
def test_frames_are_reported_whole_and_the_tables_are_those_of_the_finished_movie(cli, movie, record, options):
    words = ("--recipe", "nuclei-tracking", *options)
    process = follow(cli, *words, "--follow", "3", "--table", "live.csv", "--out", "live.tif")
    lines, frame = [], 0
    for step in record(movie):
        if step == "half":
            time.sleep(0.7 if frame in (4, 10) else 0)
            continue
        frame = step + 1
        if step in (3, 8, 9, 10, BLURRED_FROM):
            lines += lines_until(process, "Warning" if step == BLURRED_FROM else f"Frame {step}:")
    assert f"Blurred, or out of focus: frame {BLURRED_FROM}" in lines[-1]
    assert not re.search("cut short|lacks", "".join(lines))
    counts = [int(line.split()[2]) for line in lines if line.startswith("Frame")]
    assert counts[:BLURRED_FROM] == list(range(10, 10 + BLURRED_FROM))

    rest = process.stderr.read()
    assert process.wait() == 0, rest
    assert "Warning" not in rest and f"Frame {FRAMES - 1}" in rest
    assert process.stdout.read() == cli("run", "movie", *words, "--table", "done.csv", "--out", "done.tif")
    assert len(pd.read_csv("live-frames.csv")) == FRAMES
    for table in ("", "-frames", "-tracks", "-msd"):
        assert Path(f"live{table}.csv").read_text() == Path(f"done{table}.csv").read_text()
    assert (tifffile.imread("live.tif") == tifffile.imread("done.tif")).all()


def test_focus_that_drifts_away_slowly_is_warned_of(cli):
    chance = np.random.default_rng(0)
    light = glow(chance, disks_at((220, 220), scattered(chance, 5, 44), 10), 20)
    tifffile.imwrite("movie", np.array([photograph(chance, ndimage.gaussian_filter(light, t / 8)) for t in range(60)]))
    cli("run", "movie", "--recipe", "nuclei", "--follow", "0.5", "--frames", "0:0")
    first = re.search(r"Warning: Blurred, or out of focus: frame (\d+)", cli.messages)
    assert 10 < int(first[1]) < 45


@pytest.mark.parametrize("name", ["nuclei-movie", "phase-movie"])
def test_sound_recordings_draw_no_warning_of_focus(cli, data, name):
    cli.convert(data / "movies" / name / "images", "out.tif", "--follow", "0.5", "--frames", "0:0")
    assert "Frame 5" in cli.messages and "Blurred" not in cli.messages


def test_a_frame_that_is_written_slowly_keeps_it_waiting(cli, movie):
    Path("movie").mkdir()
    Path("movie/t0.tif").write_bytes(as_tiff(movie[0, 0]))
    content = as_tiff(movie[1, 0])
    with open("movie/t1.tif", "wb", buffering=0) as file:
        process = follow(cli, "--recipe", "nuclei", "--follow", "1.5", "--table", "t.csv")
        for start in range(0, len(content), 4000):
            file.write(content[start : start + 4000])
            time.sleep(0.15)
    assert process.wait() == 0
    assert list(pd.read_csv("t-frames.csv")["count"]) == [10, 11]


def test_mistakes_show_at_the_start_of_a_recording(cli, movie):
    tifffile.imwrite("movie", movie[:2, 0])
    Path("t.csv").write_text("mine")
    cli("run", "movie", "--recipe", "nuclei", "--follow", "1h", "--table", "t.csv", status=1)
    assert "t.csv" in cli.messages and Path("t.csv").read_text() == "mine"
    cli("run", "movie", "--recipe", "nuclei", "--follow", "soon", status=2)
    cli("run", "nothing", "--recipe", "nuclei", "--follow", "0.3", status=1)
    assert "Cannot open 'nothing'" in cli.messages

    process = follow(cli, "--recipe", "nuclei", "--channel", "3", "--follow", "1h", "--table", "new.csv")
    assert "no channel 3" in lines_until(process, "Note")[-1]
    process.send_signal(signal.SIGINT)
    assert process.wait() == 1
    assert not Path("new.csv").exists()


def test_a_name_that_is_taken_is_refused_before_the_first_frame(cli):
    Path("t.csv").write_text("mine")
    cli("run", "movie", "--recipe", "nuclei", "--follow", "1h", "--table", "t.csv", status=1)
    assert "t.csv" in cli.messages


def count_in(lines):
    return int(lines[-1].split()[2])


def test_a_damaged_frame_is_passed_over(cli, movie):
    Path("movie").mkdir()
    for frame in range(6):
        Path(f"movie/t{frame}.tif").write_bytes(as_tiff(movie[frame, 0]) if frame != 3 else b"")
    cli("run", "movie", "--recipe", "nuclei", "--follow", "0.5", "--table", "t.csv", status=1)
    assert "Frame 3 is passed over" in cli.messages
    assert re.findall(r"Frame \d: (\w+)", cli.messages) == ["10", "11", "12", "not", "14", "15"]
    marked = {"stages": [{"type": "threshold"}], "markup": {"bad_frames": [3]}}
    cli("run", "movie", "--recipe", json.dumps(marked), "--table", "t.csv")
    assert pd.read_csv("t-frames.csv")["count"].isna().tolist() == [frame == 3 for frame in range(6)]


def test_a_channel_that_comes_later_and_sorts_first_starts_the_analysis_again(cli, movie):
    Path("movie").mkdir()
    tifffile.imwrite("movie/img_000000000_GFP_000.tif", movie[9, 0])
    process = follow(cli, "--recipe", "nuclei", "--follow", "1h")
    assert count_in(lines_until(process, "Frame 0")) == 19
    for name, frame in {"0_DAPI": 0, "1_GFP": 9, "1_DAPI": 1}.items():
        tifffile.imwrite(f"movie/img_00000000{name}_000.tif", movie[frame, 0])
    lines = lines_until(process, "Frame 1")
    process.kill()
    assert "starts again" in lines[0] and "2 channels; the first is used" in "".join(lines)
    assert [count_in(lines[:-1]), count_in(lines)] == [10, 11]


def test_a_recording_that_is_made_again_is_analysed_again(cli, movie):
    Path("movie").mkdir()
    tifffile.imwrite("movie/t0.tif", movie[5, 0])
    process = follow(cli, "--recipe", "nuclei", "--follow", "1h")
    counts = [count_in(lines_until(process, "Frame 0"))]
    tifffile.imwrite("movie/t0.tif", movie[0, 0])
    counts.append(count_in(lines_until(process, "Frame 0")))
    process.kill()
    assert counts == [15, 10]


@pytest.mark.parametrize("words", [("--recipe", "aligned.json"), ("--labels", "labels.tif")])
def test_what_holds_for_all_frames_holds_for_the_new_ones(cli, movie, words):
    stages = [{"type": "register", "reference": 1}, {"type": "threshold"}]
    Path("aligned.json").write_text(json.dumps({"stages": stages}))
    tifffile.imwrite("labels.tif", disks_at((220, 220), [(50, 50)], 10).astype("u2"))
    Path("movie").mkdir()
    process = None
    for frames in (range(8), range(8, 20)):
        for frame, channel in itertools.product(frames, (0, 1)):
            tifffile.imwrite(f"movie/t{frame:02}_c{channel}.tif", movie[frame % 10, channel])
        process = process or follow(cli, *words, "--follow", "2", "--table", "t.csv")
        assert count_in(lines_until(process, f"Frame {frames[-1]}:")) > 0
    assert process.wait() == 0


def test_a_log_beside_the_frames_does_not_keep_it_waiting(cli, movie):
    Path("movie").mkdir()
    tifffile.imwrite("movie/t0.tif", movie[0, 0])
    process = follow(cli, "--recipe", "nuclei", "--follow", "1")
    for _ in range(200):
        Path("movie/incubator.log").write_text("37.0")
        if process.poll() is None:
            time.sleep(0.1)
    assert process.poll() == 0


def test_a_skipped_number_keeps_its_gap_during_the_recording(cli, movie):
    Path("movie").mkdir()
    for frame in (0, 1, 2, 4):
        tifffile.imwrite(f"movie/t{frame}.tif", movie[frame, 0])
    process = follow(cli, "--recipe", "nuclei", "--follow", "1h")
    lines = lines_until(process, "Frame 4")
    process.kill()
    assert "Frame 3: not measured" in "".join(lines)
