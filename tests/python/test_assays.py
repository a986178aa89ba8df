"""Real wounds and confluence, and the interval of a doubling time against SciPy."""

import shutil

import numpy as np
import pandas as pd
import pytest
import tifffile
from scenes import LABELS, analyse
from scipy import stats


def test_a_real_scratch_closes(cli, data):
    shutil.copytree(data / "channels/wound", "pair")
    cli("run", "pair", "--recipe", "scratch-wound", "--table", "t.csv")
    frames = pd.read_csv("t-frames.csv")
    assert frames.wound_width_px[0] == pytest.approx(1550, rel=0.05)
    assert 60 < frames.wound_closure_percent[1] < 85


def test_confluence_is_near_the_hand_outlines(cli, data):
    errors = []
    for image in sorted((data / "movies/phase/images").iterdir()):
        drawn = 100 * (tifffile.imread(data / "movies/phase/labels" / image.name) > 0).mean()
        errors.append(analyse(cli, tifffile.imread(image), "confluence").frames.confluence_percent[0] - drawn)
    assert np.abs(errors).mean() < 5


def growth(cli, counts, *words):
    dots = np.arange(1, 1601).reshape(40, 40)
    movie = np.array([np.kron(dots * (dots <= round(count)), np.pad(np.ones((3, 3)), 1)) for count in counts])
    return analyse(cli, movie.astype("u2"), LABELS, *words).rates


TIMES = np.arange(40)


def test_the_interval_is_that_of_scipy_and_a_given_range_is_kept(cli):
    counts = np.round(50 * 2 ** (TIMES[:12] / 6) * (1 + 0.08 * (-1) ** TIMES[:12]))
    rates = growth(cli, counts, "--fit", "1:10")
    line = stats.linregress(TIMES[1:11], np.log(counts[1:11]))
    slopes = line.slope + np.array([1, -1]) * stats.t.ppf(0.975, 8) * line.stderr
    assert [rates["count_ci_low_frames"], rates["count_ci_high_frames"]] == pytest.approx(np.log(2) / slopes)
    assert (rates["count_fit_first_frame"], rates["count_fit_last_frame"]) == (1, 10)
