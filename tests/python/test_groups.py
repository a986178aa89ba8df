"""Which movies make a replicate and a group, and when groups are compared."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from scenes import LABELS, squares


def save(name, counts, interval=3600):
    Path(name).parent.mkdir(exist_ok=True)
    facts = {"axes": "TYX"} | ({"finterval": interval} if interval else {})
    tifffile.imwrite(name, squares(counts), imagej=True, metadata=facts)
    return name


def compared(cli, movies, conditions, *words):
    Path("c.csv").write_text(conditions)
    cli("batch", *movies, "--recipe", LABELS, "--conditions", "c.csv", "--format", "none", "--out", "out", *words)
    return pd.read_csv("out/conditions.csv").query("measure == 'count'")


def by_movie(movies, more="", values=lambda movie: ""):
    return f"movie,condition{more}\n" + "".join(f"{movie},drug{values(movie)}\n" for movie in movies)


FIELDS = [f"run_B03_s{field}.tif" for field in (1, 2, 3, 4)]
PLATES = [f"plate{plate}/{well}.tif" for plate in (1, 2, 3) for well in ("B03", "C03")]
MICE = [f"mouse{mouse}_fov{field}.tif" for mouse in (1, 2) for field in (1, 2, 3)]


@pytest.mark.parametrize(
    ("movies", "conditions", "n"),
    [
        (FIELDS, by_movie(FIELDS), 1),
        ([f"field{field}_B03.tif" for field in (1, 2, 10)], "well,condition\nB03,drug\n", 1),
        (PLATES, "well,condition\nB03,drug\nC03,drug\n", 6),
        ([f"B03_plate{plate}.tif" for plate in (1, 2, 3)], "well,condition\nB03,drug\n", 3),
        (PLATES, "plate,well,condition\n1,B03,drug\n2,B03,other\n3,B03,drug\n3,C03,drug\n", 3),
        (MICE, by_movie(MICE, ",replicate", lambda movie: f",{movie[5]}"), 2),
        (MICE, by_movie(MICE, ",Mouse ID", lambda movie: f",{movie[5]}"), 2),
        (MICE, by_movie(MICE), 6),
        (["a.tif", "b.tif", "./a.tif"], by_movie(["a", "b", "a.tif"]), 2),
        ([f"iPSC_d10_{well}.tif" for well in ("B09", "C10", "D11")], "well,condition\nB9,drug\nC10,drug\nD10,x\n", 2),
    ],
)
def test_n(cli, movies, conditions, n):
    assert compared(cli, [save(movie, [3, 4]) for movie in movies], conditions).set_index("condition").n["drug"] == n


def test_a_project_and_its_movie_count_once(cli):
    Path("a.cellreel").write_text(json.dumps({"movie": {"location": save("a.tif", [3, 4])}, "recipe": {"stages": []}}))
    assert list(compared(cli, ["a.tif", "a.cellreel", save("b.tif", [3, 6])], by_movie("ab")).n) == [2]


def test_each_cell_line_has_its_own_control_and_the_report_says_what_split(cli):
    rows = ["well,condition,cell line,date,notes"]
    for row, (line, condition, count) in enumerate(
        [("WT", "DMSO", 40), ("WT", "x", 20), ("KO", "DMSO", 10), ("KO", "x", 30)]
    ):
        for column in range(2):
            well = save(f"{'BCDE'[row]}0{column + 2}.tif", [5, count + column])[:3]
            rows.append(f"{well},{condition},{line},2024-01-0{column + 1},{'bubble' * column}")
    compared(cli, sorted(Path().glob("*.tif")), "\n".join(rows))
    printed = cli.report("out", "--out", "report", "--measure", "count")
    assert "split by 'cell line'. No group is split by 'date', 'notes'" in printed
    treated = pd.read_csv("report/statistics.csv").query("condition == 'x'")
    assert treated[["cell line", "n", "difference", "control"]].to_numpy().tolist() == [
        ["WT", 2, -20, "DMSO, WT"],
        ["KO", 2, 20, "DMSO, KO"],
    ]


def test_drugs_and_their_control_may_each_have_their_own_unit(cli):
    doses = [("DMSO", "0.1 %"), ("taxol", "100 nM"), ("taxol", "1 µM"), ("EGF", "5 ng/ml"), ("EGF", "50 ng/ml")]
    movies = [save(f"m{index}.tif", [3, 4]) for index in range(len(doses))]
    compared(cli, movies, "file,compound,amount\n" + "".join(f"m{i},{a},{b}\n" for i, (a, b) in enumerate(doses)))
    cli.report("out", "--out", "report", "--measure", "count")
    assert "Note" not in cli.messages
    assert list(pd.read_csv("report/count-dose-1.csv")["dose, nM"]) == [0, 100, 1000]
    assert list(pd.read_csv("report/count-dose-2.csv")["dose, ng/ml"]) == [0, 5, 50]


@pytest.mark.parametrize(("frames", "interval", "n"), [(1, 3600, 3), (9, None, 4), (4, None, 3), (20, 3600, 4)])
def test_one_odd_movie_does_not_spoil_the_others(cli, frames, interval, n):
    movies = [
        save("odd.tif", 1 + np.arange(frames), interval),
        *(save(f"{name}.tif", 1 + np.arange(9)) for name in "abc"),
    ]
    assert compared(cli, movies, by_movie(movies))[["n", "mean", "when"]].to_numpy().tolist() == [[n, 9, "at 8 h"]]


def test_texts_name_only_what_was_computed(cli):
    compared(cli, [save("a.tif", [3, 4]), save("b.tif", [3, 6])], "movie,condition\na,control\nb,drug\n")
    cli.report("out", "--out", "report", "--measure", "count")
    for name in ("methods.txt", "count-replicates.svg", "count-time.svg"):
        assert not [word for word in ("Welch", "Holm", "95%", "logistic") if word in Path("report", name).read_text()]


def test_the_report_does_not_depend_on_the_joined_tables(cli):
    compared(cli, [save("a.tif", [3, 4]), save("b.tif", [3, 6])], by_movie("ab"))

    def statistics():
        cli.report("out", "--out", "report", "--measure", "count", "--measure", "x_px")
        return Path("report/statistics.csv").read_text()

    before = statistics()
    for name in ("out/cells.csv", "out/cells-frames.csv"):
        pd.read_csv(name).sample(frac=1, random_state=1).to_csv(name, index=False)
    assert statistics() == before
    next(Path("out").glob("a-*/record.json")).unlink()
    assert statistics() == before
    assert "The joined tables are read" in cli.messages
