import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile

CUT = '{"stages": [{"type": "threshold", "scope": "movie"}, {"type": "label"}]}'


def squares(count, height=1000):
    movie = np.full((4, 40, 100), 100, "u2")
    movie[:, 39] = 300
    for cell in range(count):
        movie[:, 10:16, 5 + 12 * cell : 11 + 12 * cell] = height
    return movie


def write(name, movie, **options):
    Path(name).parent.mkdir(exist_ok=True)
    tifffile.imwrite(name, movie, imagej=True, metadata={"axes": "TYX", "unit": "um"}, **options)
    return name


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def folders(out="out"):
    return [Path(out, name) for name in pd.read_csv(f"{out}/summary.csv").folder]


@pytest.fixture
def movies(cli):
    with tifffile.TiffWriter("plate.ome.tif") as plate:
        for count, name in ((4, "=A1"), (5, 'B2, "left"')):
            plate.write(squares(count), metadata={"axes": "TYX", "Name": name})
    return [write("a/well.tif", squares(2)), write("b/well.tif", squares(3), resolution=(2, 2)), "plate.ome.tif"]


def test_tables_name_movie_and_position_and_results_equal_single_runs(cli, movies):
    cli("batch", *movies, "./a/well.tif", "--recipe", CUT, "--out", "out")
    frames = pd.read_csv("out/cells-frames.csv")
    counts = frames.groupby(["movie", "position"])["count"].agg(list).to_dict()
    fields = [("a/well.tif", 0), ("b/well.tif", 0), ("plate.ome.tif", 0), ("plate.ome.tif", 1)]
    assert counts == {field: [2 + number] * 4 for number, field in enumerate(fields)}
    assert frames.position_name.dropna().unique().tolist() == ["'=A1", 'B2, "left"']
    cells = pd.read_csv("out/cells.csv")
    assert set(cells[cells.movie == "b/well.tif"].area_um2) == {9}
    assert cells[cells.movie == "plate.ome.tif"].area_um2.isna().all()
    assert set(cells[cells.movie == "plate.ome.tif"].area_px2) == {36}
    cli("run", "plate.ome.tif", "--position", 1, "--recipe", CUT, "--out", "one.tif", "--table", "one.csv")
    assert (folders()[3] / "result.tif").read_bytes() == Path("one.tif").read_bytes()
    assert (folders()[3] / "cells.csv").read_bytes() == Path("one.csv").read_bytes()


def test_a_bad_file_fails_alone(cli, movies):
    Path("bad.tif").write_text("no image")
    cli("batch", "bad.tif", "gone.tif", movies[0], "--recipe", CUT, "--out", "out", status=1)
    assert "bad.tif: failed" in cli.messages
    assert pd.read_csv("out/summary.csv").status.tolist() == ["failed", "failed", "done"]
    assert set(pd.read_csv("out/cells.csv").movie) == {movies[0]}


def test_only_whole_results_of_the_same_input_and_recipe_are_skipped(cli, movies):
    def again(*more):
        cli("batch", *movies, "--recipe", CUT, "--out", "out", *more)
        return cli.messages.splitlines()[-1]

    again()
    whole = contents("out")
    assert again() == "0 done, 4 up to date, 0 failed."
    os.truncate(folders()[0] / "result.tif", 100)
    (folders()[1] / "cells.csv").unlink()
    (folders()[2] / "record.json").write_text("{")
    assert again() == "3 done, 1 up to date, 0 failed."
    assert contents("out") == whole
    write(movies[0], squares(6))
    assert again() == "1 done, 3 up to date, 0 failed."
    assert pd.read_csv("out/cells-frames.csv")["count"][0] == 6
    (folders()[0] / "result.ome.tif").write_text("mine")
    for change in (("--set", "label.connectivity=4"), ("--interval", 5), ("--format", "ome.zarr")):
        assert again(*change) == "4 done, 0 up to date, 0 failed."
    assert {"result.ome.tif", "result.ome.zarr"} <= set(os.listdir(folders()[0]))
    assert not (folders()[0] / "result.tif").exists()


def test_frozen_values_measure_every_movie_alike(cli):
    line = ["batch", write("bright.tif", squares(2)), write("dim.tif", squares(3, 250)), "--out", "out", "--recipe"]
    cli(*line, CUT)
    assert pd.read_csv("out/cells-frames.csv")["count"].tolist() == [2] * 4 + [4] * 4
    cli(*line, CUT, "--freeze-from", "bright.tif")
    assert pd.read_csv("out/cells-frames.csv")["count"].tolist() == [2] * 4 + [0] * 4
    for folder in folders():
        used = json.loads((folder / "record.json").read_text())["recipe_used"]["stages"][0]
        assert (used["method"], used["value"]) == ("manual", 300)
    assert pd.read_csv("out/summary.csv")["threshold.value"].tolist() == [300, 300]


