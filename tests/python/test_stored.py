"""What earlier releases stored and promised still opens, and gives the same results."""

import functools
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from conftest import ROOT

STORED = ROOT / "tests/stored/0.1.0"
SECOND = ROOT / "tests/stored/second-release"
WITH_A_MODEL = ROOT / "tests/stored/0.2.0"
WITH_VOLUMES = ROOT / "tests/stored/1.0.0"
each_release = pytest.mark.parametrize("release", [STORED, SECOND, WITH_VOLUMES], ids=lambda folder: folder.name)


@pytest.fixture(autouse=True)
def stored(cli):
    shutil.copytree(STORED, cli.folder, dirs_exist_ok=True)


def lines_of(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def stored_numbers(results):
    """Corrections have since stopped renumbering the other tracks, so each is known by where it starts."""
    new, old = (
        pd.read_csv(path).drop_duplicates("label").round(6) for path in ("cells.csv", Path(results, "cells.csv"))
    )
    pairs = new.merge(old, on=["frame", *old.columns[old.columns.str.match("[xy]_")]])
    assert len(pairs) == len(new) == len(old)
    return {0: 0, **dict(zip(pairs.label_x, pairs.label_y, strict=True))}


def assert_starts_with_the_stored_columns(table, stored_table):
    old = pd.read_csv(stored_table)
    if str(table).endswith("-frames.csv"):
        # Cells that the frame cuts have since left the means.
        cells = pd.read_csv(str(stored_table).replace("-frames", "")).query("touches_border == 0")
        for name in old.columns[old.columns.str.contains("mean_|ring_")]:
            old[name] = cells.groupby("frame")[name if name in cells else name.removeprefix("mean_")].mean()
    new = pd.read_csv(table).iloc[:, : old.shape[1]]
    assert list(new.columns) == list(old.columns)
    if "label" in new:
        numbers = stored_numbers(Path(stored_table).parent)
        new = new.replace({"label": numbers, "parent": numbers})
        new = new.sort_values(list(new.filter(["frame", "label"])), ignore_index=True)
    if "first_frame" in old:
        # One step no longer gives a speed.
        sightings = pd.read_csv(Path(stored_table).with_name("cells.csv")).label.value_counts()
        old.loc[old.label.map(sightings) < 3, "speed_um_per_s"] = None
    # Doubts have since become probabilities.
    new, old = (each.drop(columns="link_doubt", errors="ignore") for each in (new, old))
    if "label" in old and old.label.max() == 13:
        # The project merges the daughters 12 and 13 into a cell midway between them, which either may go on as.
        new, old = (each[each.label < 12] for each in (new, old))
    # The background has since become a surface, in place of one whole number.
    follow = old.columns.str.contains("background|corrected_|ring_ratio|manders")
    # One painted patch has no light above it.
    lit = ~(old.filter(like="corrected_mean_ch0").abs() < 1).any(axis=1)
    pd.testing.assert_frame_equal(new.loc[lit, follow], old.loc[lit, follow], rtol=0.1, atol=0.05, check_dtype=False)
    pd.testing.assert_frame_equal(new.loc[:, ~follow], old.loc[:, ~follow], rtol=1e-9)


@pytest.mark.parametrize(
    ("words", "results"),
    [(["movie.tif", "--recipe", "recipe.json"], "recipe-results"), (["project.cellreel"], "project-results")],
)
def test_a_recipe_and_a_project_give_the_same_results(cli, words, results):
    rates = cli("run", *words, "--out", "labels.tif", "--table", "cells.csv")
    assert "does not apply" not in cli.messages
    old_rates = json.loads(Path(results, "rates.json").read_text())
    assert dict(list(json.loads(rates).items())[: len(old_rates)]) == pytest.approx(old_rates)
    labels = np.vectorize(stored_numbers(results).get)(tifffile.imread("labels.tif"))
    assert (labels.clip(0, 12) == tifffile.imread(f"{results}/labels.tif").clip(0, 12)).all()
    for name in ("cells.csv", "cells-frames.csv", "cells-tracks.csv"):
        assert_starts_with_the_stored_columns(name, f"{results}/{name}")


def test_a_half_finished_batch_goes_on(cli):
    batch = ("batch", "demo:nuclei", "demo:sheet", "--recipe", "batch-recipe.json", "--format", "none", "--out")
    cli(*batch, "batch")
    assert "2 done, 0 up to date, 0 failed" in cli.messages
    cli(*batch, "afresh")
    for name in ("cells.csv", "cells-frames.csv"):
        old = pd.read_csv(next(Path("batch").glob(f"demo-nuclei-*/{name}")))
        columns = ["movie", *old.columns]
        assert len(old) > 0
        pd.testing.assert_frame_equal(pd.read_csv(f"batch/{name}")[columns], pd.read_csv(f"afresh/{name}")[columns])
    kept, afresh = (pd.read_csv(f"{folder}/summary.csv").loc[:, :"confluence_r2"] for folder in ("batch", "afresh"))
    pd.testing.assert_frame_equal(kept, afresh)


@pytest.mark.parametrize("name", ["labels.tif", "labels.ome.tif", "labels.ome.zarr", "tif", "png", "grey.tif"])
def test_an_export_opens_with_its_calibration_and_its_recipe(cli, name):
    export = f"exports/{name}"
    info = cli.info(export)
    assert (info["frames"], info["pixel_size_um"], info["frame_interval_s"]) == (2, 0.5, 600)
    cli("run", "movie.tif", "--recipe", export, "--frames", "2:3", "--out", "again.tif")
    # The gains of correct_bleaching have since come from the brightness of the cells.
    assert cli.frames(export) == pytest.approx(tifffile.imread("again.tif"), abs=0.01, rel=0.08 * (name == "grey.tif"))


def test_outlines_tracks_and_series_are_written_as_before(cli):
    frames = ("run", "movie.tif", "--frames", "2:3", "--recipe")
    cli(*frames, "exports/RoiSet.zip", "--out", "RoiSet.zip", "--ctc", "ctc", "--timings", "timings.json")
    old, new = zipfile.ZipFile("exports/RoiSet.zip"), zipfile.ZipFile("RoiSet.zip")
    for name in (name for name in old.namelist() if name.endswith(".roi")):
        # Bytes 56 to 59 now hold the frame for plain stacks too.
        assert new.read(name)[:56] + bytes(4) + new.read(name)[60:] == old.read(name)
    assert Path("ctc/res_track.txt").read_text() == Path("exports/ctc/res_track.txt").read_text()
    assert (cli.frames("ctc") == cli.frames("exports/ctc")).all()
    timings, old_timings = (json.loads(Path(name).read_text()) for name in ("timings.json", "exports/timings.json"))
    assert old_timings.keys() <= timings.keys()
    assert [stage["id"] for stage in timings["stages"]] == [stage["id"] for stage in old_timings["stages"]]
    cli(*frames, "exports/grey.tif", "--series", "series.csv")
    series, old_series = pd.read_csv("series.csv"), pd.read_csv("exports/series.csv")
    assert series.pop("correct_bleaching.gain").tolist() == pytest.approx(
        old_series.pop("correct_bleaching.gain"), abs=0.08
    )
    pd.testing.assert_frame_equal(series, old_series, atol=0.02)


@each_release
def test_every_option_is_still_there(cli, release):
    options = functools.cache(lambda command: cli(command, "--help").replace(",", " ").split())
    for line in (release / "options.txt").read_text().splitlines():
        command, option = line.split()
        assert option in options(command), line


@pytest.mark.parametrize("release", [SECOND, WITH_VOLUMES], ids=lambda folder: folder.name)
def test_every_option_of_the_report_is_still_there(cli, release):
    assert set((release / "report-options.txt").read_text().split()) <= set(
        cli.report("--help").replace(",", " ").split()
    )


@each_release
def test_every_stage_keeps_its_parameters_defaults_and_choices(cli, release):
    stages = {stage["type"]: stage for stage in json.loads(cli("stages", "--json"))}
    for old in lines_of(release / "stages.jsonl"):
        parameters = {parameter["name"]: parameter for parameter in stages[old["type"]]["parameters"]}
        for parameter in old["parameters"]:
            # The changelog tells of these two.
            changed = {("track", "min_cycle"): "auto", ("track", "gap"): 5}
            default = changed.get((old["type"], parameter["name"]), parameter["default"])
            assert parameters[parameter["name"]]["default"] == default
            assert set(parameter.get("choices", [])) <= set(parameters[parameter["name"]].get("choices", []))


THRESHOLD_STAGES = {
    "cell_size",
    "gaussian",
    "subtract_background",
    "threshold",
    "fill_holes",
    "watershed",
    "filter_cells",
}


@each_release
def test_every_built_in_recipe_keeps_its_stage_ids(cli, release):
    for recipe in lines_of(release / "recipes.jsonl"):
        movie = recipe.get("movie", "movie.tif")
        cli("run", movie, "--recipe", recipe["name"], "--frames", "0:0", "--timings", "t.json", "--overwrite")
        ids = [stage["id"] for stage in json.loads(Path("t.json").read_text())["stages"]]
        kept = recipe["ids"]
        # The changelog has the upgrade step for these, whose nuclei now come from the network.
        if recipe["name"] in ("foci", "nuclei-and-cells", "nuclear-reporter"):
            kept = [each for each in kept if each not in THRESHOLD_STAGES]
        assert [each for each in ids if each in recipe["ids"]] == kept


def test_a_program_builds_against_the_installed_header(cli):
    build = Path(cli.program).parents[1]
    prefix = cli.folder / "prefix"
    for line in (
        ["cmake", "--install", build, "--prefix", prefix],
        ["cmake", "-S", "program", "-B", "program/build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"],
        ["cmake", "--build", "program/build"],
    ):
        subprocess.run(line, check=True)
    counts = subprocess.run(["program/build/count-cells", "movie.tif"], check=True, capture_output=True, text=True)
    assert counts.stdout.split() == ["6", "6", "6", "7", "7"]


def test_models_of_classes_give_the_same_results(cli):
    def frames_after(stages, stage, model):
        stages = [*stages, {"type": stage, "model": str(ROOT / "tests/stored/classes" / model)}]
        cli("run", "movie.tif", "--recipe", json.dumps({"stages": stages}), "--table", "t.csv", "--overwrite")
        return pd.read_csv("t-frames.csv")

    assert frames_after([], "classify_pixels", "pixels.safetensors")["count"].tolist() == [6, 6, 6, 7, 7]
    nuclei = json.loads((ROOT / "resources/recipes/nuclei.json").read_text())["stages"]
    assert frames_after(nuclei, "classify_cells", "cells.safetensors")["class_small_count"].tolist() == [4, 4, 4, 5, 5]


def test_the_second_releases_project_batch_and_program_give_the_same_results(cli):
    shutil.copy(SECOND / "project.cellreel", "second.cellreel")
    cli("run", "second.cellreel", "--table", "cells.csv")
    for table in (SECOND / "project-results").iterdir():
        assert_starts_with_the_stored_columns(table.name, table)

    shutil.copytree(SECOND / "batch", "wound")
    cli.report("wound", "--out", "report")
    closure = pd.read_csv("wound/cells-frames.csv").wound_closure_percent
    assert list(pd.read_csv("report/wound_closure_percent-time.csv")["mean"]) == pytest.approx(list(closure))
    assert not list(Path("report").glob("count*"))
    cli("batch", "demo:wound", "--recipe", "scratch-wound", "--format", "none", "--out", "wound")
    assert "1 done, 0 up to date, 0 failed" in cli.messages
    assert list(pd.read_csv("wound/cells-frames.csv").wound_closure_percent) == pytest.approx(list(closure))

    printed = subprocess.run([sys.executable, SECOND / "program.py"], check=True, capture_output=True, text=True)
    assert printed.stdout == (SECOND / "printed.txt").read_text()


@pytest.mark.parametrize("file", [WITH_A_MODEL / "taught.safetensors", WITH_VOLUMES / "named.safetensors"])
def test_a_taught_model_finds_the_same_cells(cli, file):
    model = f"find_cells.model={file}"
    recipe = '{"stages": [{"type": "find_cells"}]}'
    cli("run", WITH_A_MODEL / "rings.tif", "--recipe", recipe, "--set", model, "--table", "t.csv")
    old, new = (pd.read_csv(table)[["x_px", "y_px", "area_px2"]] for table in (file.with_name("rings.csv"), "t.csv"))
    pd.testing.assert_frame_equal(new, old, rtol=0.02)


def test_an_earlier_plate_makes_its_report_and_is_computed_again(cli):
    def speeds():
        cli.report("batch", "--out", "report", "--measure", "count")
        return pd.read_csv("report/statistics.csv").query("measure == 'speed_um_per_s'")[["n", "mean", "unit"]]

    shutil.rmtree("batch")
    shutil.copytree(WITH_A_MODEL, ".", dirs_exist_ok=True)
    before = speeds()
    tracks = pd.read_csv("batch/cells-tracks.csv").groupby(["condition", "well"]).speed_um_per_s.mean()
    assert before.to_numpy().tolist() == [
        [2, pytest.approx(mean), "µm/s"] for mean in tracks.groupby("condition").mean()
    ]
    recipe = '{"stages": [{"type": "as_labels"}, {"type": "track"}]}'
    cli("batch", *sorted(Path("plate").iterdir()), "--recipe", recipe, "--format", "none", "--out", "batch")
    assert "4 done, 0 up to date" in cli.messages
    pd.testing.assert_frame_equal(speeds(), before)


def test_a_project_of_volumes_gives_the_same_tables_tracks_and_figures(cli):
    shutil.rmtree("batch")
    shutil.copytree(WITH_VOLUMES, ".", dirs_exist_ok=True)
    cli("run", "project.cellreel", "--table", "cells.csv", "--out", "labels.tif")
    assert "does not apply" not in cli.messages
    for name in ("cells.csv", "cells-frames.csv", "cells-tracks.csv"):
        old = pd.read_csv(f"project-results/{name}")
        pd.testing.assert_frame_equal(pd.read_csv(name)[old.columns], old, rtol=1e-4, atol=1e-3)
    assert (tifffile.imread("labels.tif") == tifffile.imread("exports/labels.ome.tif")).all()
    for tracks in ("exports/tracks.geff", "exports/tracks.xml"):
        given = ("--labels", "exports/labels.ome.tif", "--tracks", tracks, "--z", "volume")
        cli("run", "stack.ome.tif", *given, "--table", "read.csv", "--overwrite")
        assert list(pd.read_csv("read-tracks.csv").last_frame) == list(old.last_frame)
    for given in (["project.cellreel"], ["batch", "--figures", "figures.json"]):
        cli.report(*given, "--out", "report")
        assert "Balls over time" in Path("report/count-time.svg").read_text()
        assert set(pd.read_csv("report/statistics.csv").condition) == {"control", "drug"}
