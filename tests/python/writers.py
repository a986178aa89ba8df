"""Writes small files in the vendors' formats. Pixels are by position, time, channel, slice, y and x.

Run it with a folder to fill that with one file of each kind, as seeds for the fuzzers.
"""

import io
import json
import sys
import zlib
from datetime import datetime, timedelta
from pathlib import Path
from struct import pack, pack_into

import h5py
import imagecodecs
import numpy as np
import tifffile


def noise(*shape, dtype="<u2"):
    return np.random.default_rng(1).integers(1, 250 if dtype == "u1" else 4000, (*shape, 5, 7)).astype(dtype)


def stamp(frame):
    """Uneven times, in seconds."""
    return 10.0 * frame + frame * frame


def nd2_item(name, value):
    head = bytes([len(name) + 1]) + (name + "\0").encode("utf-16le")
    if isinstance(value, float):
        return b"\x06" + head + pack("<d", value)
    if isinstance(value, int):
        return b"\x03" + head + pack("<I", value)
    if isinstance(value, str):
        return b"\x08" + head + (value + "\0").encode("utf-16le")
    if isinstance(value, bytes):
        return b"\x09" + head + pack("<Q", len(value)) + value
    children = value.items() if isinstance(value, dict) else [("", child) for child in value]
    body = b"".join(nd2_item(*child) for child in children)
    return b"\x0b" + head + pack("<IQ", len(value), 1 + len(head) + 12 + len(body)) + body + bytes(8 * len(value))


def nd2(pixels, packed=False, phases=False, with_map=True, in_phases=False):
    positions, frames, channels, slices, height, width = pixels.shape
    stride = width * channels * pixels.itemsize + 6
    depth = {"eType": 4, "uLoopPars": {"uiCount": slices}}
    points = [{"dPosName": name} for name in ["unticked", *(f"well {p}" for p in range(positions))]]
    places = {
        "eType": 2,
        "uLoopPars": {"uiCount": positions + 1, "Points": points},
        "pItemValid": b"\0" + b"\1" * positions,
        "ppNextLevelEx": [depth],
    }
    periods = {"pPeriod": [{"uiCount": 1}, {"uiCount": 9}, {"uiCount": frames - 1}], "pPeriodValid": b"\1\0\1"}
    time = {"eType": 8, "uLoopPars": periods} if phases else {"eType": 1, "uLoopPars": {"uiCount": frames}}
    if in_phases:
        periods["pSubLoops"] = [{"ppNextLevelEx": [{"SLxExperiment": places}]}] * 3
    else:
        time["ppNextLevelEx"] = [places]
    attributes = {"uiWidth": width, "uiHeight": height, "uiWidthBytes": stride, "uiComp": channels}
    attributes |= {"uiBpcInMemory": 8 * pixels.itemsize, "eCompression": 0 if packed else 2}
    planes = {f"a{c}": {"sDescription": f"<Dye & {c}>", "uiCompCount": 1} for c in range(channels)}
    picture = {"bCalibrated": 1, "dCalibration": 0.25, "sPicturePlanes": {"sPlaneNew": planes}}
    picture = nd2_item("SLxPictureMetadata", picture)
    chunks = {
        "ND2 FILE SIGNATURE CHUNK NAME01!": b"Ver3.0".ljust(64, b"\0"),
        "ImageAttributesLV!": nd2_item("SLxImageAttributes", attributes),
        "ImageMetadataLV!": nd2_item("SLxExperiment", time),
        "ImageMetadataSeqLV|0!": b"\x4c" + bytes(11) + zlib.compress(picture) if packed else picture,
    }
    for number, (t, p, z) in enumerate(np.ndindex(frames, positions, slices)):
        rows = b"".join(row.tobytes().ljust(stride, b"\xff") for row in np.moveaxis(pixels[p, t, :, z], 0, -1))
        chunks[f"ImageDataSeq|{number}!"] = pack("<d", 1000 * stamp(t) + p) + (zlib.compress(rows) if packed else rows)

    def chunk(name, body):
        return pack("<IIQ", 0x0ABECEDA, 32, len(body)) + name.encode().ljust(32, b"\0") + body

    file = listing = b""
    for name, body in chunks.items():
        listing += name.encode() + pack("<QQ", len(file), len(body))
        file += chunk(name, body)
    end = b"ND2 CHUNK MAP SIGNATURE 0000001!" + pack("<Q", len(file))
    return file + chunk("ND2 FILEMAP SIGNATURE NAME 0001!", listing + end) if with_map else file


