import io
import random
import subprocess
from pathlib import Path

import czifile
import liffile
import mrc
import numpy as np
import pytest
import tifffile
import writers
from writers import noise

PIXELS = noise(2, 3, 2, 3)
WHOLE_FILES = {
    "a.nd2": writers.nd2(PIXELS),
    "packed.nd2": writers.nd2(PIXELS, packed=True, phases=True),
    "loops in phases.nd2": writers.nd2(PIXELS, phases=True, in_phases=True),
    "no map.nd2": writers.nd2(PIXELS, with_map=False),
    "a.lif": writers.lif(PIXELS),
    "a.dv": writers.deltavision(PIXELS),
    "channels first.dv": writers.deltavision(PIXELS, 1, ">"),
    "slices first.r3d": writers.deltavision(PIXELS, 2),
    "a.lsm": writers.lsm(PIXELS),
    "packed.lsm": writers.lsm(PIXELS, lzw=True),
    "a_MMStack.ome.tif": writers.micro_manager(PIXELS, list(np.ndindex(2, 3, 2, 3)), 3),
    "crashed.tif": writers.micro_manager(PIXELS, list(np.ndindex(2, 3, 2, 3)), 3, indexed=False),
} | {f"packed{kind}.czi": writers.czi(PIXELS, kind) for kind in (0, 2, 4, 5, 6)}


@pytest.mark.parametrize("name", WHOLE_FILES)
def test_axes_pixels_and_times(cli, name):
    Path(name).write_bytes(WHOLE_FILES[name])
    assert cli.holds(name, PIXELS)
    info = cli.info(name)
    assert info["pixel_size_um"] == pytest.approx(0.25)
    assert info["frame_times_s"] == pytest.approx([0, 11, 24])
    assert info["frame_interval_s"] == pytest.approx(12)


def test_other_readers_agree_with_the_generated_files():
    with czifile.CziFile(io.BytesIO(WHOLE_FILES["packed0.czi"])) as file:
        assert file.subblock_directory[-2].data_segment().data(raw=True) == PIXELS[0, 0, 0, 0, :, 3:].tobytes()
    with liffile.LifFile(io.BytesIO(writers.lif(PIXELS, padding=0))) as file:
        assert file.images[1].sizes == {"Z": 3, "C": 2, "T": 3, "Y": 5, "X": 7}
    assert (tifffile.imread(io.BytesIO(writers.stk(PIXELS[0, :, 0, 0]))) == PIXELS[0, :, 0, 0]).all()


@pytest.mark.parametrize("order", range(3))
def test_another_reader_agrees_with_the_generated_deltavision_file(cli, order):
    Path("a.dv").write_bytes(writers.deltavision(PIXELS[:1], order))
    with mrc.DVFile("a.dv") as file:
        planes = file.asarray(squeeze=False).transpose([file.axes.index(axis) for axis in "TCZYX"])
        assert (planes[..., ::-1, :] == PIXELS[0]).all()


def test_imaris(cli):
    whole = writers.imaris(PIXELS[0])
    Path("a.ims").write_bytes(whole)
    assert cli.holds("a.ims", PIXELS[:1])
    info = cli.info("a.ims")
    assert info["pixel_size_um"] == pytest.approx(0.25)
    assert (info["frame_times_s"], info["channel_names"]) == ([0, 11, 24], ["Dye 0", "Dye 1"])
    Path("a.ims").write_bytes(whole[:-500])
    assert "cut short" in cli.refusal("a.ims")


@pytest.mark.parametrize("name", ["all.tif", "all.ome.tif", "all.ome.zarr"])
def test_all_channels_and_slices_are_written_as_recorded(cli, name):
    Path("a.czi").write_bytes(writers.czi(PIXELS[:1], skip={(1, 1)}))
    cli.convert("a.czi", name, "--channel", "all", "--z", "ALL")
    assert cli.shape(name) == (1, 3, 2, 3)
    assert cli.info(name)["frame_times_s"] == pytest.approx([0, 11, 24])
    assert (cli.frames(name, "--channel", 0, "--z", 2) == PIXELS[0, :, 0, 2]).all()
    assert "never acquired" not in cli.messages
    assert (cli.frames(name, "--channel", 1, "--z", 1)[::2] == PIXELS[0, ::2, 1, 1]).all()
    assert "never acquired" in cli.messages
    if name.endswith("tif"):
        assert (tifffile.imread(name)[0] == PIXELS[0, 0].swapaxes(0, 1)).all()
    cli("run", "a.czi", "--recipe", "nuclei", "--channel", "all", "--out", "masks.tif", status=1)
    assert "one channel" in cli.messages


def test_metamorph_stacks_are_time_or_depth(cli):
    Path("time.stk").write_bytes(writers.stk(PIXELS[0, :, 0, 0]))
    assert cli.holds("time.stk", PIXELS[:1, :, :1, :1])
    assert cli.info("time.stk")["frame_times_s"] == pytest.approx([0, 11, 24], abs=1e-3), "across midnight"
    assert cli.info("time.stk")["pixel_size_um"] == 0.25
    Path("depth.stk").write_bytes(writers.stk(PIXELS[0, 0, 0], z_step=2))
    assert cli.holds("depth.stk", PIXELS[:1, :1, :1])


