"""Labels as other programs save them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from scenes import LABELS, analyse, disks_at, glow, photograph, scattered, squares
from skimage.color import label2rgb

CELLS = disks_at((160, 160), scattered(np.random.default_rng(1), 4, 40), 9)


def indexed(labels):
    picture = Image.fromarray(labels.astype("u1"))
    picture.putpalette(bytes(3) + np.random.default_rng(0).bytes(765))
    return picture


FORMS = {
    "indexed.png": indexed(CELLS),
    "colour.png": Image.fromarray((255 * label2rgb(CELLS, bg_label=0)).astype("u1")),
    "mask_of_2.tif": Image.fromarray(np.where(CELLS > 0, 2, 0).astype("u1")),
    "classes.tif": Image.fromarray(np.where(CELLS > 0, 1 + CELLS % 2, 0).astype("u1")),
}


@pytest.fixture
def frame(cli):
    chance = np.random.default_rng(2)
    tifffile.imwrite("frame.tif", pixels := photograph(chance, glow(chance, CELLS)))
    return pixels


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_cells(cli, frame, name):
    FORMS[name].save(name)
    for words in (("frame.tif", "--labels", name), (name, "--recipe", LABELS)):
        cli("run", *words, "--table", "t.csv", "--overwrite")
        assert sorted(pd.read_csv("t.csv").area_px2) == sorted(np.bincount(CELLS.ravel())[1:])


def test_cells_beyond_255_that_share_a_number_are_told_apart(cli):
    labels = squares([300], side=160)[0]
    tifffile.imwrite("clipped.tif", labels.clip(0, 255).astype("u1"))
    cli("run", "clipped.tif", "--recipe", LABELS, "--table", "t.csv")
    assert len(pd.read_csv("t.csv")) == 300


def test_a_pickled_file_is_not_opened_and_the_advice_is_to_save_masks(cli, frame):
    np.save("frame_seg.npy", {"masks": CELLS})
    cli("run", "frame.tif", "--labels", "frame_seg.npy", "--table", "t.csv", status=1)
    assert "Cellpose" in cli.messages


def test_masks_beside_the_frames_are_labels_and_no_frames(cli, frame):
    Path("frames").mkdir()
    for time in range(3):
        tifffile.imwrite(f"frames/t{time}.tif", frame + time)
        tifffile.imwrite(f"frames/t{time}_cp_masks.tif", CELLS)
    cli("run", "frames", "--labels", "frames", "--table", "t.csv")
    means = pd.read_csv("t.csv").query("label == 1").mean_ch0
    assert list(means) == pytest.approx([frame[CELLS == 1].mean() + time for time in range(3)])


def test_two_files_are_paired_by_overlap_and_not_by_number(cli, frame):
    centres = scattered(np.random.default_rng(1), 4, 40)
    tifffile.imwrite("nuclei.tif", disks_at(CELLS.shape, centres[::-1], 4))
    tifffile.imwrite("cells.tif", CELLS)
    stages = [{"type": "labels_from", "id": name, "path": f"{name}.tif"} for name in ("nuclei", "cells")]
    cli(
        "run",
        "frame.tif",
        "--recipe",
        json.dumps({"stages": stages, "measure": ["nuclei", "cells"]}),
        "--table",
        "t.csv",
    )
    pairs = pd.read_csv("t.csv").merge(pd.read_csv("t-cells.csv"), on="label")
    assert len(pairs) == 16
    assert np.hypot(pairs.x_px_x - pairs.x_px_y, pairs.y_px_x - pairs.y_px_y).max() < 1


def test_a_few_cells_in_pieces_are_no_map_of_classes(cli):
    labels = disks_at((120, 160), [(30, 30), (30, 90), (90, 30), (90, 90)], 14)
    labels[:, 29:32] = 0
    assert list(analyse(cli, labels, LABELS).cells.label) == [1, 2, 3, 4]


def test_frames_of_the_dye_cell_mask_are_no_masks(cli, frame):
    Path("frames").mkdir()
    for time in range(3):
        for dye in ("DAPI", "Cell Mask"):
            tifffile.imwrite(f"frames/t{time}_w{1 + (dye != 'DAPI')}{dye}.tif", frame)
    assert cli.shape("frames") == (1, 3, 2, 1)
