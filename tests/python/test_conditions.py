"""Conditions as people save them, and the batch's tables of them."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import tifffile
from scenes import LABELS, disks_at
from scipy import stats

COUNTS = {"A01": (4, 6), "A02": (6, 8), "A03": (8, 8), "B01": (1, 3), "B02": (2, 2), "B03": (5, 3)}
DRUG = "Gö 6983, 1 µM"
LIST = "well,condition\n" + "".join(f'{well},"{"control" if well < "B" else DRUG}"\n' for well in COUNTS)
GRID = f"\t1\t2\t3\nA\tcontrol\tcontrol\tcontrol\nB\t{DRUG}\t{DRUG}\t{DRUG}\n"


@pytest.fixture
def batch(cli):
    """Six wells with two fields each, and a file for each field. The count grows by one in each frame."""
    movies = []
    for well, counts in COUNTS.items():
        for field, count in enumerate(counts):
            frames = [disks_at((20, 200), [(10, 8 + 16 * i) for i in range(count + t)], 5) for t in range(3)]
            movies.append(f"run_{well}_s{field + 1}.tif")
            tifffile.imwrite(movies[-1], np.array(frames), imagej=True, metadata={"axes": "TYX", "finterval": 600})

    def run(conditions, status=0):
        Path("plate.csv").write_bytes(conditions if isinstance(conditions, bytes) else conditions.encode())
        cli("batch", *movies, "--recipe", LABELS, "--conditions", "plate.csv", "--out", "out", status=status)

    return run


def test_n_counts_wells_and_the_interval_is_students(batch):
    batch(LIST)
    courses = pd.read_csv("out/conditions-frames.csv").query("measure == 'count' and time_s == 1200")
    for condition, wells in (("control", [7, 9, 10]), (DRUG, [4, 4, 6])):
        row = courses.set_index("condition").loc[condition]
        assert (row.n, row["mean"], row.sd) == pytest.approx((3, np.mean(wells), np.std(wells, ddof=1)))
        assert (row.ci_low, row.ci_high) == pytest.approx(stats.ttest_1samp(wells, 0).confidence_interval())
    summary = pd.read_csv("out/conditions.csv")
    assert list(summary.columns) == ["condition", "measure", "n", "mean", "sd", "ci_low", "ci_high", "unit", "when"]
    assert summary.n.max() == 3
    for table in ("cells", "cells-frames", "summary"):
        assert list(pd.read_csv(f"out/{table}.csv").columns[:3]) == ["condition", "well", "movie"]


def test_ordinary_ways_of_saving_give_the_same(cli, batch):
    batch(LIST)
    clean = Path("out/cells.csv").read_bytes()
    for saved in (
        LIST.encode("utf-8-sig"),
        LIST.encode("utf-16"),
        LIST.replace("\n", "\r\n") + ",\r\n\r\n",
        LIST.replace("\n", "\r"),
        LIST.replace('"', "").replace(",c", ";c").replace(",G", ";G"),
        "sep=,\n" + LIST.replace("well,condition", " Well , Condition ").replace("A0", "a").replace("B0", "B "),
        GRID,
        GRID.encode("utf-16"),
        LIST.replace("well,condition", "Well ID,Treatment"),
        LIST + LIST,
        LIST.replace("well,", "Row,Column,").replace("A0", "A,").replace("B0", "2,"),
        "<>" + GRID,
        "Layout of 3 March\n" + "".join(f"\t\t{line}\t\tlegend\n" for line in GRID.splitlines()) + "Seeded at noon\n",
        "Plate 7;;;\n;;;\n" + GRID.replace("\t", ";"),
    ):
        batch(saved)
        assert Path("out/cells.csv").read_bytes() == clean, saved
        assert "0 done, 12 up to date" in cli.messages


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LIST + "b2,other\n", "well B02 twice"),
        (LIST + "left,other\n", "'left' is no well"),
        ("well,condition\nH12,control\n", "They name well H12"),
        ("well,notes\nA1,x\n", "no column 'condition'"),
        ("well,condition\nA1,one, two\n", "in quotes"),
        ('well,condition\nA1,"one\n', "never closed"),
        ('well,condition,dose\nA1,x,"1,000"\n', "thousands or decimals"),
        ("", "needs the headings"),
        ("x" * 2_000_000, "too large"),
        (LIST.encode("cp1252"), "line 5 has a sign"),
    ],
    ids=lambda text: str(text)[-20:],
)
def test_mistakes_are_named_before_any_work(cli, batch, text, cause):
    batch(text, status=1)
    assert cause in cli.messages
    assert not list(Path().glob("out/*/"))


def test_a_workbook_with_merged_cells_and_further_sheets(cli, batch):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this plate"])
    for title, rows in {"Layout": (["control"], [DRUG]), "Dose (µM)": ([0, 0, 0], [0.1, 0.1, 1.125])}.items():
        sheet = book.create_sheet(title)
        for row in ([], [None, None, 1, 2, 3], [None, "A", *rows[0]], [None, "B", *rows[1]]):
            sheet.append(row)
    for cells in ("C3:E3", "C4:E4"):
        book["Layout"].merge_cells(cells)
    book.save("plate.xlsx")
    cli("batch", *sorted(Path().glob("*.tif")), "--recipe", LABELS, "--conditions", "plate.xlsx", "--out", "out")
    groups = pd.read_csv("out/conditions.csv").query("measure == 'count'")[["condition", "dose", "dose_unit", "n"]]
    assert groups.to_numpy().tolist() == [["control", 0, "µM", 3], [DRUG, 0.1, "µM", 2], [DRUG, 1.125, "µM", 1]]


@pytest.mark.parametrize(
    ("separator", "written", "doses"),
    [
        (";", ["0,5", "1.500"], [0.5, 1500]),
        (";", ["3,125", "6,25"], [3.125, 6.25]),
        (";", ["100", "1.000"], [100, 1000]),
        (";", ["0,5", "1\u202f500"], [0.5, 1500]),
        (",", ["0.5", '"1,500"'], [0.5, 1500]),
        (",", ["1.125", "100"], [1.125, 100]),
    ],
)
def test_the_other_doses_show_what_a_comma_means(batch, separator, written, doses):
    rows = [("well", "condition", "conc."), ("A1", "x", written[0]), ("A2", "x", written[1])]
    batch("\n".join(separator.join(row) for row in rows))
    assert list(pd.read_csv("out/conditions.csv").dose.unique()) == doses


def test_unknown_and_forgotten_wells_are_named(cli, batch):
    batch(LIST.replace("B03", "C07"))
    assert "does not have: well C07" in cli.messages
    assert "left out of the statistics: run_B03_s1, run_B03_s2" in cli.messages
    assert pd.read_csv("out/conditions-frames.csv").query("condition == @DRUG").n.max() == 2


def test_movies_are_named_with_or_without_their_ending_and_text_stays_text(cli, batch):
    batch("movie,condition,note\nrun_A01_s1,=1+1,@x\nRUN_A02_s1.tif,=1+1,-\n")
    assert Path("out/cells.csv").read_text().splitlines()[1].startswith("'=1+1,'@x,run_A01_s1.tif,")
    assert set(pd.read_csv("out/conditions-frames.csv").query("measure == 'count'").n) == {2}
