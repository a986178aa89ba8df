"""The recipe `cells`, its models as files, and `cellreel-cli teach`."""

import json
import shutil
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from conftest import ROOT
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from scipy import ndimage
from skimage.measure import find_contours

GENERAL = ROOT / "resources/models/general-1.safetensors"
FACTS = {"format": "cellreel-cells", "version": "1", "name": "mine"}


def save(name, pixels):
    tifffile.imwrite(name, pixels, photometric="minisblack")


def f1(cli, movie, truth, *words):
    cli("run", movie, "--recipe", "cells", "--out", "found.tif", "--overwrite", *words)
    return json.loads(cli("score", "found.tif", truth, "--json"))["f1"]


def disks(diameter, across, seed=0):
    """The labels of a grid of disks, each moved a little."""
    pitch = round(1.7 * diameter)
    labels = np.zeros((across * pitch, across * pitch), "u2")
    rows, columns = np.ogrid[: labels.shape[0], : labels.shape[1]]
    middles = (np.indices((across, across)).reshape(2, -1).T + 0.5) * pitch
    middles += np.random.default_rng(seed).uniform(-0.25, 0.25, middles.shape) * diameter
    for label, (row, column) in enumerate(middles, 1):
        labels[np.hypot(rows - row, columns - column) < diameter / 2] = label
    return labels


@pytest.mark.parametrize(("diameter", "across"), [(8, 12), (40, 5), (300, 2)])
def test_cells_of_any_size_are_found_without_a_setting(cli, diameter, across):
    labels = disks(diameter, across)
    glow = ndimage.gaussian_filter(30.0 * (labels > 0), diameter / 20)
    save("film.tif", 30000 + np.random.default_rng(0).poisson(glow + 10).astype("u2"))
    save("truth.tif", labels)
    assert f1(cli, "film.tif", "truth.tif") > 0.95


def empty_fields():
    chance = np.random.default_rng(0)
    rows, columns = np.mgrid[:300, :360]
    yield chance.normal(1000, 20, rows.shape)
    yield chance.poisson(0.3, rows.shape)
    yield chance.normal(1000 + 500 * np.exp(-((rows - 150) ** 2 + (columns - 170) ** 2) / 7e4), 8)
    for noise, quality in ((2, 60), (5, 35), (2, 75), (1, 90)):
        pixels = chance.normal(30 + columns / 50, noise).round().astype("u1")
        yield imagecodecs.jpeg_decode(imagecodecs.jpeg_encode(pixels, level=quality))


@pytest.mark.parametrize("field", list(empty_fields()))
def test_an_empty_field_has_no_cells(cli, field):
    save("film.tif", field.astype("u2"))
    cli("run", "film.tif", "--recipe", "cells", "--out", "found.tif")
    assert tifffile.imread("found.tif").max() == 0


def test_results_name_their_model(cli):
    save_file(load_file(GENERAL), "mine.safetensors", FACTS)
    save("film.tif", 100 + 500 * (disks(30, 3) > 0).astype("u2"))
    model = ("--recipe", "cells", "--set", "find_cells.model=mine.safetensors")
    cli("run", "film.tif", *model, "--out", "found.tif", "--timings", "t.json")
    identity = json.loads(Path("t.json").read_text())["models"]["find_cells"]
    assert identity.startswith("mine ") and identity.encode() in Path("found.tif").read_bytes()
    cli("batch", "film.tif", *model, "--out", "plate")
    assert any(identity in record.read_text() for record in Path("plate").rglob("*.json"))


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.write_bytes(GENERAL.read_bytes()[:100_000]), "cut short"),
        (lambda path: path.write_bytes(b"PK\3\4" + bytes(99)), "no safetensors file"),
        (lambda path: path.write_bytes(GENERAL.read_bytes() + bytes(17 << 20)), "large"),
        (lambda path: save_file({"w": np.zeros(3)}, path), "another program"),
        (lambda path: save_file({"w": np.zeros(3)}, path, FACTS), "incomplete"),
        (lambda path: save_file(load_file(GENERAL), path, FACTS | {"version": "2"}), "version 2"),
        (lambda path: save_file(load_file(GENERAL), path, FACTS | {"checksum": "1"}), "checksum"),
    ],
)
def test_a_bad_model_is_refused_by_name(cli, write, cause):
    write(Path("bad.safetensors"))
    cli("run", "demo:nuclei", "--recipe", "cells", "--set", "find_cells.model=bad.safetensors", status=1)
    assert "bad.safetensors" in cli.messages and cause in cli.messages


@pytest.mark.parametrize("picture", ["", "zz" * 144 * 96, "00" * 500_000], ids=["empty", "damaged", "large"])
def test_a_model_works_whatever_its_picture_and_name(cli, picture):
    save_file(load_file(GENERAL), "mine.st", FACTS | {"picture": picture, "name": "a\n" + "b" * 9999})
    save("film.tif", 100 + 500 * (disks(30, 2) > 0).astype("u2"))
    model = ("--recipe", "cells", "--set", "find_cells.model=mine.st", "--set", "find_cells.diameter=30")
    cli("run", "film.tif", *model, "--out", "found.tif", "--timings", "t.json")
    assert json.loads(Path("t.json").read_text())["models"]["find_cells"] == f"a {'b' * 78} 57d33d2875d9b8e7"


