"""Volumes: the stages against SciPy and scikit-image, files, tables, teaching, and real nuclei."""

import json

import numpy as np
import pandas as pd
import pytest
import tifffile
from scipy import ndimage
from skimage import morphology, segmentation

import cellreel

SHAPE = (20, 56, 64)
Z_STEP = 2
MIDDLES = np.array([(14, 16, 16), (18, 17, 31), (24, 38, 46)])
MASK = [{"type": "threshold"}]


def distances(middles=MIDDLES, shape=SHAPE):
    places = np.moveaxis(np.indices(shape), 0, -1) * (Z_STEP, 1, 1)
    return np.linalg.norm(places - np.reshape(middles, (-1, 1, 1, 1, 3)), axis=-1)


def balls(middles=MIDDLES, radius=9, shape=SHAPE):
    light = 900 / (1 + np.exp(2 * (distances(middles, shape).min(0) - radius).clip(max=20)))
    return np.random.default_rng(1).normal(100 + light, 12).astype("u2")


def applied(stage, volume, z_step=Z_STEP, **parameters):
    return cellreel.apply(stage, volume, axes="zyx", z_step=z_step, **parameters)


def save(name, pixels, axes="ZYX"):
    facts = {"axes": axes, "spacing": 0.5 * Z_STEP, "unit": "um", "finterval": 60}
    tifffile.imwrite(name, pixels, imagej=True, resolution=(2, 2), metadata=facts)
    return name


def same_objects(ours, theirs):
    pairs = np.unique(np.stack([ours.ravel(), theirs.ravel()]), axis=1)
    return pairs.shape[1] == len(np.unique(ours)) == len(np.unique(theirs))


@pytest.mark.parametrize("z_step", [1, 2, 3.5])
def test_filters_allow_for_the_spacing(z_step):
    volume = balls()
    smooth = ndimage.gaussian_filter(volume, (3 / z_step, 3, 3), output="f4", mode="nearest")
    assert applied("gaussian", volume, z_step, sigma=3) == pytest.approx(smooth, abs=0.01)
    box = (2 * round(2 / z_step) + 1, 5, 5)
    assert (applied("median", volume, z_step, radius=2) == ndimage.median_filter(volume, box, mode="nearest")).all()
    z, y, x = np.ogrid[-4:5, -4:5, -4:5]
    ball = (z * z_step) ** 2 + y**2 + x**2 <= 16
    for stage, theirs in [("erode", ndimage.grey_erosion), ("dilate", ndimage.grey_dilation)]:
        assert (applied(stage, volume, z_step, radius=4) == theirs(volume, footprint=ball, mode="nearest")).all()
    depths = ndimage.distance_transform_edt(volume > 500, (z_step, 1, 1))
    assert applied("distance", volume > 500, z_step) == pytest.approx(depths, abs=1e-4)


def test_what_spreads_crosses_the_slices():
    volume = balls()
    flattened = morphology.reconstruction(volume.clip(40) - 40, volume)
    assert (applied("reconstruct", volume, h=40) == flattened).all()
    specks = volume > 115
    assert same_objects(applied("label", specks, holds="mask"), ndimage.label(specks, np.ones((3, 3, 3)))[0])
    assert same_objects(applied("label", specks, holds="mask", connectivity=4), ndimage.label(specks)[0])
    shells = (volume > 200) & (volume < 950)
    assert ((applied("fill_holes", shells) > 0) == ndimage.binary_fill_holes(shells)).all()
    mask = applied("threshold", volume) > 0
    assert np.mean(mask == (distances().min(0) < 9)) > 0.99