def czi(pixels, compression=0, skip=()):
    """Each plane is two tiles that overlap by a column, and has a pyramid level."""

    def segment(name, body):
        return name.encode().ljust(16, b"\0") + pack("<qq", len(body), len(body)) + body

    def encoded(tile):
        split = tile.view("u1").reshape(-1, 2).T.tobytes()
        return {
            0: tile.tobytes(),
            2: imagecodecs.lzw_encode(tile.tobytes()),
            4: imagecodecs.jpegxr_encode(tile, level=1.0),
            5: imagecodecs.zstd_encode(tile.tobytes()),
            6: b"\3\1\1" + imagecodecs.zstd_encode(split),
        }.get(compression, b"")

    xml = b"""<ImageDocument><Metadata><Scaling><Items><Distance Id="X"><Value>2.5e-7</Value></Distance></Items>
      </Scaling></Metadata></ImageDocument>"""
    start = 32 + 512
    body = segment("ZISRAWMETADATA", pack("<i", len(xml)).ljust(256, b"\0") + xml)
    stamps_at = start + len(body)
    stamps = pack(f"<ii{pixels.shape[1]}d", 0, pixels.shape[1], *map(stamp, range(pixels.shape[1])))
    listed = b"A1".ljust(12, b"\0") + pack("<q", stamps_at).ljust(28, b"\0") + b"CZTIMS\0\0TimeStamps".ljust(88, b"\0")
    body += segment("ZISRAWATTACH", (pack("<i", len(stamps)).ljust(16, b"\0") + listed).ljust(256, b"\0") + stamps)
    entries = []
    for t, p, c, z in np.ndindex(*np.array(pixels.shape)[[1, 0, 2, 3]]):
        plane = pixels[p, t, c, z]
        covered = plane[:, :4].copy()
        covered[:, 3] = 0
        for m, (left, tile, scale) in enumerate([(0, covered, 1), (3, plane[:, 3:], 1), (0, plane[:2, :2], 2)]):
            if (t, c) in skip:
                continue
            axes = [("X", left - 9 + 100 * p, tile.shape[1], scale), ("Y", -3, tile.shape[0], scale)]
            axes += [(name, index, 1, 1) for name, index in zip("STCZM", (p, t, c, z, m), strict=True)]
            entry = b"DV" + pack("<iqiiB5xi", 1, start + len(body), 0, compression, scale - 1, len(axes))
            entry += b"".join(pack("<4siifi", a.encode(), first, n * by, 0, n) for a, first, n, by in axes)
            stored = encoded(np.ascontiguousarray(tile))
            body += segment("ZISRAWSUBBLOCK", (pack("<iiq", 0, 0, len(stored)) + entry).ljust(256, b"\0") + stored)
            entries.insert(0, entry)
    directory = segment("ZISRAWDIRECTORY", pack("<i", len(entries)).ljust(128, b"\0") + b"".join(entries))
    places = pack("<qqiq", start + len(body), start, 0, start + len(body) + len(directory))
    header = segment("ZISRAWFILE", (pack("<i", 1).ljust(52, b"\0") + places).ljust(512, b"\0"))
    return header + body + directory + segment("ZISRAWATTDIR", pack("<i", 1).ljust(256, b"\0") + listed)


