"""Recipes that branch, labels from other programs, and geometry that must reach every input."""

import json
import zipfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import roifile
import tifffile
from scipy import ndimage
from scipy.spatial import KDTree
from skimage import draw, measure

TRACK = {"type": "track"}


def recipe(*stages, **more):
    return json.dumps({"version": 2, "stages": stages, **more})


def save(name, pixels, axes="TYX"):
    tifffile.imwrite(name, np.asarray(pixels), imagej=True, metadata={"axes": axes})


def disks(centres, radius, numbers=None):
    labels = np.zeros((96, 128), "u2")
    for number, centre in zip(numbers or range(1, len(centres) + 1), centres, strict=True):
        labels[draw.disk(centre, radius, shape=labels.shape)] = number
    return labels


CENTRES = np.array([(25, 30), (30, 85), (62, 50), (66, 96)])


@pytest.fixture
def drifting(cli):
    """Four cells of 1000 to 4000 that drift by (3, 4) a frame, and their labels, numbered anew in each frame."""
    labels = [disks(CENTRES + np.array([3, 4]) * t, 8, list(np.roll([1, 2, 3, 4], t))) for t in range(4)]
    save("film.tif", [100 + 1000 * disks(CENTRES + np.array([3, 4]) * t, 8) for t in range(4)])
    save("film_masks.tif", labels)
    return np.array(labels)


@pytest.mark.parametrize(
    ("stages", "causes"),
    [
        ([{"type": "median", "id": "a", "input": "b"}, {"type": "median", "id": "b"}], ["'a'", "cycle"]),
        ([{"type": "median", "id": "a", "input": "a"}], ["'a'", "cycle"]),
        ([{"type": "median", "id": "a", "input": "dna"}], ["'a'", "'dna'", "no stage"]),
        ([{"type": "propagate", "id": "a"}], ["'a'", "seeds must be labels"]),
        ([{"type": "threshold"}, {"type": "combine", "id": "a"}], ["'a'", "needs grey frames"]),
        ([{"type": "threshold"}, {"type": "spots", "id": "a", "input": "threshold"}], ["'a'", "gives a mask"]),
        ([{"type": "channel", "id": "a", "input": "source"}], ["'a'", "no input"]),
        ([{"type": "labels_from", "id": "a", "path": "absent.tif"}], ["'a'", "absent.tif"]),
    ],
)
def test_a_senseless_graph_is_refused_by_its_stage(cli, stages, causes):
    cli("run", "demo:nuclei", "--recipe", recipe(*stages), status=1)
    assert all(cause in cli.messages for cause in causes), cli.messages


@pytest.mark.parametrize(("ids", "cause"), [(["median"], "gives grey"), (["x"], "'x'"), (["cut", "cut"], "twice")])
def test_only_objects_can_be_measured(cli, ids, cause):
    cli(
        "run",
        "demo:nuclei",
        "--recipe",
        recipe({"type": "median"}, {"type": "threshold", "id": "cut"}, measure=ids),
        status=1,
    )
    assert cause in cli.messages


@pytest.mark.parametrize("form", ["film_masks.tif", "{movie}_masks.tif", "m.ome.zarr", "folder", "RoiSet.zip"])
def test_labels_from_elsewhere_are_measured_over_the_raw_movie(cli, drifting, form):
    if "masks" not in form:
        out = "folder/t###.png" if form == "folder" else form
        cli("run", "film_masks.tif", "--recipe", recipe({"type": "as_labels"}), "--out", out)
    cli("run", "film.tif", "--labels", form, "--table", "t.csv", "--out", "out.tif")
    assert (tifffile.imread("out.tif") == drifting).all()
    assert pd.read_csv("t.csv").query("frame == 1").mean_ch0.tolist() == [2100, 3100, 4100, 1100]


