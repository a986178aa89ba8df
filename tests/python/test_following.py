"""`--follow` reads a movie while it is written, warns in time, and ends in the results of the finished movie."""

import io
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


def zarr_store(movie, planned):
    group = zarr.open_group("movie", mode="w", zarr_format=2)
    group.attrs["multiscales"] = [{"axes": [{"name": name} for name in "tcyx"], "datasets": [{"path": "0"}]}]
    array = group.create_array("0", shape=(planned, *movie.shape[1:]), dtype="u2", chunks=(1, 1, 110, 220))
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
        (lambda movie: zarr_store(movie, FRAMES), ()),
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