@pytest.mark.parametrize("recipe", ["nuclei-tracking", "cell-sheet", "phase-contrast", "scratch-wound"])
def test_freezing_leaves_its_own_movie_as_it_was(cli, recipe):
    cli.convert("demo:nuclei", "in.tif", "--frames", "0:2")
    cli("batch", "in.tif", "--recipe", recipe, "--out", "free")
    cli("batch", "in.tif", "--recipe", recipe, "--out", "frozen", "--freeze-position", 0)
    assert Path("free/cells.csv").read_text() == Path("frozen/cells.csv").read_text()
    assert json.loads((folders("free")[0] / "record.json").read_text())["derived"]
    cli("run", "in.tif", "--recipe", folders("frozen")[0] / "result.tif")
    assert "From the movie" not in cli.messages


def test_shards_and_a_merge_equal_one_run(cli, movies):
    line = ["batch", *movies, "--recipe", CUT, "--freeze-from", movies[2], "--freeze-position", 1, "--out"]
    cli(*line, "local")
    for shard in ("0/3", "2/3"):
        cli(*line, "out", "--shard", shard)
    cli(*line, "out", "--merge", status=1)
    assert "lack b/well.tif" in cli.messages
    cli(*line, "out", "--shard", "1/3")
    cli(*line, "out", "--merge")
    assert contents("out") == contents("local")
    cli(*line, "out", "--shard", "3/3", status=2)


def test_a_killed_run_is_finished_by_the_next(cli):
    line = ["batch", "demo:nuclei", "--recipe", CUT, "--out"]
    with subprocess.Popen([cli.program, *line, "out"]) as run:
        while run.poll() is None and not list(Path().glob("out/*/.cellreel-*")):
            time.sleep(0.005)
        run.kill()
    cli(*line, "out")
    cli(*line, "local")
    assert contents("out") == contents("local")


def test_other_tables_are_not_replaced(cli, movies):
    Path("cells.csv").write_text("mine")
    cli("batch", movies[0], "--recipe", CUT, "--out", ".", status=1)
    assert "no batch wrote it" in cli.messages
    assert Path("cells.csv").read_text() == "mine"


def test_a_mistyped_line_leaves_the_tables(cli, movies):
    line = ["batch", *movies, "--recipe", CUT, "--out", "out"]
    cli(*line)
    whole = contents("out")
    for mistake in (("--channel", 3), ("--merge", "--format", "none"), ("--fit", "50:60")):
        cli(*line, *mistake, status=1)
        assert contents("out") == whole


def test_a_movie_listed_by_several_of_its_files_counts_once(cli):
    frames = [write(f"frames/t{t}.tif", squares(2)[:1]) for t in range(3)]
    cli("batch", *frames, "frames", "--sequence", "--recipe", CUT, "--out", "out")
    assert pd.read_csv("out/cells-frames.csv").frame.tolist() == [0, 1, 2]


def test_a_real_set_of_files_is_one_movie_and_stays_up_to_date(cli, data):
    line = ["batch", *sorted(data.glob("formats/ome_multifile_master/*.tiff")), "--recipe", CUT, "--out", "out"]
    cli(*line)
    cli(*line)
    assert "0 done, 1 up to date" in cli.messages


def test_a_project_brings_its_channel_and_takes_the_options(cli):
    tifffile.imwrite("two.tif", np.stack([squares(2), squares(5)], 1), imagej=True, metadata={"axes": "TCYX"})
    recipe = {"stages": [], "channel": 1, "markup": {"bad_frames": [1]}}
    Path("p.cellreel").write_text(json.dumps({"movie": {"location": "two.tif"}, "recipe": recipe}))
    cli("batch", "p.cellreel", "--recipe", CUT, "--interval", 10, "--out", "out")
    frames = pd.read_csv("out/cells-frames.csv")
    assert frames["count"].fillna(-1).tolist() == [5, -1, 5, 5]
    assert frames.time_s.tolist() == [0, 10, 20, 30]
    cli("run", "p.cellreel", "--position", 1, status=1)
    assert "belong to position 0" in cli.messages


def test_the_library_example_counts_as_the_command_line_does(cli):
    printed = subprocess.check_output([Path(cli.program).with_name("cellreel-example")], text=True)
    cli("run", "demo:nuclei", "--recipe", "nuclei", "--table", "own.csv", "--backend", "cpu")
    assert list(map(int, printed.split())) == pd.read_csv("own-frames.csv")["count"].tolist()
    assert Path("cells.csv").read_text() == Path("own.csv").read_text()


def test_small_fields_side_by_side_give_the_files_of_one_at_a_time(cli):
    names = [write(f"m/{count}.tif", squares(count)) for count in range(1, 8)]
    cli("batch", *names, "--recipe", CUT, "--out", "alone", "--threads", 1)
    cli("batch", *names, "--recipe", CUT, "--out", "together", "--threads", 8)
    assert pd.read_csv("together/cells-frames.csv").groupby("movie")["count"].mean().tolist() == list(range(1, 8))
    assert Path("together/cells.csv").read_bytes() == Path("alone/cells.csv").read_bytes()
