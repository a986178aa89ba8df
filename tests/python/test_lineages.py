"""Raw frames give their true lineages and numbers, also in kinds of movies that nothing was fitted on."""

import json

import numpy as np
import pandas as pd
import pytest
from scenes import TRACKS, analyse, disks_at, scattered
from simulator.films import UNSEEN
from simulator.scoring import score


def test_unseen_kinds_keep_their_tracks_whole_and_their_errors_in_doubt(cli):
    links, tracks, deaths = [], np.zeros(2), np.zeros(2)
    for film in UNSEEN.values():
        frames, truth = film.shoot(3, 18)
        found = analyse(cli, frames, film.recipe, "--set", f"find_cells.diameter={2 * film.habits.radius_px}")
        result = score(found.result, found.tracks.set_index("label").parent.to_dict(), truth)
        doubts = found.cells.set_index(["frame", "label"]).link_doubt
        links += [(doubts[link.frame, link.track], link.is_wrong) for link in result.links]
        tracks += result.tracks, result.true_tracks
        deaths += (found.tracks.fate == "dies").sum(), sum(frame < 14 for frame in truth.deaths.values())
    doubt, wrong = np.array(sorted(links, reverse=True)).T
    print(tracks, deaths, doubt.sum(), wrong.sum(), wrong[: len(wrong) // 10].sum())
    assert tracks[0] <= 1.2 * tracks[1]
    assert wrong[: len(wrong) // 10].sum() >= 0.8 * wrong.sum()
    assert wrong.sum() / 2 < doubt.sum() < 2 * wrong.sum()
    assert deaths[0] == pytest.approx(deaths[1], rel=0.3)


def test_real_beads_diffuse_as_physics_says(cli, data):
    rates = json.loads(cli("run", data / "movies/particles/images.tif", "--recipe", "particles", "--table", "t.csv"))
    msd = pd.read_csv("t-msd.csv")[:24]
    assert np.polyfit(np.log(msd.lag_s), np.log(msd.msd_um2), 1)[0] == pytest.approx(1, abs=0.1)
    assert msd.msd_um2.iloc[-1] == pytest.approx(1.66, rel=0.1)
    assert 4 * rates["diffusion_um2_per_s"] == pytest.approx(1.66, rel=0.1)


@pytest.mark.parametrize("contrast", [1, -1])
def test_bright_and_dark_particles_give_their_diffusion_despite_drift(cli, contrast):
    chance = np.random.default_rng(0)
    places = scattered(chance, 7, 30) + (chance.normal(0, 0.8, (50, 49, 2)) + (0.3, -0.1)).cumsum(0)
    rows, columns = (np.exp(-((np.arange(220) - places[..., axis, None]) ** 2) / 6) for axis in (0, 1))
    light = 1000 + 300 * contrast * np.einsum("tpy,tpx->tyx", rows, columns)
    found = analyse(cli, chance.poisson(light.clip(0)).astype("u2"), "particles")
    assert found.rates["diffusion_px2_per_frame"] == pytest.approx(0.8**2 / 2, rel=0.12)
    assert pd.read_csv("t-msd.csv").msd_px2[19] == pytest.approx(20 * 2 * 0.8**2, rel=0.2)


def test_the_report_has_survival_and_the_chosen_families(cli):
    places = scattered(np.random.default_rng(0), 3, 70)
    frames = []
    for frame in range(16):
        # The first dies, and the last two divide.
        family = [place + (0, side) for place in places[7:] for side in (-9, 9)] if frame > 8 else list(places[7:])
        radii = [10 if frame < 4 else 7 * (frame < 6)] + [10] * 6 + [7.3 if frame > 8 else 10] * len(family)
        frames.append(disks_at((210, 210), [*places[:7], *family], radii))
    found = analyse(cli, np.array(frames), TRACKS)
    assert found.tracks.fate.value_counts().to_dict() == {"ends": 10, "divides": 2, "dies": 1}
    cli.report("t.csv", "--out", "report", "--family", "1,t:12")
    alive = pd.read_csv("report/survival.csv")["mean"]
    assert alive[4] == 100 and alive[5:].tolist() == pytest.approx([800 / 9] * 7)
    assert sorted(pd.read_csv("report/lineage.csv").label) == [1, 9, 12, 13]
    cli.report("t.csv", "--out", "report", "--family", "99", status=1)
    assert "99" in cli.messages
