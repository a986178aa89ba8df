"""Writes a plate as instruments do. Each writer returns the paths that a user would list."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import tifffile

from .arrays import Counts
from .cultures import Culture
from .plates import Plate, Well

# Frames of a culture, by the name of their channel.
Imaging = Callable[[Culture], dict[str, Counts]]


def as_labels(culture: Culture) -> dict[str, Counts]:
    return {"labels": culture.labels.astype("u2")}


def fields_of(plate: Plate, imaging: Imaging) -> Iterator[tuple[Well, int, dict[str, Counts]]]:
    """Fields count from 1."""
    for well in plate.wells:
        for field, culture in enumerate(well.fields, 1):
            yield well, field, imaging(culture)


def planes_of(channels: dict[str, Counts]) -> Iterator[tuple[int, str, int, Counts]]:
    """Channels and times count from 1."""
    for channel, (name, frames) in enumerate(channels.items(), 1):
        for time, plane in enumerate(frames, 1):
            yield channel, name, time, plane


def write_stack(path: Path, plate: Plate, channels: dict[str, Counts]) -> None:
    frames = [list(planes) for planes in zip(*channels.values(), strict=True)]
    facts = {"axes": "TCYX", "Channel": {"Name": list(channels)}, "TimeIncrement": plate.interval_s}
    sizes = {"PhysicalSizeX": plate.pixel_size_um, "PhysicalSizeY": plate.pixel_size_um}
    tifffile.imwrite(path, frames, ome=True, photometric="minisblack", metadata=facts | sizes)


def stacks(folder: Path, plate: Plate, imaging: Imaging, name: str = "HeLa_p12_{well}_s{field}") -> list[Path]:
    """One OME-TIFF for each field."""
    paths = []
    for well, field, channels in fields_of(plate, imaging):
        paths.append(folder / f"{name.format(well=well.name, field=field)}.ome.tif")
        write_stack(paths[-1], plate, channels)
    return paths


def operetta(folder: Path, plate: Plate, imaging: Imaging) -> list[Path]:
    (folder / "Images").mkdir()
    images = []
    size = "".join(
        f'<ImageResolution{axis} Unit="m">{plate.pixel_size_um * 1e-6}</ImageResolution{axis}>' for axis in "XY"
    )
    for well, field, channels in fields_of(plate, imaging):
        for channel, dye, time, plane in planes_of(channels):
            name = f"r{well.row + 1:02}c{well.column + 1:02}f{field:02}p01-ch{channel}sk{time}fk1fl1.tiff"
            tifffile.imwrite(folder / "Images" / name, plane)
            images.append(
                f"<Image><URL>{name}</URL><ChannelID>{channel}</ChannelID><ChannelName>{dye}</ChannelName>{size}"
                f'<MeasurementTimeOffset Unit="s">{(time - 1) * plate.interval_s}</MeasurementTimeOffset></Image>'
            )
    index = f"<EvaluationInputData><Images>{''.join(images)}</Images></EvaluationInputData>"
    (folder / "Images/Index.idx.xml").write_text(index, "utf-8-sig")
    return [folder]


def yokogawa(folder: Path, plate: Plate, imaging: Imaging) -> list[Path]:
    def write(name: str, root: str, content: str, attributes: str = "") -> None:
        (folder / name).write_text(f'<bts:{root} xmlns:bts="urn:bts" {attributes}>{content}</bts:{root}>')

    records, dyes = [], {}
    for well, field, channels in fields_of(plate, imaging):
        for channel, dye, time, plane in planes_of(channels):
            name = f"screen_{well.name}_T{time:04}F{field:03}L01A{channel:02}Z01C{channel:02}.tif"
            tifffile.imwrite(folder / name, plane)
            dyes[channel] = dye
            when = datetime(2024, 2, 28, 22, well.column, tzinfo=UTC) + timedelta(seconds=time * plate.interval_s)
            records.append(
                f'<bts:MeasurementRecord bts:Type="IMG" bts:Time="{when.isoformat(timespec="milliseconds")}" '
                f'bts:Row="{well.row + 1}" bts:Column="{well.column + 1}">{name}</bts:MeasurementRecord>'
            )
    write("MeasurementData.mlf", "MeasurementData", "".join(records))
    size = " ".join(f'bts:{axis}PixelDimension="{plate.pixel_size_um}"' for axis in ("Horizontal", "Vertical"))
    details = "".join(f'<bts:MeasurementChannel bts:Ch="{channel}" {size}/>' for channel in dyes)
    write("MeasurementDetail.mrf", "MeasurementDetail", details, 'bts:MeasurementSettingFileName="screen.mes"')
    targets = "".join(f'<bts:Channel bts:Ch="{channel}" bts:Target="{dye}"/>' for channel, dye in dyes.items())
    write("screen.mes", "MeasurementSetting", f"<bts:ChannelList>{targets}</bts:ChannelList>")
    return [folder]


def metamorph(folder: Path, plate: Plate, imaging: Imaging) -> list[Path]:
    """The index has the names, and each file its calibration and time."""
    keys = {"DoTimelapse": "TRUE", "DoStage": "TRUE", "DoWave": "TRUE"}
    for stage, (well, field, channels) in enumerate(fields_of(plate, imaging), 1):
        keys[f"Stage{stage}"] = f'"{well.name}_{field}"'
        for channel, dye, time, plane in planes_of(channels):
            keys[f"WaveName{channel}"] = f'"{dye}"'
            when = datetime(2024, 2, 28, 22) + timedelta(seconds=time * plate.interval_s)
            facts = {
                "spatial-calibration-state": "on",
                "spatial-calibration-x": plate.pixel_size_um,
                "spatial-calibration-y": plate.pixel_size_um,
                "spatial-calibration-units": "um",
                "acquisition-time-local": when.strftime("%Y%m%d %H:%M:%S.000"),
            }
            lines = "".join(f'<prop id="{key}" value="{value}"/>' for key, value in facts.items())
            description = f"<MetaData><PlaneInfo>{lines}</PlaneInfo></MetaData>"
            name = f"run_w{channel}{dye}_s{stage}_t{time}.TIF"
            tifffile.imwrite(folder / name, plane, description=description, metadata=None, software="MetaSeries")
    (folder / "run.nd").write_text("".join(f'"{key}", {value}\r\n' for key, value in keys.items()) + '"EndFile"\r\n')
    return [folder / "run.nd"]
