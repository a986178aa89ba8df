"""Tracks go to and come from GEFF, TrackMate and the Cell Tracking Challenge, as the geff package reads them."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import geff
import networkx
import numpy as np
import pandas as pd
import pytest
import tifffile
from geff.convert import from_trackmate_xml_to_geff
from geff.validate.data import ValidationConfig
from scenes import LABELS, TRACKS, disks_at

EVERY_CHECK = ValidationConfig(graph=True, sphere=True, lineage=True, tracklet=True)
CALIBRATED = ("--pixel-size", "0.5", "--interval", "60")


@pytest.fixture
def movie(cli):
    """One cell divides, and one is lacking in a frame. The name must stay text in XML."""
    frames = []
    for frame in range(8):
        family = [(30, 30 + frame)] if frame < 4 else [(21, 30 + frame), (39, 30 + frame)]
        other = [(70, 80 - 2 * frame)] * (frame != 2)
        frames.append(disks_at((100, 120), family + other, [10 if frame < 4 else 7] * len(family) + [9] * len(other)))
    tifffile.imwrite('a<&"b.tif', np.array(frames), photometric="minisblack")
    words = ("--table", "own.csv", "--out", "own.tif", "--geff", "t.geff", "--trackmate", "t.xml", "--ctc", "ctc")
    cli("run", 'a<&"b.tif', "--recipe", TRACKS, *CALIBRATED, *words)
    return 'a<&"b.tif'


def families_of(table):
    """Each track's frames, with those of its mother, whatever their numbers."""
    tracks = pd.read_csv(table).set_index("label")
    spans = {label: (row.first_frame, row.last_frame) for label, row in tracks.iterrows()}
    return sorted((spans[label], spans.get(parent, ())) for label, parent in tracks.parent.items())


def test_geff_is_valid_and_has_the_tables_places(movie):
    graph, about = geff.read("t.geff", data_validation=EVERY_CHECK)
    cells = pd.read_csv("own.csv")
    nodes = pd.DataFrame(dict(graph.nodes(data=True)).values())
    assert np.allclose(nodes[["t", "label", "x", "y"]], cells[["frame", "label", "x_px", "y_px"]])
    assert sorted(degree for _, degree in graph.out_degree)[-2:] == [1, 2] and len(graph.edges) == len(cells) - 2
    assert [axis.scale for axis in about.axes] == [60, 0.5, 0.5]


def test_trackmates_xml_converts_with_the_geff_package(movie):
    from_trackmate_xml_to_geff("t.xml", "converted.geff")
    graph, _ = geff.read("converted.geff")
    nodes = pd.DataFrame(dict(graph.nodes(data=True)).values())
    cells = pd.read_csv("own.csv")
    assert np.allclose(nodes[["POSITION_T", "POSITION_X", "POSITION_Y"]], cells[["time_s", "x_um", "y_um"]])
    assert len(graph.edges) == len(cells) - 2
    assert ElementTree.parse("t.xml").find("Settings/ImageData").get("filename") == movie


@pytest.mark.parametrize("tracks", ["t.geff", "t.xml"])
def test_what_is_written_comes_back_whole(cli, movie, tracks):
    cli("run", movie, "--tracks", tracks, *CALIBRATED, "--table", "t.csv", "--out", "again.tif")
    assert Path("t-tracks.csv").read_text() == Path("own-tracks.csv").read_text()
    assert (tifffile.imread("again.tif") == tifffile.imread("own.tif")).all()


def test_other_programs_links_are_laid_over_the_recipes_cells(cli, movie):
    graph, _ = geff.read("t.geff", node_props=["t", "y", "x"], edge_props=[])
    graph = networkx.relabel_nodes(graph, lambda node: 2**40 - 7 * node)
    axes = {"axis_names": ["t", "y", "x"], "axis_types": ["time", "space", "space"]}
    geff.write(graph, "second.zarr/tracks.geff", zarr_format=2, **axes)
    for _, node in graph.nodes(data=True):
        node.update(t=60.0 * node["t"], y=500 * node["y"], x=500 * node["x"])
    geff.write(graph.reverse(), "third.geff", zarr_format=3, axis_units=["second", "nanometer", "nanometer"], **axes)
    for tracks in ("ctc", "second.zarr", "third.geff"):
        for recipe in ((), ("--recipe", LABELS)):
            cli("run", movie, "--tracks", tracks, *recipe, *CALIBRATED, "--table", "t.csv", "--overwrite")
            assert families_of("t-tracks.csv") == families_of("own-tracks.csv")


def test_a_part_of_the_frames_and_no_cells_are_valid_too(cli, movie):
    cli("run", movie, "--recipe", TRACKS, "--frames", "4:6", "--geff", "t.geff", "--overwrite")
    assert len(geff.read("t.geff", data_validation=EVERY_CHECK)[0].edges) == 6
    tifffile.imwrite("none.tif", np.zeros((2, 100, 120), "u2"))
    cli("run", "none.tif", "--recipe", TRACKS, "--geff", "none.geff", "--trackmate", "none.xml")
    assert len(geff.read("none.geff")[0]) == len(ElementTree.parse("none.xml").findall(".//Spot")) == 0


def test_tracks_that_do_not_fit_are_refused_with_the_cause(cli, movie):
    pixels = tifffile.imread(movie)
    Path("cut.xml").write_text(Path("t.xml").read_text()[:3000])
    shutil.copytree("t.geff", "bare.geff", ignore=shutil.ignore_patterns("x"))
    for name, frames, tracks, cause in (
        ("short", pixels[:5], "t.geff", "frames 0 to 4"),
        ("narrow", pixels[..., :100], "t.xml", "120 × 100"),
        ("mirrored", pixels[..., ::-1], "t.geff", "do not fit"),
        ("same", pixels, "cut.xml", "cut.xml"),
        ("same", pixels, "bare.geff", "lack 'x'"),
        ("same", pixels, "absent.xml", "absent.xml"),
    ):
        tifffile.imwrite(f"{name}.tif", frames, photometric="minisblack")
        cli("run", f"{name}.tif", "--recipe", LABELS, "--tracks", tracks, "--table", "t.csv", status=1)
        assert cause in cli.messages
    cli("run", movie, "--recipe", TRACKS, "--geff", "ctc", "--overwrite", status=1)
    cli("run", movie, "--tracks", "t.xml", "--trackmate", "t.xml", "--overwrite", status=1)
    assert Path("ctc/res_track.txt").exists()


@pytest.mark.filterwarnings("ignore:The following")
def test_a_real_trackmate_file_gives_its_outlines_and_its_lineage(cli, data):
    folder = data / "movies/bacteria-lineage"
    truth = pd.read_csv(folder / "tracks.txt", sep=" ", names=["label", "first_frame", "last_frame", "parent"])
    truth.to_csv("truth.csv")
    from_trackmate_xml_to_geff(folder / "trackmate.xml", "converted.geff")
    for tracks in (folder / "trackmate.xml", "converted.geff"):
        words = ("--pixel-size", "0.06587", "--table", "t.csv", "--out", "out.tif", "--overwrite")
        cli("run", folder / "labels.tif", "--tracks", tracks, *words)
        assert families_of("t-tracks.csv") == families_of("truth.csv")
        drawn, labels = tifffile.imread("out.tif") > 0, tifffile.imread(folder / "labels.tif") > 0
        assert (drawn & labels).sum() / (drawn | labels).sum() > 0.85