def test_touching_cells_are_parted_where_scikit_image_parts_them():
    volume = balls()
    mask, seeds = volume > 550, np.zeros(SHAPE, "u4")
    seeds[tuple((MIDDLES // (Z_STEP, 1, 1)).T)] = 1, 2, 3
    theirs = segmentation.watershed(-ndimage.distance_transform_edt(mask, (Z_STEP, 1, 1)), seeds, mask=mask)
    for ours in applied("watershed", mask), applied("propagate", volume, seeds=seeds, within=mask):
        assert ((ours > 0) == mask).all()
        assert np.mean(np.append(0, ours[seeds > 0])[theirs][mask] == ours[mask]) > 0.98


def test_spots_above_each_other_are_counted_once_each():
    middles = [(10, 20, 20), (26, 20, 20), (18, 40, 44)]
    volume = np.random.default_rng(2).normal(200 + 500 * np.exp(-(distances(middles) ** 2) / 8).sum(0), 10)
    spots = cellreel.run(volume, [{"type": "spots"}], axes="zyx", z="volume", pixel_size=1, z_step=Z_STEP).cells
    found = np.stack([spots["z_px"], spots["y_px"], spots["x_px"]], 1)
    assert found[np.argsort(found[:, 0])] == pytest.approx(np.array(sorted(middles)), abs=0.6)


def test_single_photons_are_no_spots():
    light = 0.15 + 8 * np.exp(-(distances() ** 2) / 8).sum(0)
    chance = np.random.default_rng(3)
    volume = chance.normal(800 + 3000 * chance.poisson(light), 150)
    spots = cellreel.run(volume, [{"type": "spots"}], axes="zyx", z="volume", pixel_size=1, z_step=Z_STEP).cells
    assert len(spots["label"]) == 3


def test_nor_are_they_in_a_flat_frame():
    y, x = np.indices((160, 160))
    light = 0.1 + sum(10 * np.exp(-((y - a) ** 2 + (x - b) ** 2) / 8) for a in (30, 80, 130) for b in (30, 80, 130))
    chance = np.random.default_rng(3)
    frame = chance.normal(800 + 3000 * chance.poisson(light), 150)
    assert len(cellreel.run(frame, [{"type": "spots"}]).cells["label"]) == 9


def test_a_stack_opens_as_depth_and_bare_slices_as_time(cli):
    assert cli.shape(save("stack.tif", balls())) == (1, 1, 1, 20)
    assert cli.info("stack.tif")["z_step_um"] == 1
    assert cli.frames("stack.tif").max() > 900, "The first slice is empty, and another is to be taken"
    tifffile.imwrite("bare.tif", balls(), imagej=True, metadata={"axes": "ZYX"})
    assert cli.shape("bare.tif") == (1, 20, 1, 1)
    cli("run", "bare.tif", "--recipe", "cells-3d", "--slices-as", "depth", "--table", "t.csv", status=1)
    assert "--z-step" in cli.messages
    assert cellreel.open("bare.tif", pixel_size=0.5, z_step="900nm").z_step_um == pytest.approx(0.9)


@pytest.mark.parametrize("out", ["labels.tif", "labels.ome.tif", "labels.ome.zarr"])
def test_labels_are_written_and_measured_again(cli, out):
    movie = save("movie.tif", np.stack([balls(MIDDLES + (2 * frame, frame, 0)) for frame in range(3)]), "TZYX")
    recipe = json.dumps({"z": "volume", "stages": [*MASK, {"type": "watershed"}, {"type": "track"}]})
    cli("run", movie, "--recipe", recipe, "--out", out, "--table", "found.csv")
    assert cli.info(out)["z_step_um"] == 1
    cli("run", movie, "--z", "volume", "--labels", out, "--table", "again.csv")
    found, again = pd.read_csv("found.csv"), pd.read_csv("again.csv")
    columns = ["z_um", "volume_um3", "surface_um2", "sphericity", "mean_ch0"]
    pd.testing.assert_frame_equal(found[columns], again[columns])
    labels, pixels = np.asarray(cellreel.open(out))[0, 0], tifffile.imread(movie)[0]
    first = found[found.frame == 0]
    assert first.mean_ch0.values == pytest.approx(ndimage.mean(pixels, labels, first.label))
    assert first.volume_um3.values == pytest.approx(np.bincount(labels.astype(int).ravel())[1:] * 0.25)
    assert pd.read_csv("found-tracks.csv").displacement_um.values == pytest.approx([5**0.5] * 3, abs=0.1)


def test_python_gives_and_takes_volumes():
    volume = balls()
    given = {"axes": "zyx", "z": "volume", "pixel_size": 0.5, "z_step": 1}
    found = cellreel.run(volume, [*MASK, {"type": "watershed"}], **given)
    assert found.frames.shape == (1, *SHAPE)
    assert found.cells["z_um"] == pytest.approx(MIDDLES[:, 0] / 2, abs=0.2)
    for labels in found.frames, found.frames[0]:
        assert cellreel.run(volume, labels=labels, **given).cells["volume_um3"] == pytest.approx(
            found.cells["volume_um3"]
        )


def test_a_batch_of_volumes_is_gated_and_reported(cli):
    for name, radius in [("a1", 9), ("a2", 9), ("b1", 7), ("b2", 7)]:
        save(f"{name}.tif", np.maximum(balls(radius=radius), balls([(20, 45, 10)], 3)))
    stages = [*MASK, {"type": "watershed"}, {"type": "gate", "x": "volume_um3", "x_min": 50}]
    cli(
        "batch",
        "a1.tif",
        "a2.tif",
        "b1.tif",
        "b2.tif",
        "--recipe",
        json.dumps({"z": "volume", "stages": stages}),
        "--out",
        "results",
    )
    assert len(pd.read_csv("results/cells.csv")) == 12
    cli.report("results", "--out", "report")
    assert "volume" in (cli.folder / "report/statistics.csv").read_text()


def test_cells_drawn_on_a_few_slices_teach(cli):
    middles = [(z, y, x) for z in (12, 34) for y in (12, 34, 56) for x in (12, 34, 56)]
    apart = distances(middles, (24, 68, 68))
    # Only the cores are wanted, which no untaught model can know.
    truth = np.where(apart.min(0) < 6, apart.argmin(0) + 1, 0).astype("u2")
    save("stack.tif", balls(middles, 9, truth.shape))
    save("truth.tif", truth)
    save("drawn.tif", truth * np.isin(np.arange(24), [6, 8, 16]).astype("u2")[:, None, None])
    cli("teach", "--images", "stack.tif", "--labels", "drawn.tif", "--z", "volume", "--out", "cores.safetensors")
    assert f1_of(cli, "stack.tif", "truth.tif") < 0.1
    assert f1_of(cli, "stack.tif", "truth.tif", "--set", "find_cells.model=cores.safetensors") > 0.9


def f1_of(cli, image, labels, *words):
    cli("run", image, "--recipe", "cells-3d", "--out", "found.tif", "--overwrite", *words)
    return json.loads(cli("score", "found.tif", labels, "--json"))["f1"]


def test_nuclei_of_other_laboratories_are_found_untaught(cli, data):
    folder = data / "volumes/synthetic-nuclei"
    assert f1_of(cli, folder / "images.tif", folder / "labels.tif", "--slices-as", "depth", "--z-step", 1) >= 0.85
    folder = data / "volumes/early-embryos"
    assert f1_of(cli, folder / "embryo-16.tif", folder / "embryo-16_labels.tif") >= 0.9