def lif(pixels, padding=1):
    """One image for each position, stored by slice, channel, time and padded row; the blocks in reverse order."""
    elements, blocks = "", b""
    for p, image in enumerate(pixels):
        stored = np.pad(image.transpose(2, 1, 0, 3, 4), [(0, 0)] * 4 + [(0, padding)], constant_values=9).copy()
        z, c, t, y, x = stored.strides
        frames, channels, slices, height, width = image.shape
        axes = [(1, width, x, 2.5e-7, "m"), (2, height, y, 2.5e-7, "m"), (3, slices, z, 1, "m"), (4, frames, t, 9, "s")]
        described = "".join(
            f'<DimensionDescription DimID="{axis}" NumberOfElements="{n}" BytesInc="{stride}" '
            f'BitInc="0" Origin="0" Length="{-step * (n - 1)}" Unit="{unit}"/>'
            for axis, n, stride, step, unit in axes
        )
        tags = 'ChannelTag="0" NameOfMeasuredQuantity="" Unit="" LUTName="Gray" IsLUTInverted="0"'
        tags += ' Min="0" Max="4095" BitInc="0"'
        dyes = "".join(
            f'<ChannelDescription DataType="0" Resolution="12" BytesInc="{k * c}" {tags}/>' for k in range(channels)
        )
        ticks = " ".join(f"{int(1e7 * stamp(k)) + 2**56:x}" for _, _, k in np.ndindex(slices, channels, frames))
        elements += f"""<Element Name="Série {p}"><Data><Image><ImageDescription><Channels>{dyes}</Channels>
          <Dimensions>{described}</Dimensions></ImageDescription><TimeStampList>{ticks}</TimeStampList></Image></Data>
          <Memory Size="{stored.nbytes}" MemoryBlockID="Block_{p}"/></Element>"""
        name = f"Block_{p}".encode("utf-16le")
        blocks = pack("<IIBQBI", 0x70, 0, 42, stored.nbytes, 42, len(name) // 2) + name + stored.tobytes() + blocks
    xml = f"<Element Name='All'><Children>{elements}</Children></Element>"
    xml = f'<LMSDataContainerHeader Version="2">{xml}</LMSDataContainerHeader>'.encode("utf-16le")
    return pack("<IIBI", 0x70, len(xml) + 5, 42, len(xml) // 2) + xml + blocks


class RawTiff:
    """A TIFF whose tags may break the rules. A tag is (type, count, value or offset)."""

    def __init__(self, head=b""):
        self.bytes = bytearray(b"II*\0\0\0\0\0" + head)
        self.link = 4

    def add(self, block):
        self.bytes += bytes(len(self.bytes) % 2) + block
        return len(self.bytes) - len(block)

    def page(self, plane, offset, extra):
        tags = {256: plane.shape[1], 257: plane.shape[0], 258: 16, 259: 1, 262: 1, 273: offset, 279: plane.nbytes}
        tags = {tag: (4, 1, value) for tag, value in tags.items()} | extra
        entries = b"".join(pack("<HHII", tag, *tags[tag]) for tag in sorted(tags))
        start = self.add(pack("<H", len(tags)) + entries + bytes(4))
        self.bytes[self.link : self.link + 4] = pack("<I", start)
        self.link = len(self.bytes) - 4
        return start


def lsm(pixels, lzw=False):
    positions, frames, channels, slices, height, width = pixels.shape
    assert channels == 2
    tiff = RawTiff()
    stamps = tiff.add(pack(f"<ii{frames}d", 8 + 8 * frames, frames, *map(stamp, range(frames))))
    names = tiff.add(pack("<6i", 40, 0, 2, 0, 24, 0) + b"\4\0\0\0Ch1\0\4\0\0\0Ch2\0")
    info = pack(
        "<I6i12x3d24xH18xId12xI",
        0x0400494C,
        512,
        width,
        height,
        slices,
        channels,
        frames,
        2.5e-7,
        2.5e-7,
        1e-6,
        6,
        names,
        0,
        stamps,
    )
    info = tiff.add((info.ljust(264, b"\0") + pack("<ii", positions, 1)).ljust(512, b"\0"))
    bits = tiff.add(pack("<HH", 16, 16))
    for p, t, z in np.ndindex(positions, frames, slices):
        planes = pixels[p, t, :, z]
        strips = [
            imagecodecs.lzw_encode(np.diff(a, prepend=a.dtype.type(0)).tobytes()) if lzw else a.tobytes()
            for a in planes
        ]
        offsets = tiff.add(pack("<II", *map(tiff.add, strips)))
        sizes = tiff.add(pack("<II", planes[0].nbytes, planes[0].nbytes))
        tags = {258: (3, 2, bits), 273: (4, 2, offsets), 277: (3, 1, 2), 279: (4, 2, sizes), 284: (3, 1, 2)}
        tiff.page(planes[0], 0, tags | {34412: (1, 512, info)} | ({259: (3, 1, 5), 317: (3, 1, 2)} if lzw else {}))
        tiff.page(planes[0, :2, :2], 8, {254: (4, 1, 1)})
    return bytes(tiff.bytes)


def stk(planes, z_step=0):
    tiff = RawTiff()
    times = [86_390_000 + 1000 * int(stamp(t)) for t in range(len(planes))]
    records = tiff.add(
        b"".join(pack("<6I", z_step, 1, 2460000 + ms // 86_400_000, ms % 86_400_000, 0, 0) for ms in times)
    )
    settings = tiff.add(pack("<6I", 3, 1, 4, tiff.add(pack("<II", 1, 4)), 6, tiff.add(b"\3\0\0\0um\0")))
    start = len(tiff.bytes) + 2 + 9 * 12 + 4
    tiff.page(planes[0], start, {33628: (5, 3, settings), 33629: (5, len(planes), records)})
    return bytes(tiff.bytes) + planes.tobytes()


def micro_manager(pixels, places, planned, indexed=True):
    """One file of a stack, with the planes at `places`, each (position, time, channel, slice)."""
    summary = json.dumps({"Frames": planned, "ChNames": ["DAPI", "GFP"], "Interval_ms": 1}).encode()
    tiff = RawTiff(pack("<8I", 54773648, 0, 483765892, 0, 99384722, 0, 2355492, len(summary)) + summary)
    index = b""
    for p, t, c, z in places:
        notes = {"PositionIndex": p, "FrameIndex": t, "ChannelIndex": c, "SliceIndex": z, "PixelSizeUm": 0.25}
        notes = json.dumps(notes | {"ElapsedTime-ms": 1000 * stamp(t)}).encode() + b"\0"
        plane = pixels[p, t, c, z]
        index += pack(
            "<5I", c, z, t, p, tiff.page(plane, tiff.add(plane.tobytes()), {51123: (2, len(notes), tiff.add(notes))})
        )
    if indexed:
        tiff.bytes[12:16] = pack("<I", tiff.add(pack("<II", 3453623, len(places)) + index))
    return bytes(tiff.bytes)


def deltavision(pixels, order=0, ends="<"):
    positions, times, channels, slices, height, width = pixels.shape
    visits = pixels.swapaxes(0, 1).reshape(-1, *pixels.shape[2:])
    notes = np.zeros((*visits.shape[:3], 8 + 32), f"{ends}f4")
    for visit, note in enumerate(notes):
        note[..., 9:11] = stamp(visit // positions), 500 * (visit % positions)
    axes = [(1, 0, 2), (0, 2, 1), (0, 1, 2)][order]
    header = bytearray(1024)
    pack_into(f"{ends}4i24x2f", header, 0, width, height, len(visits) * channels * slices, 6, 0.25, 0.25)
    pack_into(f"{ends}iH30x2h", header, 92, notes.nbytes, 0xC0A0, 8, 32)
    pack_into(f"{ends}2h12x3h", header, 180, positions * times, order, channels, 525, 632)
    planes = visits.transpose(*axes, 3, 4)[..., ::-1, :].astype(f"{ends}u2")
    return bytes(header) + notes.transpose(*axes, 3).tobytes() + planes.tobytes()


def imaris(pixels):
    """One position, padded to whole chunks."""

    def note(group, **texts):
        for name, text in texts.items():
            file.require_group(f"DataSetInfo/{group}").attrs[name] = np.frombuffer(str(text).encode(), "S1")

    times, channels, slices, height, width = pixels.shape
    content = io.BytesIO()
    with h5py.File(content, "w") as file:
        for t, c in np.ndindex(times, channels):
            name = f"DataSet/ResolutionLevel 0/TimePoint {t}/Channel {c}/Data"
            file.create_dataset(name, data=np.pad(pixels[t, c], [(0, 3)] * 3), chunks=(2, 4, 4), compression="gzip")
            note(f"Channel {c}", Name=f"Dye {c}")
            when = datetime(2024, 2, 29, 23, 59, 50) + timedelta(seconds=stamp(t) - stamp(0))
            note("TimeInfo", **{f"TimePoint{t + 1}": when.isoformat(" ", "milliseconds")})
        note("Image", X=width, Y=height, Z=slices, Unit="nm")
        note("Image", ExtMin0=-250, ExtMax0=250 * (width - 1), ExtMin1=0, ExtMax1=250 * height)
    return content.getvalue()


def ndtiff(pixels, dyes=("DAPI", "GFP")):
    """The index, and the file run_NDTiffStack.tif."""
    name = b"run_NDTiffStack.tif"
    stack, index = b"II*\0" + bytes(24), b""
    for p, t, c, z in np.ndindex(pixels.shape[:4]):
        axes = json.dumps({"position": p, "time": t, "channel": dyes[c], "z": z - 1}).encode()
        notes = json.dumps({"ElapsedTime-ms": 1000 * stamp(t), "PixelSizeUm": 0.4}).encode()
        plane = pixels[p, t, c, z]
        index += pack("<I", len(axes)) + axes + pack("<I", len(name)) + name
        index += pack("<8I", len(stack), *plane.shape[::-1], 1, 0, len(stack) + plane.nbytes, len(notes), 0)
        stack += plane.tobytes() + notes
    return index + bytes(50), stack


def write_samples(folder):
    pixels = noise(2, 2, 2, 2)
    files = {
        "plain.nd2": nd2(pixels),
        "packed.nd2": nd2(pixels, packed=True, phases=True, with_map=False),
        "images.lif": lif(pixels),
        "points.dv": deltavision(pixels),
        "joined.ndtiff": b"\f\f\f".join(ndtiff(pixels[:1, :, :1, :1])),
        "plain.lsm": lsm(pixels),
        "packed.lsm": lsm(pixels, lzw=True),
        "stack.stk": stk(pixels[0, :, 0, 0]),
        "manager.tif": micro_manager(pixels, list(np.ndindex(2, 2, 2, 1)), 3),
    } | {f"packed{kind}.czi": czi(pixels[:1, :, :, :1], kind) for kind in (0, 2, 5, 6)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    tifffile.imwrite(folder / "imagej.tif", pixels[0], imagej=True, metadata={"axes": "TZCYX", "Labels": ["a"] * 8})
    tifffile.imwrite(folder / "tiled.ome.tif", pixels[0], tile=(16, 16), compression="zlib", bigtiff=True)
    tifffile.imwrite(folder / "shaped.tif", pixels[0, 0], byteorder=">", metadata={"axes": "TCYX"})
    note = '<MetaData><PlaneInfo><prop id="acquisition-time-local" value="20230222 09:31:30.1"/></PlaneInfo></MetaData>'
    tifffile.imwrite(folder / "series.tif", pixels[0, 0, 0], description=note, metadata=None)
    return sorted(folder.iterdir())


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]))
