"""Signals of simulated cells under uneven light that bleaches them, and their peaks against SciPy's."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from scipy import ndimage, signal
from simulator.cultures import Biology, grow
from simulator.reporters import Lamp, firing, fucci, transient


def table(path):
    return np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True))


def save(name, *channels, interval=0.5):
    metadata = {"axes": "TCYX", "finterval": interval}
    tifffile.imwrite(name, np.stack(channels, 1), imagej=True, metadata=metadata)


def still_cells(chance, count=40, side=256):
    return grow(chance, Biology(cells=count, radius_px=8), 1, side).labels


def true_labels(cells, labels):
    """The true label under each row."""
    frames = cells["frame"].astype(int) % len(labels)
    return labels[frames, cells["y_px"].round().astype(int), cells["x_px"].round().astype(int)]


def by_true_label(labels, name="t"):
    cells, tracks = table(f"{name}.csv"), table(f"{name}-tracks.csv")
    truth = dict(zip(cells["label"], true_labels(cells, labels), strict=True))
    return {truth[track["label"]]: track for track in tracks}


@pytest.mark.parametrize(("seed", "resting", "decay"), [(1, 150, 3), (2, 40, 6), (3, 600, 10)])
def test_cells_get_their_exact_number_of_peaks_and_silent_ones_none(cli, seed, resting, decay):
    chance = np.random.default_rng(seed)
    labels = still_cells(chance)
    light, starts = firing(chance, 40, 260, decay)
    save("m.tif", Lamp().record(chance, labels, light * resting * np.exp(chance.normal(0, 0.3, 41))))
    cli("run", "m.tif", "--recipe", "calcium", "--table", "t.csv")
    tracks = by_true_label(labels)
    assert len(table("t-tracks.csv")) == len(tracks) >= 39
    assert np.mean([label in tracks and tracks[label]["peaks"] == len(own) for label, own in starts.items()]) >= 0.95
    assert all(track["peaks"] == 0 for label, track in tracks.items() if not starts[label])

    cells = table("t.csv")
    truth = light[cells["frame"].astype(int), true_labels(cells, labels)] - 1
    assert np.polyfit(truth, cells["dff"], 1) == pytest.approx([1, 0], abs=0.03)
    assert np.nanmedian(table("t-tracks.csv")["peak_decay_s"]) == pytest.approx(1.2 * decay * 0.5, rel=0.15)


def test_cells_that_are_dark_but_for_one_flash_are_found(cli):
    chance = np.random.default_rng(4)
    labels = still_cells(chance, 20, 192)
    light = np.stack([80 * transient(300, 10 + 13 * label, 0.5, 2) for label in range(21)], 1)
    light[:, 0], light[:, 1:5] = 0, 200
    save("m.tif", Lamp().record(chance, labels, light))
    cli("run", "m.tif", "--recipe", "calcium", "--table", "t.csv")
    peaks = {label: track["peaks"] for label, track in by_true_label(labels).items()}
    assert peaks == {label: int(label > 4) for label in range(1, 21)}
    assert "16 of the 20 cells cannot be told from the background" in cli.messages


def test_peaks_and_synchrony_are_scipys_and_numpys(cli):
    chance = np.random.default_rng(5)
    labels = still_cells(chance, 12, 128)
    save("m.tif", Lamp().record(chance, labels, 30 * firing(chance, 12, 200, 4)[0]))
    tifffile.imwrite("labels.tif", labels[0].astype("u2"))
    recipe = json.dumps({"stages": [{"type": "traces", "prominence": 0.06}]})
    cli("run", "m.tif", "--labels", "labels.tif", "--recipe", recipe, "--table", "t.csv")
    traces, peaks = table("t.csv")["dff"].reshape(200, 12).T, table("t-peaks.csv")
    assert len(peaks) > 200
    for label, trace in enumerate(traces, 1):
        own = peaks[peaks["label"] == label]
        frames, found = signal.find_peaks(trace, prominence=0.06)
        assert list(own["frame"]) == list(frames)
        assert own["amplitude"] == pytest.approx(trace[frames], abs=1e-5)
        assert own["prominence"] == pytest.approx(found["prominences"], abs=1e-5)
        heights = np.where(trace[frames] > 0, np.minimum(found["prominences"], trace[frames]), found["prominences"])
        widths = signal.peak_widths(trace, frames, 0.5, (heights, found["left_bases"], found["right_bases"]))[0]
        assert own["width_s"] == pytest.approx(0.5 * widths, abs=1e-3)
    assert table("t-tracks.csv")["synchrony"] == pytest.approx((np.corrcoef(traces).sum(1) - 1) / 11, abs=1e-5)


@pytest.mark.parametrize("lasts", [False, True])
def test_responses_have_their_share_their_delay_and_their_area(cli, lasts):
    chance = np.random.default_rng(6)
    labels = still_cells(chance, 20, 192)
    delays = chance.uniform(2, 12, 21)
    rises = ((np.arange(160)[:, None] - 50 - delays) / 2 + 0.5).clip(0, 1)
    change = 0.8 * (rises if lasts else rises - np.roll(rises, 20, 0) * (np.arange(160) > 20)[:, None])
    change[:, 16:] = 0
    save("m.tif", Lamp(bleaching=0.05).record(chance, labels, 200 * (1 + change) * (np.arange(21) > 0)))
    summary = json.loads(cli("run", "m.tif", "--recipe", "calcium", "--set", "traces.stimulus=25", "--table", "t.csv"))
    assert summary["responding_percent"] == 75
    for label, track in by_true_label(labels).items():
        assert track["responding_percent"] == 100 * (label < 16)
        if label < 16:
            assert track["response_delay_s"] == pytest.approx(0.5 * delays[label], abs=0.15)
            assert track["response_amplitude"] == pytest.approx(0.8, rel=0.07)
            assert track["response_area_s"] == pytest.approx(0.5 * change[:, label].sum(), rel=0.1)

    cli.report("t.csv", "--out", "report")
    for name in ("dff-map", "dff-traces", "dff-time", "responding_percent-replicates", "peak_rate_per_s-replicates"):
        assert (cli.folder / f"report/{name}.pdf").exists()
    assert "Dashed lines are stimuli" in (cli.folder / "report/dff-map.svg").read_text().replace("\n", " ")
    assert not (cli.folder / "report/msd.pdf").exists()


def test_ratios_are_within_three_percent_with_bleed_through(cli):
    chance = np.random.default_rng(7)
    labels = grow(chance, Biology(cells=14, radius_px=9, step_px=0.7), 24, 160).labels
    donor = np.ones((24, 1)) * 300 * np.exp(chance.normal(0, 0.35, 15)) * (np.arange(15) > 0)
    ratios = chance.uniform(0.6, 1.6, 15) * np.where(np.arange(24) < 10, 1, 0.7)[:, None]
    lamps = Lamp(medium=150), Lamp(medium=300)
    save("m.tif", lamps[0].record(chance, labels, donor), lamps[1].record(chance, labels, donor * (ratios + 0.45)))
    settings = ("--set", "ratio.bleed_through=0.45", "--set", "traces.stimulus=frame 10")
    summary = json.loads(cli("run", "m.tif", "--recipe", "ratio", *settings, "--table", "t.csv"))
    cells = table("t.csv")
    errors = cells["ratio"] / ratios[cells["frame"].astype(int), true_labels(cells, labels)] - 1
    # One frame of a dim cell has photons for only 3%.
    assert np.abs(ndimage.mean(errors, cells["label"], np.unique(cells["label"]))).max() < 0.03
    assert np.median(np.abs(errors)) < 0.015
    assert summary["responding_percent"] == 100
    assert summary["response_amplitude"] == pytest.approx(-0.3, rel=0.08)
    assert "Note" not in cli.messages


@pytest.mark.parametrize("green_first", [False, True])
def test_phases_last_as_long_as_they_did_whichever_marker_comes_first(cli, green_first):
    chance = np.random.default_rng(8)
    culture = grow(chance, Biology(cells=4, radius_px=7, step_px=0.8, doublings=2.3), 64, 176)
    red, green, lengths = fucci(chance, culture)
    channels = [Lamp().record(chance, culture.labels, 400 * red), Lamp().record(chance, culture.labels, 700 * green)]
    save("m.tif", *channels[:: -1 if green_first else 1], interval=1800)
    cli("run", "m.tif", "--recipe", "cell-cycle", "--table", "t.csv")
    assert f"corrected_mean_marker_{'b' if green_first else 'a'} is that of G1" in cli.messages
    tracks = by_true_label(culture.labels)
    found = {
        label: [own[f"{phase}_length_s"] / 1800 for phase in ("g1", "early_s", "sg2m")] for label, own in tracks.items()
    }
    whole = [label for label in lengths if np.isfinite(found.get(label, np.nan)).all()]
    assert len(whole) >= 8
    for label in whole:
        assert found[label] == pytest.approx(lengths[label], abs=1.01)


def test_a_formula_reaches_gates_batches_and_the_report(cli):
    recipe = json.loads((Path(__file__).parents[2] / "resources/recipes/nuclei-and-cells.json").read_text())
    expression = "nuclei.corrected_sum_ch2 / nuclei.area_um2"
    recipe["stages"] += [
        {"type": "formula", "input": "cells", "name": "density", "expression": expression},
        {"type": "gate", "x": "density", "x_min": 2000},
    ]
    recipe["measure"] = ["cells", "nuclei"]
    cli.convert("demo:foci", "m.ome.tif", "--frames", "0:1", "--channel", "all")
    cli("batch", "m.ome.tif", "--recipe", json.dumps(recipe), "--format", "none", "--out", "r")
    densities, nuclei = pd.read_csv("r/cells.csv").density.tolist(), pd.read_csv("r/cells-nuclei.csv")
    assert densities == pytest.approx(nuclei.corrected_sum_ch2 / nuclei.area_um2)
    assert 2000 <= min(densities) < 2200
    cli.report("r", "--out", "report")
    assert "grey levels/µm²" in (cli.folder / "report/density-time.csv").read_text()


def test_shading_comes_from_all_fields_of_a_plate(cli):
    chance = np.random.default_rng(9)
    lamp = Lamp(medium=400, shading=0.5)
    labels = [still_cells(chance, 14, 160) for _ in range(4)]
    fields = [lamp.record(chance, own, np.array([[0] + 14 * [500.0]])) for own in labels]
    with tifffile.TiffWriter("plate.ome.tif", ome=True) as plate:
        for field in fields:
            plate.write(field[0], metadata={"axes": "YX"})
    recipe = json.dumps({"stages": [{"type": "flat_field"}]})
    gains = []
    for position in (0, 3):
        cli("run", "plate.ome.tif", "--position", position, "--recipe", recipe, "--out", "o.tif", "--overwrite")
        gains.append(tifffile.imread("o.tif"))
        cells = ndimage.minimum_filter(labels[position][0], 7) > 0
        assert gains[-1][cells].mean() == pytest.approx(900 * lamp.field(160).mean(), rel=0.05)
        means = ndimage.mean(gains[-1], labels[position][0] * cells, np.unique(labels[position][0][cells]))
        assert means == pytest.approx(np.full_like(means, means.mean()), rel=0.03)
