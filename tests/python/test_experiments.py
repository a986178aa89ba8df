"""Random experiments from the simulated microscope give their true numbers back, whatever should not matter."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scenes import LABELS, TRACKS, analyse
from simulator import instruments
from simulator.camera import Camera
from simulator.cultures import Biology, grow
from simulator.plates import Plate, Well, draw_plate

GROUP = ["Cell line", "dose"]


def conditions_of(plate):
    rows = [(w.name, w.condition, w.dose_nm, w.line, f"S{i}", "2024-02-28") for i, w in enumerate(plate.wells)]
    return pd.DataFrame(rows, columns=["Well ID", "Treatment", "Dose (nM)", "Cell line", "Tube", "Seeded"])


def truth_of(plate, measure):
    """Fields are averaged within wells, and wells within groups."""
    rows = [(w.line, w.dose_nm, pd.Series(map(measure, w.fields)).mean()) for w in plate.wells]
    return pd.DataFrame(rows, columns=[*GROUP, "value"]).groupby(GROUP).value.agg(n="count", mean="mean")


def found_in(table, measure):
    rows = pd.read_csv(table).query("measure == @measure")
    rows = rows if "Cell line" in rows else rows.assign(**{"Cell line": "WT"})
    return rows.astype({"dose": float}).set_index(GROUP).sort_index()


def assert_is_true(table, measure, truth, tolerance=1e-9):
    found = found_in(table, measure)[["n", "mean"]]
    pd.testing.assert_frame_equal(found, truth, rtol=tolerance, atol=1e-12, check_dtype=False)


def run_batch(cli, movies, recipe=LABELS, conditions="plate.csv", out="out"):
    cli("batch", *movies, "--recipe", recipe, "--conditions", conditions, "--format", "none", "--out", out)


def last_count(culture):
    return culture.counts()[-1]


@pytest.mark.parametrize(
    ("seed", "instrument", "lines", "fields"),
    [
        (1, "stacks", ("WT", "KO"), 1),
        (2, "operetta", ("WT",), 2),
        (3, "yokogawa", ("WT",), 1),
        (4, "metamorph", ("WT",), 2),
    ],
)
def test_means_n_rates_and_the_ec50_come_back(cli, seed, instrument, lines, fields):
    plate = draw_plate(np.random.default_rng(seed), Biology(cells=16, radius_px=4, doublings=1), lines, fields)
    Path("plate").mkdir()
    conditions_of(plate).to_csv("plate.csv", index=False)
    run_batch(cli, getattr(instruments, instrument)(Path("plate"), plate, instruments.as_labels))
    cli.report("out", "--out", "report", "--measure", "count")

    for table in ("out/conditions.csv", "report/statistics.csv"):
        assert_is_true(table, "count", truth_of(plate, last_count))
    areas = truth_of(plate, lambda culture: culture.mean_area_px2(-1) * plate.pixel_size_um**2)
    assert_is_true("out/conditions.csv", "area_um2", areas, 1e-6)
    doubling = found_in("report/statistics.csv", "count_doubling_time_s").loc["WT", 0]
    assert (doubling["mean"], doubling.unit) == (pytest.approx(plate.doubling_time_s, rel=0.06), "s")
    fits = pd.read_csv("report/dose-response.csv").query("measure == 'count'")
    for line, fit in zip(fits.get("Cell line", ["WT"]), fits.itertuples(), strict=True):
        assert (fit.ec50, fit.dose_unit) == (pytest.approx(plate.ec50_nm[line], rel=0.2), "nM")
        assert fit.n == sum(well.line == line for well in plate.wells)
    heat_map = pd.read_csv("report/count-plate.csv").set_index("well")["cells per field"]
    assert heat_map.to_dict() == {w.name: np.mean([last_count(field) for field in w.fields]) for w in plate.wells}


def test_nothing_changes_with_what_should_not_matter(cli):
    chance = np.random.default_rng(5)
    plate = draw_plate(chance, Biology(cells=12, radius_px=4, doublings=1), fields=2, side=96)
    conditions = conditions_of(plate)
    conditions.to_csv("plate.csv", index=False)

    def glowing(culture):
        return instruments.as_labels(culture) | {"GFP": 500 * (culture.labels > 0).astype("u2") + 100}

    def disturbed(culture):
        channels = [(name, frames[..., ::-1]) for name, frames in glowing(culture).items()]
        return dict(channels[:: -1 if chance.random() < 0.2 else 1])

    for folder in ("first", "second"):
        Path(folder).mkdir()
    run_batch(cli, instruments.stacks(Path("first"), plate, glowing))
    taken = {(well.row, well.column) for well in plate.wells}
    empty = Well(*next(place for place in np.ndindex(8, 12) if place not in taken), "WT", 0, [])
    empty.fields.append(grow(chance, Biology(cells=0), 5, 96))
    movies = instruments.stacks(
        Path("second"), replace(plate, wells=[*plate.wells, empty]), disturbed, "f{field} {well}"
    )
    conditions["Dose (nM)"] = [f"{dose / 1000:g} µM".replace(".", ",") for dose in conditions["Dose (nM)"]]
    conditions.sample(frac=1, random_state=1).to_excel("plate.xlsx", index=False, startrow=2, startcol=1)
    run_batch(cli, chance.permutation([*movies, movies[0]]), conditions="plate.xlsx", out="again")

    again = pd.read_csv("again/conditions.csv")
    again.assign(dose=(1000 * again.dose).round(6)).to_csv("again.csv")
    for measure in ("count", "area_um2", "mean_ch1", "count_doubling_time_s"):
        assert_is_true("again.csv", measure, found_in("out/conditions.csv", measure)[["n", "mean"]], 1e-6)


def test_speed_has_its_unit_in_every_table_and_figure(cli):
    chance = np.random.default_rng(6)
    cultures = [grow(chance, Biology(cells=6, step_px=1 + place // 2), 8, 128) for place in range(4)]
    plate = Plate([Well(1, i, "WT", float(i // 2), [each]) for i, each in enumerate(cultures)], 0.65, 1800, {}, np.inf)
    conditions_of(plate).to_csv("plate.csv", index=False)
    run_batch(cli, instruments.stacks(Path(), plate, instruments.as_labels), TRACKS)
    cli.report("out", "--out", "report", "--measure", "speed_um_per_s")

    truth = truth_of(plate, lambda culture: culture.mean_speed_px() * 0.65 / 1800)
    for table in ("out/conditions.csv", "report/statistics.csv"):
        assert_is_true(table, "speed_um_per_s", truth, 1e-6)
        assert set(found_in(table, "speed_um_per_s").unit) == {"µm/s"}
    figure = pd.read_csv("report/speed_um_per_s-replicates.csv").query("row == 'mean'")
    assert list(figure["speed, µm/h"]) == pytest.approx(list(3600 * truth["mean"]))
    assert not [name for name in pd.read_csv("out/conditions.csv").measure if "_fit_" in name or "reach" in name]


@pytest.mark.parametrize("radius", [8, 11])
def test_wells_that_a_drug_empties_stay_in_the_curve_and_their_debris_is_no_cell(cli, radius):
    chance = np.random.default_rng(radius)
    plate = draw_plate(chance, Biology(cells=12, radius_px=radius), frames=6, side=192)
    conditions_of(plate).to_csv("plate.csv", index=False)
    movies = instruments.stacks(Path(), plate, lambda culture: {"DAPI": Camera().photograph(chance, culture.labels, 8)})
    run_batch(cli, movies, "nuclei")
    assert "Blank" not in cli.messages
    found, truth = found_in("out/conditions.csv", "count"), truth_of(plate, last_count)
    assert list(found.n) == list(truth.n)
    assert list(found["mean"]) == pytest.approx(list(truth["mean"]), abs=1)
    assert truth["mean"].iloc[-1] == found["mean"].iloc[-1] == 0

    for shard in ("0/2", "1/2"):
        cli("batch", *movies, "--recipe", "nuclei", "--format", "none", "--out", "shards", "--shard", shard)
    run_batch(cli, movies, "nuclei", out="shards")
    assert "0 done" in cli.messages
    assert Path("shards/cells.csv").read_bytes() == Path("out/cells.csv").read_bytes()


def test_the_network_finds_no_cells_in_a_well_of_debris(cli):
    chance = np.random.default_rng(8)
    cultures = [grow(chance, Biology(cells=count, radius_px=12), 1, 256) for count in (20, 0)]
    plate = Plate([Well(1, i, "WT", 0, [each]) for i, each in enumerate(cultures)], 0.65, 60, {}, np.inf)
    movies = instruments.stacks(Path(), plate, lambda culture: {"DNA": Camera().photograph(chance, culture.labels, 20)})
    cli("batch", *movies, "--recipe", "cells", "--format", "none", "--out", "out")
    assert list(pd.read_csv("out/cells-frames.csv")["count"]) == [pytest.approx(20, abs=1), 0]


def test_wells_of_truly_smaller_or_fewer_cells_keep_their_own_size_and_count(cli):
    chance = np.random.default_rng(9)
    kinds = [(14, 14)] * 4 + [(14, 7), (60, 4), (2, 14)]
    cultures = [grow(chance, Biology(cells=count, radius_px=radius), 1, 256) for count, radius in kinds]
    plate = Plate([Well(1, i, "WT", 0, [each]) for i, each in enumerate(cultures)], 0.65, 60, {}, np.inf)
    movies = instruments.stacks(Path(), plate, lambda culture: {"DNA": Camera().photograph(chance, culture.labels)})
    cli("batch", *movies[:5], movies[6], "--recipe", "nuclei", "--format", "none", "--out", "out")
    assert "comes from the other movies" not in cli.messages
    cli("batch", *movies, "--recipe", "nuclei", "--format", "none", "--out", "out")
    assert list(pd.read_csv("out/cells-frames.csv")["count"]) == pytest.approx([count for count, _ in kinds], rel=0.1)


def test_the_network_keeps_cells_that_have_all_shrunk_to_half_their_width(cli):
    chance = np.random.default_rng(10)
    labels = grow(chance, Biology(cells=12, radius_px=7), 1, 256).labels
    assert (
        analyse(cli, Camera().photograph(chance, labels)[0], "cells", "--set", "find_cells.diameter=28").frames[
            "count"
        ][0]
        >= 11
    )