def test_a_stopped_micro_manager_run_spans_its_files_and_invents_no_frames(cli):
    places = [(p, t, c, 0) for p, t, c in np.ndindex(2, 3, 2) if (t, c) != (2, 1)]
    for name, part in {"Pos0": places[:3], "Pos0_1": places[3:5], "Pos1": places[5:]}.items():
        Path(f"run_MMStack_{name}.ome.tif").write_bytes(writers.micro_manager(PIXELS, part, 100))
    assert cli.holds("run_MMStack_Pos0_1.ome.tif", PIXELS[:, :2, :, :1])
    assert "2 of its 100 frames" in cli.messages
    assert (cli.frames("run_MMStack_Pos1.ome.tif") == PIXELS[1, :2, 0, 0]).all(), "the file's own position"
    assert cli.info(".")["channel_names"] == ["DAPI", "GFP"]


def test_a_plane_that_was_never_acquired_stays_missing(cli):
    Path("gap.czi").write_bytes(writers.czi(PIXELS, skip={(1, 1)}))
    assert cli.info("gap.czi")["missing_frames"] == []
    assert cli.info("gap.czi", "--channel", 1)["missing_frames"] == [1]
    for out in ("a.tif", "a.ome.tif", "a.ome.zarr", "frames"):
        cli.convert("gap.czi", out, "--channel", 1)
        assert "never acquired" in cli.messages
        assert cli.info(out)["missing_frames"] == [1]
    cli("run", "gap.czi", "--channel", 1, "--out", "m.tif", "--recipe", '{"stages":[{"type":"mean_xyt","radius":0}]}')
    means = tifffile.imread("m.tif")
    assert np.isnan(means[1]).all()
    assert np.allclose(means[0], PIXELS[0, 0, 1, 0]), "no darkness leaks into the neighbours"


@pytest.mark.parametrize("write", [writers.nd2, writers.czi, writers.lif, writers.lsm, writers.stk])
def test_a_recording_cut_anywhere_gives_whole_frames_with_a_notice_or_an_error(cli, write):
    pixels = noise(1, 6, 2, 1)
    content = write(pixels[0, :, 0, 0] if write is writers.stk else pixels)
    counts = set()
    for length in range(1, len(content), len(content) // 30):
        Path("cut").write_bytes(content[:length])
        if subprocess.run([cli.program, "info", "cut"], capture_output=True).returncode != 0:
            assert "'cut'" in cli.refusal("cut")
            continue
        frames = cli.frames("cut")
        assert (frames == pixels[0, : len(frames), 0, 0]).all()
        assert len(frames) == 6 or "cut short" in cli.messages
        counts.add(len(frames))
    assert len(counts) > 1 or write is writers.lif, "a LIF may store its channels one after another"


def test_variants_that_cannot_be_read_are_refused_by_name(cli):
    for content, name in [
        (writers.czi(PIXELS, 7), "compression 7"),
        (WHOLE_FILES["a.nd2"].replace(b"Ver3", b"Ver2"), "version 3"),
        (b"\0\0\0\x0cjP  \r\n" + bytes(99), "JPEG 2000"),
        (WHOLE_FILES["a.lif"].replace('DimID="3"'.encode("utf-16le"), 'DimID="6"'.encode("utf-16le")), "axis 6"),
    ]:
        Path("file").write_bytes(content)
        assert name in cli.refusal("file")
        assert "TIFF" in cli.messages, "it says what to do"


def test_damaged_jpeg_xr_and_hdf5_never_crash(cli):
    chance = random.Random(5)
    czi, imaris = writers.czi(PIXELS[:1, :1, :1, :1], 4), writers.imaris(PIXELS[0])
    start = czi.index(b"II\xbc")
    for whole, places in ((czi, range(start, start + 220)), (imaris, np.frombuffer(imaris, "u1").nonzero()[0])):
        for _ in range(40):
            content = bytearray(whole)
            for _ in range(3):
                content[chance.choice(places)] = chance.randrange(256)
            Path("damaged").write_bytes(content)
            line = [cli.program, "run", "damaged", "--recipe", '{"stages": []}', "--frames", "0:0"]
            assert subprocess.run(line, capture_output=True, timeout=60).returncode in (0, 1)


def test_damaged_files_never_crash_or_hang(cli):
    chance = random.Random(5)
    for sample in writers.write_samples(Path("samples")):
        for _ in range(12):
            content = bytearray(sample.read_bytes())
            for _ in range(chance.randint(1, 6)):
                content[chance.randrange(len(content))] = chance.choice([0, 1, 127, 255, chance.randrange(256)])
            Path("damaged").write_bytes(content)
            line = [cli.program, "run", "damaged", "--recipe", '{"stages": []}', "--frames", "0:0"]
            done = subprocess.run(line, capture_output=True, timeout=60)
            assert done.returncode in (0, 1), sample
            assert b"std::" not in done.stderr and b"range_check" not in done.stderr, sample