def test_rois_drawn_in_fiji_are_filled(cli, drifting):
    box = {"left": 10, "top": 20, "right": 30, "bottom": 30}
    triangle = roifile.ImagejRoi.frompoints([[50, 10], [90, 10], [50, 50]], name="a", position=2)
    rois = {
        "box.roi": roifile.ImagejRoi(roitype=roifile.ROI_TYPE.RECT, t_position=1, **box),
        "0002-0025-0020.roi": roifile.ImagejRoi(roitype=roifile.ROI_TYPE.OVAL, **box),
        "a.roi": triangle,
        "line.roi": roifile.ImagejRoi(roitype=roifile.ROI_TYPE.LINE, **box),
    }
    with zipfile.ZipFile("RoiSet.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, roi in rois.items():
            archive.writestr(name, roi.tobytes())
        archive.writestr("__MACOSX/._box.roi", "not a ROI")
    cli("run", "film.tif", "--labels", "RoiSet.zip", "--table", "t.csv")
    table = pd.read_csv("t.csv")
    assert table.frame.tolist() == [0, 1, triangle.position - 1]
    assert table.area_px2.tolist() == pytest.approx([200, np.pi * 50, 800], rel=0.03)
    assert (table.x_px[0], table.y_px[0]) == (19.5, 24.5)
    assert "1 of the ROIs are lines" in cli.messages


def test_labels_that_do_not_fit_are_refused_and_never_overwritten(cli, drifting):
    for labels, cause in (
        (drifting[:3], "have 3 frames"),
        (drifting[:, 1:], "128 × 95"),
        (drifting / np.float32(3), "whole"),
    ):
        save("other.tif", labels)
        cli("run", "film.tif", "--labels", "other.tif", "--table", "t.csv", status=1)
        assert cause in cli.messages
    cli("run", "film.tif", "--labels", "film_masks.tif", "--out", "film_masks.tif", "--overwrite", status=1)
    assert "read by the recipe" in cli.messages
    save("other.tif", (drifting > 0).astype("u1") * 255)
    cli("run", "film.tif", "--labels", "other.tif", "--table", "t.csv")
    assert len(pd.read_csv("t.csv")) == 16 and "is a mask" in cli.messages


def test_a_recipes_paths_start_at_its_folder(cli, drifting):
    Path("lab").mkdir()
    Path("film_masks.tif").rename("lab/m.tif")
    Path("lab/r.json").write_text(recipe({"type": "labels_from", "path": "m.tif"}))
    cli("run", "film.tif", "--recipe", "lab/r.json", "--out", "out.tif")
    cli("run", "film.tif", "--recipe", "out.tif", "--out", "again.tif")
    assert (tifffile.imread("again.tif") == drifting).all()


@pytest.mark.parametrize(
    "stages",
    [
        [{"type": "register"}, {"type": "labels_from", "id": "cells", "path": "film_masks.tif"}],
        [{"type": "labels_from", "path": "film_masks.tif"}, {"type": "register", "id": "cells"}],
        [{"type": "labels_from", "id": "cells", "path": "film_masks.tif"}, {"type": "register", "input": "source"}],
        [
            {"type": "gaussian", "id": "early", "sigma": 1},
            {"type": "register"},
            {"type": "labels_from", "path": "film_masks.tif"},
            {"type": "filter_cells", "id": "cells", "intensity": "early", "min_intensity": 900},
        ],
    ],
)
def test_drift_and_regions_reach_every_input(cli, drifting, stages):
    without_the_last = {"regions": [{"includes": False, "corners": [[85, 55], [108, 55], [108, 78], [85, 78]]}]}
    whole = recipe(*stages, measure=["cells"], markup=without_the_last)
    cli("run", "film.tif", "--recipe", whole, "--table", "t.csv", "--stage", "cells", "--out", "out.tif")
    for t, labels in enumerate(tifffile.imread("out.tif")):
        assert (labels == disks(CENTRES[:3], 8, list(np.roll([1, 2, 3, 4], t)[:3]))).all()
    assert np.allclose(np.sort(pd.read_csv("t.csv").mean_ch0), np.repeat([1100, 2100, 3100], 4), rtol=0.02)


def test_tracking_one_part_renames_all_and_each_gets_its_table(cli, drifting):
    parts = recipe(
        {"type": "grow_cells", "id": "cells"},
        {"type": "combine", "id": "rim, <b>", "operation": "without", "with": "labels_from"},
        {"type": "filter_cells", "input": "cells", "min_intensity": 1000},
        TRACK,
        measure=["track", "rim, <b>", "cells"],
    )
    run = ("film.tif", "--labels", "{movie}_masks.tif", "--recipe", parts)
    cli("run", *run, "--table", "t.csv", "--stage", "cells", "--out", "cells.tif", "--ctc", "ctc")
    tracked, rims, cells = (pd.read_csv(f"t{name}.csv") for name in ("", "-rim, <b>", "-cells"))
    assert tracked.groupby("label").max_ch0.agg(["nunique", "size"]).to_numpy().tolist() == [[1, 4]] * 3
    assert len(tracked.merge(cells, on=["frame", "label", "x_px", "y_px"])) == 12
    assert len(cells.merge(rims, on=["frame", "label", "x_px", "y_px"])) == 16
    # The dim cell was not tracked, and must not pass for one that was.
    assert (cells.query("max_ch0 == 1100").label > 3).all()
    assert np.unique(tifffile.imread("cells.tif")[2])[1:].tolist() == cells.query("frame == 2").label.tolist()
    assert len(pd.read_csv("t-tracks.csv")) == len(Path("ctc/res_track.txt").read_text().splitlines()) == 3

    cli("batch", *run, "--out", "all")
    assert len(pd.read_csv("all/cells-rim, <b>.csv")) == 16 and len(pd.read_csv("all/cells-cells-frames.csv")) == 4
    save("film_masks.tif", drifting * (drifting < 4))
    cli("batch", *run, "--out", "all")
    assert len(pd.read_csv("all/cells-cells.csv")) == 12
    cli("batch", *run[:3], "--out", "all")
    assert not Path("all/cells-cells.csv").exists()


def test_stage_writes_any_stage(cli, drifting):
    chain = recipe({"type": "channel", "id": "raw"}, {"type": "threshold"}, {"type": "label"})
    cli("run", "film.tif", "--recipe", chain, "--stage", "raw", "--out", "raw.tif", "--table", "t.csv")
    assert (tifffile.imread("raw.tif") == tifffile.imread("film.tif")).all()
    cli("run", "film.tif", "--recipe", chain, "--stage", "rwa", "--out", "x.tif", status=1)
    assert "raw, threshold, label" in cli.messages


def test_filters_change_neither_confluence_nor_leave_their_tracks_behind(cli, drifting):
    dim, grow = {"type": "filter_cells", "min_intensity": 2000}, {"type": "grow_cells", "distance": 5}
    for name, stages in {"plain": [grow], "filtered": [TRACK, dim, grow]}.items():
        cli("run", "film.tif", "--labels", "film_masks.tif", "--recipe", recipe(*stages), "--table", f"{name}.csv")
    plain, filtered = (pd.read_csv(f"{name}-frames.csv") for name in ("plain", "filtered"))
    assert filtered.confluence_percent.tolist() == plain.confluence_percent.tolist()
    assert pd.read_csv("filtered-tracks.csv").label.tolist() == pd.read_csv("filtered.csv").label.unique().tolist()


def test_a_wound_within_a_region_is_that_of_the_cropped_movie(cli):
    sheet = np.full((3, 100, 160), 200, "u1")
    for t in range(3):
        sheet[t, :, 50 + 10 * t : 110 - 10 * t] = 0
    save("whole.tif", sheet)
    save("part.tif", sheet[:, 20:70, 15:150])
    stages = ({"type": "threshold"}, {"type": "erode", "radius": 4}, {"type": "wound"})
    region = {"regions": [{"includes": True, "corners": [[15, 20], [149, 20], [149, 69], [15, 69]]}]}
    within = cli("run", "whole.tif", "--recipe", recipe(*stages, markup=region), "--table", "a.csv")
    cropped = cli("run", "part.tif", "--recipe", recipe(*stages), "--table", "b.csv")
    assert json.loads(within) == pytest.approx(json.loads(cropped))
    pd.testing.assert_frame_equal(pd.read_csv("a-frames.csv"), pd.read_csv("b-frames.csv"))


def test_further_measures_agree_with_other_programs(cli):
    chance = np.random.default_rng(2)
    labels = measure.label(ndimage.gaussian_filter(chance.random((90, 120)), 1.5) > 0.52)
    labels[labels == 7] = 3
    first = (labels > 0) * chance.integers(500, 1000, labels.shape)
    second = first // 2 * (chance.random(labels.shape) < 0.6)
    save("film.tif", np.array([first, second], "u2"), "CYX")
    save("labels.tif", labels.astype("u2"), "YX")
    cli("run", "film.tif", "--labels", "labels.tif", "--table", "t.csv")
    for cell, row in zip(measure.regionprops(labels), pd.read_csv("t.csv").itertuples(), strict=True):
        a, b = first[labels == cell.label], second[labels == cell.label]
        assert (row.solidity, row.median_ch1, row.sd_ch0) == pytest.approx((cell.solidity, np.median(b), a.std()))
        if cell.eccentricity > 0.1:
            assert np.sin(np.radians(row.orientation_deg - 90) - cell.orientation) == pytest.approx(0, abs=1e-6)
        if b.std() > 0:
            assert row.pearson_ch0_ch1 == pytest.approx(np.corrcoef(a, b)[0, 1], abs=1e-6)
            assert (row.manders_ch0_ch1, row.manders_ch1_ch0) == pytest.approx((a[b > 0].sum() / a.sum(), 1))


def test_the_shared_cases_are_right(cli, data):
    def run(name, given=None):
        case = data / "cases/analysis" / name
        cli(
            "run",
            case / "input.tif",
            "--recipe",
            given or case / "recipe.json",
            "--table",
            f"{name}.csv",
            "--out",
            f"{name}.tif",
        )
        return pd.read_csv(f"{name}.csv"), pd.read_csv(f"{name}-frames.csv"), tifffile.imread(f"{name}.tif")

    assert (run("second-input")[1]["count"] >= 7).all()
    assert run("confluence-after-filter")[1].confluence_percent[0] == pytest.approx(29.4, abs=0.05)
    run("dropped-tracks")
    assert len(pd.read_csv("dropped-tracks-tracks.csv")) == 18
    assert run("wound-region")[1].wound_closure_percent.iloc[-1] == pytest.approx(66.2, abs=6)
    cells, _, labels = run("register-labels", recipe({"type": "as_labels"}, {"type": "register"}))
    assert set(np.unique(labels)) <= set(np.unique(tifffile.imread(data / "cases/analysis/register-labels/input.tif")))
    centres = [frame[["x_px", "y_px"]].to_numpy() for _, frame in cells.groupby("frame")]
    for before, after in pairwise(centres):
        assert np.median(KDTree(before).query(after)[0]) < 4
    _, _, labels = run("label-seeds")
    case = data / "cases/analysis/label-seeds"
    cli("run", case / "input.tif", "--recipe", case / "recipe.json", "--stage", "seeds", "--out", "seeds.tif")
    seeds = tifffile.imread("seeds.tif")
    assert (labels[seeds > 0] == seeds[seeds > 0]).all() and (labels > 0).sum() > (seeds > 0).sum()


def nuclei_with_foci(radius, diffuse, heights):
    """A grid of nuclei, each with one focus of the next height, under shot noise."""
    rows, columns = np.mgrid[: 24 * radius, : 24 * radius] % (6 * radius) - 3 * radius
    nuclei = ndimage.gaussian_filter(1.0 * (np.hypot(rows, columns) < radius), 1)
    own = np.kron(np.resize(heights, (4, 4)), np.ones((6 * radius, 6 * radius)))
    marker = diffuse * nuclei + own * np.exp(-((rows - 2) ** 2 + (columns + 1) ** 2) / 4.5)
    save("film.tif", 100 + np.random.default_rng(1).poisson([500 * nuclei + 10, marker + 10]).astype("u2"), "CYX")


@pytest.mark.parametrize(
    ("radius", "diffuse", "heights", "count"),
    [(6, 1000, [0], 0), (12, 100, [0], 0), (12, 1000, [400], 1), (12, 0, [10000, 10000, 60], 1)],
)
def test_foci_are_counted_beside_a_glow_and_brighter_ones(cli, radius, diffuse, heights, count):
    nuclei_with_foci(radius, diffuse, heights)
    cli("run", "film.tif", "--recipe", "foci", "--table", "t.csv")
    assert pd.read_csv("t.csv").foci_count.tolist() == [count] * 16


def test_labels_that_the_recipe_would_ignore_are_refused(cli, drifting):
    cli("run", "film.tif", "--labels", "film_masks.tif", "--recipe", "foci", "--table", "t.csv", status=1)
    assert "neither reads nor measures the labels" in cli.messages


def test_each_tracker_has_its_table_of_tracks(cli, drifting):
    labels = {"type": "labels_from", "path": "film_masks.tif"}
    stages = (labels, TRACK | {"id": "a"}, labels, TRACK | {"id": "b"})
    cli("run", "film.tif", "--recipe", recipe(*stages, measure=["a", "b"]), "--table", "t.csv")
    assert len(pd.read_csv("t-tracks.csv")) == len(pd.read_csv("t-b-tracks.csv")) == 4