def save_stripes():
    """Cells that differ from the field only in the direction of their stripes. Returns ten of those in a.tif."""
    labels = np.array([disks(32, 5, seed) for seed in range(3)])
    _, rows, columns = np.indices(labels.shape)
    stripes = np.sin(np.where(labels > 0, 1.6 * columns, 0.7 * rows))
    film = np.random.default_rng(0).normal(1000 + 100 * stripes * np.where(labels > 0, 0.3, 1), 60).astype("u2")
    for name, pixels in {"a": film[0], "film": film[1:], "truth": labels[1:]}.items():
        save(f"{name}.tif", pixels)
    return labels[0] * (labels[0] % 5 < 2)


def from_labels(drawn):
    save("a_masks.tif", drawn)
    return ["--images", "a.tif", "--labels", "a_masks.tif", "--partial", "--name", "striped cells"]


def from_projects(drawn):
    outlines = [find_contours(drawn == label)[0][:, ::-1].tolist() for label in np.unique(drawn)[1:]]
    still = tifffile.imread("a.tif")
    save("a.tif", np.array([still, np.roll(still, (2, -3), (0, 1))]))
    for name, own in (("one", outlines[:6]), ("two", outlines[6:])):
        edits = [{"kind": "outline", "frame": 0, "points": points} for points in own]
        recipe = {"version": 2, "stages": [{"type": "find_cells"}], "markup": {"edits": edits}}
        Path(f"{name}.cellreel").write_text(json.dumps({"movie": {"location": "a.tif"}, "recipe": recipe}))
    return ["one.cellreel", "two.cellreel"]


@pytest.mark.parametrize(
    ("examples", "name", "carries"), [(from_labels, "striped cells ", False), (from_projects, "a, 20", True)]
)
def test_ten_cells_teach_a_kind_that_the_network_misses(cli, examples, name, carries):
    lesson = json.loads(cli("teach", *examples(save_stripes()), "--out", "m.st"))
    assert lesson["improved"] and (lesson["drawn_cells"], lesson["held_out_cells"]) == (10, 3)
    assert lesson["model"].startswith(name) and (lesson["carried_cells"] > 0) == carries
    with safe_open("m.st", "numpy") as model:
        picture = np.frombuffer(bytes.fromhex(model.metadata()["picture"]), "u1").reshape(2, 48, 3, 48)
    assert (picture == 255).any(axis=(1, 3)).all()
    assert load_file("m.st").keys() == load_file(GENERAL).keys()
    assert f1(cli, "film.tif", "truth.tif") < 0.5
    assert f1(cli, "film.tif", "truth.tif", "--set", "find_cells.model=m.st") > 0.85


@pytest.mark.parametrize(
    ("images", "labels"),
    [
        (("x/a1", "x/a10"), ("y/a1_masks", "y/a10_masks")),
        (("x/a", "x/b"), ("x/a_cp_masks", "x/b_cp_masks")),
        (("x/t2", "x/t10"), ("y/m2", "y/m10")),
    ],
)
def test_folders_pair_each_image_with_its_labels(cli, images, labels):
    """The images differ in size, so a wrong pair would be refused for that."""
    for image, own, across in zip(images, labels, (2, 3), strict=True):
        cells = disks(30, across)
        for name, pixels in ((image, np.random.default_rng(0).poisson(100 + 500 * (cells > 0))), (own, cells == 1)):
            Path(name).parent.mkdir(exist_ok=True)
            save(f"{name}.tif", pixels.astype("u2"))
    cli("teach", "--images", "x", "--labels", Path(labels[0]).parent, "--out", "m.st", status=1)
    assert "and has 2." in cli.messages


def test_teaching_refuses_what_it_cannot_learn_from(cli):
    labels = disks(30, 3)
    save("a.tif", np.random.default_rng(0).poisson(100 + 500 * (labels > 0)).astype("u2"))
    save("few.tif", labels * (labels < 3))
    shutil.copy("a.tif", "copy.tif")
    for words, cause in (
        (("--images", "a.tif", "--labels", "few.tif", "--out", "m.st"), "at least 3"),
        (("--images", "few.tif", "--labels", "a.tif", "--out", "m.st"), "swapped"),
        (("--images", "a.tif", "--labels", "few.tif", "--out", "a.tif", "--overwrite"), "taught from"),
        (("--images", "a.tif", "--labels", "few.tif", "--out", "m.st", "--name", "general"), "built-in"),
    ):
        cli("teach", *words, status=1)
        assert cause in cli.messages
    assert not Path("m.st").exists() and Path("a.tif").read_bytes() == Path("copy.tif").read_bytes()


@pytest.mark.parametrize(("kind", "least"), [("nuclei", 0.94), ("phase", 0.88), ("epithelium", 0.93)])
def test_the_built_in_model_reaches_its_scores(cli, data, kind, least):
    images, truths = (sorted((data / "movies" / kind / part).iterdir()) for part in ("images", "labels"))
    matches = objects = 0
    for image, truth in zip(images, truths, strict=False):
        cli("run", image, "--recipe", "cells", "--out", "found.tif", "--overwrite")
        score = json.loads(cli("score", "found.tif", truth, "--json"))
        matches += score["matches"]
        objects += score["true"] + score["found"]
    assert 2 * matches / objects >= least
