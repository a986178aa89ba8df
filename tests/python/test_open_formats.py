import json
import os
import struct
import subprocess
from pathlib import Path

import imagecodecs
import numcodecs
import numpy as np
import pytest
import tifffile
import zarr
from PIL import Image
from writers import noise
from zarr import codecs

PIXELS = noise(2, 3, 2, 3)
AXES = [
    {"name": "t", "type": "time", "unit": "minute"},
    {"name": "c", "type": "channel"},
    *({"name": name, "type": "space", "unit": "nanometer"} for name in "zyx"),
]
SCALES = [
    {
        "axes": AXES,
        "datasets": [{"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [2, 1, 1, 125, 125]}]}],
        "coordinateTransformations": [{"type": "scale", "scale": [1, 1, 1, 2, 2]}],
    }
]


def test_every_sample_file_gives_its_stated_shape_calibration_and_sums(cli, data):
    for entry in json.loads((data / "formats/expected.json").read_text()):
        movie = data / "formats" / entry["file"]
        depth = ("--slices-as", "depth") if entry["slices"] > 1 else ()
        info = cli.info(movie, *depth)
        for key in info.keys() & entry.keys():
            stated = entry[key]
            assert info[key] == (pytest.approx(stated, rel=1e-5) if isinstance(stated, float) else stated), (movie, key)

        def sums(channel, z, *words, movie=movie, depth=depth):
            frames = cli.frames(movie, "--channel", channel, "--z", z, *depth, *words)
            return np.nansum(frames, axis=(1, 2), dtype=float)

        channels, slices, last = entry["channels"], entry["slices"], entry["frames"] - 1
        if "hevc" not in entry["file"]:  # decoders differ on its brightness
            ends = [*sums(0, 0, "--frames", "0:0"), *sums(channels - 1, slices - 1, "--frames", f"{last}:{last}")]
            assert ends == pytest.approx([entry["sum_first"], entry["sum_last"]], rel=0.02 * entry.get("lossy", 1e-7))
        if "sum_weighted" in entry:
            times = np.arange(last + 1)
            total = sum((1 + (times * channels + c) * slices + z) @ sums(c, z) for c, z in np.ndindex(channels, slices))
            assert total == pytest.approx(entry["sum_weighted"], rel=1e-9), movie


@pytest.mark.parametrize("dtype", ["u1", "i1", ">u2", "i2", "u4", ">i4", "i8", ">f4", "f8"])
@pytest.mark.parametrize("layout", [{}, {"compression": "lzw", "rowsperstrip": 2}, {"tile": (16, 16), "bigtiff": True}])
def test_tiff_samples(cli, dtype, layout):
    pixels = (noise(3) % 200 - (0 if "u" in dtype else 100.0)).astype(dtype)
    tifffile.imwrite("a.tif", pixels, photometric="minisblack", **layout)
    assert (cli.frames("a.tif") == pixels).all()


@pytest.mark.parametrize("compression", ["zlib", "lzw", "zstd"])
@pytest.mark.parametrize("layout", [{}, {"byteorder": ">"}, {"tile": (32, 32)}, {"rowsperstrip": 7}])
@pytest.mark.parametrize("interleaved", [False, True])
def test_tiff_rows_stored_as_differences(cli, compression, layout, interleaved):
    pixels = np.random.default_rng(0).integers(0, 2**16, (3, 70, 53, 2), "u2")
    tifffile.imwrite(
        "m.tif",
        pixels if interleaved else pixels[..., 1],
        compression=compression,
        predictor=True,
        photometric="minisblack",
        planarconfig="contig" if interleaved else None,
        metadata={"axes": "TYXS" if interleaved else "TYX"},
        **layout,
    )
    np.testing.assert_array_equal(cli.frames("m.tif", "--channel", int(interleaved)), pixels[..., 1])


@pytest.mark.parametrize("axes", ["TCZ", "TZC", "CTZ", "CZT", "ZTC", "ZCT"])
@pytest.mark.parametrize("name", ["a.ome.tif", "a.tif"])
def test_every_order_of_axes(cli, axes, name):
    stored = PIXELS[0].transpose(*("TCZ".index(axis) for axis in axes), 3, 4)
    tifffile.imwrite(name, stored, photometric="minisblack", metadata={"axes": axes + "YX"})
    assert cli.holds(name, PIXELS[:1])


def test_an_ome_set_survives_renaming_and_names_a_lost_file(cli):
    planes = "".join(f'<TiffData FirstT="{t}"><UUID FileName="{t}.ome.tif">u{t}</UUID></TiffData>' for t in range(3))
    for t in range(3):
        xml = f"""<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="u{t}"><Image>
          <Pixels SizeT="3">{planes}</Pixels></Image></OME>"""
        tifffile.imwrite(f"{t}.ome.tif", PIXELS[0, t, 0, 0], description=xml, metadata=None)
    os.rename("1.ome.tif", "renamed.ome.tif")
    assert cli.holds("0.ome.tif", PIXELS[:1, :, :1, :1])
    os.remove("renamed.ome.tif")
    assert cli.info("0.ome.tif")["missing_frames"] == [1]
    assert "1.ome.tif" in cli.messages


@pytest.mark.parametrize(
    ("version", "options"),
    [
        (2, {"compressors": numcodecs.Blosc("zstd")}),
        (2, {"compressors": numcodecs.Zlib(), "order": "F", "dtype": ">u2"}),
        (2, {"compressors": None, "chunk_key_encoding": {"name": "v2", "separator": "/"}}),
        (3, {"compressors": [codecs.GzipCodec(), codecs.Crc32cCodec()], "serializer": codecs.BytesCodec(endian="big")}),
        (3, {"filters": [codecs.TransposeCodec(order=(4, 0, 1, 3, 2))], "compressors": codecs.BloscCodec()}),
        (3, {"shards": {"shape": (2, 2, 2, 4, 6), "index_location": "start"}}),
    ],
)
def test_zarr_plates(cli, version, options):
    pixels = PIXELS.copy()
    pixels[:, :, :, :, :2, :3] = 7  # chunks of the fill value are not stored

    def describe(group, keys):
        group.attrs.update({"ome": keys} if version == 3 else keys)

    plate = zarr.open_group("plate.ome.zarr", mode="w", zarr_format=version)
    describe(plate, {"plate": {"wells": [{"path": "A/1"}, {"path": "B/1"}]}})
    for row, image in zip("AB", pixels, strict=True):
        describe(plate.create_group(f"{row}/1"), {"well": {"images": [{"path": "0"}]}})
        field = plate.create_group(f"{row}/1/0")
        describe(field, {"multiscales": SCALES})
        settings = {"dtype": "u2", "chunks": (2, 1, 2, 2, 3), "fill_value": 7} | options
        field.create_array("0", shape=image.shape, **settings)[:] = image
    assert cli.holds("plate.ome.zarr", pixels)
    info = cli.info("plate.ome.zarr")
    assert (info["pixel_size_um"], info["frame_interval_s"]) == (0.25, 120)
    assert info["position_names"] == ["A/1/0", "B/1/0"]


@pytest.mark.parametrize(
    "name",
    [
        lambda p, t, c, z: f"exp_w{c + 1}{['DAPI', 'GFP 488'][c]}_s{p + 1}_t{t + 9}_z{z}.TIF",
        lambda p, t, c, z: f"img_channel{c:03}_position{p:03}_time{t:09}_z{z:03}.tif",
        lambda p, t, c, z: f"Pos{p}/img_{t:09}_{['Cy5', 'FITC'][c]}_{z:03}.tif",
        lambda p, t, c, z: f"细胞 µt{t + 1:02}xy{p + 1}z{z + 1}c{c + 1}.tif".replace("µ", "µ "),
        lambda p, t, c, z: f"r02c0{p + 1}f01p0{z + 1}-ch{c + 1}sk{t + 9}fk1fl1.tiff",
        lambda p, t, c, z: f"plate_{'BC'[p]}03_{['gfp', 'phase'][c]}_Z{z}_{t + 9}.png",
    ],
)
def test_folders_take_their_axes_from_the_names(cli, name):
    for place in np.ndindex(PIXELS.shape[:4]):
        path = Path("movie") / name(*place)
        path.parent.mkdir(parents=True, exist_ok=True)
        imagecodecs.imwrite(path, PIXELS[place], codec="png" if path.suffix == ".png" else "tiff")
    for stray in ("Thumbs.db", "._" + path.name, "notes.txt", "overview" + path.suffix):
        (path.parent / stray).write_text("stray")
    assert cli.holds("movie", PIXELS)


def test_one_numbered_frame_offers_its_sequence(cli):
    for p, t in np.ndindex(2, 3):
        tifffile.imwrite(f"{['control', 'drug'][p]} {t + 9}.tif", PIXELS[p, t, 0, 0])
    assert cli.shape("drug 10.tif") == (1, 1, 1, 1)
    assert "one of 3 files" in cli.messages
    assert (cli.frames("drug 10.tif", "--sequence") == PIXELS[1, :, 0, 0]).all()
    assert cli.info(".")["position_names"] == ["control", "drug"]


def test_a_folder_with_a_gap_and_a_half_written_end(cli):
    for t, c in np.ndindex(4, 2):
        tifffile.imwrite(f"a_t{t}_c{c}.tif", PIXELS[0, 0, c, 0])
    os.remove("a_t1_c1.tif")
    os.remove("a_t3_c0.tif")
    os.truncate("a_t3_c1.tif", 100)
    info = cli.info(".", "--channel", 1)
    assert (info["frames"], info["missing_frames"]) == (3, [1])
    assert "cut short" in cli.messages


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264 -qp 4 -g 7 -bf 3 -x264-params open-gop=1"),
        ("a.avi", "libx264 -qp 4 -g 7 -bf 2"),
        ("b.avi", "mpeg4 -q 1 -g 7 -bf 2"),
        ("b.mp4", "libx265 -x265-params keyint=8:qp=4"),
        ("c:1.avi", "ffv1 -g 5"),
        ("palette.avi", "rawvideo -vf split[a][b];[a]palettegen=reserve_transparent=0[p];[b][p]paletteuse"),
    ],
)
def test_video_seeks_exactly(cli, name, codec):
    frames = np.zeros((30, 64, 64), "u1")
    for t, frame in enumerate(frames):
        frame[:, 2 * t : 2 * t + 4] = 200
    lossless = {"ffv1": "gray", "rawvideo": "pal8"}.get(codec.split()[0])
    line = f"ffmpeg -f rawvideo -pix_fmt gray -s 64x64 -i - -c:v {codec} -pix_fmt {lossless or 'yuv420p'} file:{name}"
    subprocess.run(line.split(), input=frames.tobytes(), capture_output=True, check=True)
    played = cli.frames(name)
    assert np.abs(played.astype(int) - frames).max() <= (0 if lossless else 30)
    assert ("with loss" in cli.messages) != bool(lossless)
    for t in range(30):
        assert (cli.frames(name, "--frames", f"{t}:{t}")[0] == played[t]).all(), t


