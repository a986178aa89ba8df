"""The kymograph, against scikit-image."""

import numpy as np
import pandas as pd
import pytest
import tifffile
from skimage.measure import profile_line


@pytest.fixture
def pixels():
    return np.random.default_rng(1).integers(0, 4000, (6, 2, 40, 50), dtype=np.uint16)


@pytest.fixture
def movie(tmp_path, pixels):
    facts = {"axes": "TCYX", "unit": "um", "finterval": 30}
    tifffile.imwrite(tmp_path / "movie.tif", pixels, imagej=True, resolution=(2, 2), metadata=facts)
    return "movie.tif"


@pytest.mark.parametrize("width", [1, 4, 5])
def test_rows_are_profiles(cli, movie, pixels, width):
    cli("kymograph", movie, "--line", "10,8,34,26", "--width", width, "--channel", 1, "--out", "k.tif")
    planes = pixels[:, 1].astype(float)
    expected = [profile_line(plane, (8, 10), (26, 34), linewidth=width, order=1) for plane in planes]
    assert tifffile.imread("k.tif") == pytest.approx(np.array(expected), abs=0.01)
    assert cli.info("k.tif")["pixel_size_um"] == pytest.approx(0.5)


def test_a_table_has_times_and_distances(cli, movie, pixels):
    cli("kymograph", movie, "--line", " 0, 3, 49, 3", "--frames", "2:4", "--out", "k.csv")
    table = pd.read_csv("k.csv").pivot(index="time_s", columns="distance_um", values="value")
    assert list(table.index) == [60, 90, 120]
    assert table.columns[-1] == 24.5
    assert (table.to_numpy() == pixels[2:5, 0, 3]).all()


@pytest.mark.parametrize(
    ("line", "out", "status", "cause"),
    [
        ("1,2,3", "k.tif", 2, "X0,Y0,X1,Y1"),
        ("1,2,1,2", "k.tif", 1, "one pixel long"),
        ("1,2,50,2", "k.tif", 1, "outside the frame"),
        ("1,2,1e300,2", "k.tif", 1, "outside the frame"),
        ("1,2,9,2", "k.jpg", 1, ".ome.tif"),
        ("1,2,9,2", "movie.tif", 1, "part of the movie"),
    ],
)
def test_mistakes_are_named(cli, movie, line, out, status, cause):
    cli("kymograph", movie, "--line", line, "--out", out, "--overwrite", status=status)
    assert cause in cli.messages
    assert [path.name for path in cli.folder.iterdir()] == [movie]
