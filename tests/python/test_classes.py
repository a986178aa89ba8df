"""The forest of classify_pixels against scikit-learn's, on the features that its models hold."""

import json

import numpy as np
import pandas as pd
import pytest
import tifffile
from conftest import ROOT
from safetensors.numpy import load_file
from skimage import segmentation
from sklearn.ensemble import RandomForestClassifier


@pytest.mark.parametrize("movie", ["phase", "epithelium"])
def test_the_forest_is_as_accurate_as_scikit_learns(cli, data, movie):
    image, labels = (
        cli.frames(sorted((data / "movies" / movie / part).iterdir())[0])[0] for part in ("images", "labels")
    )
    inside = (labels > 0) & ~segmentation.find_boundaries(labels)
    classes = np.where(inside, 1, 2).astype("u1")
    y, x = np.indices(image.shape)
    left = x < image.shape[1] // 2
    tifffile.imwrite("image.tif", image)
    for name, shown in {"taught": left & (y % 80 < 3), "held-out": ~left}.items():
        tifffile.imwrite(f"{name}.tif", classes * shown)
        cli(
            "teach", "--images", "image.tif", "--labels", f"{name}.tif", "--classes", "--partial", "--out", f"{name}.st"
        )
    taught, held_out = load_file("taught.st"), load_file("held-out.st")

    recipe = json.dumps({"stages": [{"type": "classify_pixels", "model": "taught.st", "class": 2}]})
    cli("run", "image.tif", "--recipe", recipe, "--out", "mask.tif")
    _, _, x, y = held_out["places"].T
    ours = np.mean((tifffile.imread("mask.tif")[y, x] > 0) == held_out["classes"])
    forest = RandomForestClassifier(random_state=1).fit(taught["values"], taught["classes"])
    theirs = forest.score(held_out["values"], held_out["classes"])
    print(movie, ours, theirs)
    assert ours > max(0.75, theirs - 0.01)


def test_classes_of_cells_reach_the_report_of_a_batch(cli):
    recipe = json.loads((ROOT / "resources/recipes/nuclei.json").read_text())
    recipe["stages"].append({"type": "classify_cells", "model": str(ROOT / "tests/stored/classes/cells.safetensors")})
    cli("batch", ROOT / "tests/stored/0.1.0/movie.tif", "--recipe", json.dumps(recipe), "--out", "out")
    cli.report("out", "--out", "report")
    means = pd.read_csv("report/statistics.csv").set_index("measure")["mean"]
    assert means["class_small_count"] == 5
    assert means["class_small_percent"] == pytest.approx(100 * 5 / 7, abs=0.01)