def test_input_past_a_limit_is_refused_with_the_limit(cli):
    ome = '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image><Pixels {}/></Image></OME>'
    for description, limit in [
        (ome.format('SizeT="2000000000" SizeZ="2000000000"'), "2000000 planes"),
        (ome.format('SizeC="5000"'), "4096 channels"),
        (ome.format("/>" + "<a/>" * 3_000_000 + "<a"), "3000000 tags"),
        ("ImageJ=\nimages=2000001\n", "2000000 planes"),
        ("x" * (65 << 20), "64"),
    ]:
        tifffile.imwrite("a.tif", PIXELS[0, 0, 0, 0], description=description, metadata=None)
        assert limit in cli.refusal("a.tif")
    tifffile.imwrite("a.tif", np.zeros((1, 32769), "u1"))
    assert "32768" in cli.refusal("a.tif")
    tags = b"".join(struct.pack("<HHII", tag, 4, 1, n) for tag, n in ((256, 1), (257, 1), (258, 8), (273, 8), (279, 1)))
    links = [*range(16 + 66, 16 + 66 * 1_000_001, 66), 0]
    Path("a.tif").write_bytes(b"II*\0\x10" + bytes(11) + b"".join(b"\5\0" + tags + struct.pack("<I", n) for n in links))
    assert "1000000 pages" in cli.refusal("a.tif")
    Path("a.zarr").mkdir()
    Path("a.zarr/zarr.json").write_text("[" * 100_000)
    assert "32 levels" in cli.refusal("a.zarr")


@pytest.mark.parametrize(
    ("mode", "bits"),
    [("1", 1), ("L", 8), ("LA", 8), ("I;16", 16), ("P", 2), ("P", 4), ("P", 8), ("RGB", 8), ("RGBA", 8)],
)
def test_every_kind_of_png_has_the_values_that_pillow_reads(cli, mode, bits):
    colours = np.random.default_rng(0).integers(0, 256, (9, 13, 3), "u1")
    picture = (
        Image.fromarray(colours).quantize(2**bits)
        if mode == "P"
        else Image.fromarray(colours).convert(mode.replace("I;16", "L"))
    )
    picture = Image.fromarray(colours[..., 0] * np.uint16(201)) if bits == 16 else picture
    picture.save("a.png", bits=bits)
    grey = mode in ("1", "L", "I;16")
    expected = np.atleast_3d(picture if bits == 16 else picture.convert("L" if grey else "RGB"))
    assert cli.holds("a.png", expected.transpose(2, 0, 1)[None, None, :, None])


@pytest.mark.parametrize(
    ("name", "shape", "kind"), [("a.png", (9, 13, 4), "u2"), ("a.jpg", (40, 50, 1), "u1"), ("a.jpg", (40, 50, 3), "u1")]
)
def test_deep_colour_and_jpeg_have_the_values_that_imagecodecs_reads(cli, name, shape, kind):
    imagecodecs.imwrite(name, np.random.default_rng(0).integers(0, np.iinfo(kind).max, shape, kind).squeeze())
    expected = np.atleast_3d(imagecodecs.imread(name))[..., :3]
    assert cli.holds(name, expected.transpose(2, 0, 1)[None, None, :, None])
