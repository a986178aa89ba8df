"""Baselines against SciPy and PyWavelets, and unmixing of known mixtures."""

import json

import numpy as np
import pytest
import pywt
import tifffile
from scipy import ndimage, signal

SPECTRA = np.array([[1, 0.55, 0.15, 0.03], [0.25, 1, 0.6, 0.15], [0.04, 0.3, 1, 0.7]])


def result(cli, stage, *words, status=0):
    recipe = json.dumps({"stages": [stage]})
    cli("run", "movie.tif", "--recipe", recipe, "--out", "out.tif", "--overwrite", *words, status=status)
    return tifffile.imread("out.tif") if status == 0 else cli.messages


def wavelet_baseline(traces):
    levels = [(smooth, 0 * detail) for smooth, detail in pywt.swt(traces, "db2", 4, axis=0)]
    return pywt.iswt(levels, "db2", axis=0)


BASELINES = {
    "fir": lambda traces: ndimage.convolve1d(traces, signal.firwin(61, 2 / 30), axis=0),
    "iir": lambda traces: signal.sosfiltfilt(signal.butter(2, 2 / 30, output="sos"), traces, axis=0),
    "wavelet": wavelet_baseline,
}


@pytest.mark.parametrize("method", BASELINES)
def test_baselines_are_those_of_other_programs_up_to_the_ends(cli, method):
    traces = 3000 + np.random.default_rng(1).normal(0, 20, (128, 4, 6)).cumsum(0).round()
    tifffile.imwrite("movie.tif", traces.astype("u2"), imagej=True, metadata={"axes": "TYX"})
    continued = np.pad(traces, [(112, 112), (0, 0), (0, 0)], "reflect", reflect_type="odd")
    baseline = BASELINES[method](continued)[112:-112]
    stage = {"type": "subtract_baseline", "method": method}
    assert result(cli, stage) == pytest.approx(traces - baseline, abs=0.06)
    relative = result(cli, stage | {"dff": True, "background": 100})
    assert relative == pytest.approx((traces - baseline) / (baseline - 100), abs=4e-5)


def write_mixture(amounts):
    chance = np.random.default_rng(1)
    mixed = chance.poisson(2000 * np.einsum("dc,dyx->cyx", SPECTRA, amounts))
    mixed = mixed + chance.normal(100, 8, mixed.shape)
    tifffile.imwrite("movie.tif", mixed.astype("u2"), imagej=True, metadata={"axes": "CYX"})


def correlations(cli, stage, amounts):
    found = [result(cli, stage | {"component": dye}) for dye in range(3)]
    return [np.corrcoef(own.ravel(), true.ravel())[0, 1] for own, true in zip(found, amounts, strict=True)]


@pytest.mark.parametrize("method", ["matrix", "vca", "sisal"])
def test_three_real_stains_come_back_from_four_noisy_channels(cli, data, method):
    stains = []
    for path in sorted((data / "movies/nuclei/images").iterdir())[:3]:
        stain = cli.frames(path)[0, :256, :256].astype(float)
        low, high = np.percentile(stain, [5, 99.5])
        stains.append(np.clip((stain - low) / (high - low), 0, 2))
    write_mixture(np.array(stains))
    stage = {"type": "unmix", "method": method, "components": 3, "matrix": SPECTRA.tolist()}
    assert min(correlations(cli, stage, stains)) > 0.97


def test_sisal_needs_no_pure_pixel(cli):
    shares = np.random.default_rng(2).dirichlet([1, 1, 1], 90000)
    amounts = shares[shares.max(1) < 0.8][: 200 * 200].T.reshape(3, 200, 200)
    write_mixture(amounts)
    assert min(correlations(cli, {"type": "unmix", "method": "sisal", "components": 3}, amounts)) > 0.98


def test_more_dyes_than_a_movie_holds_are_refused(cli):
    blobs = ndimage.gaussian_filter(np.random.default_rng(3).random((3, 128, 128)) < 0.002, (0, 4, 4), output=float)
    write_mixture(blobs / blobs.max() * [[[1]], [[1]], [[0]]])
    assert "do not show 3 dyes" in result(cli, {"type": "unmix", "method": "vca", "components": 3}, status=1)
    assert "at least 5 channels" in result(cli, {"type": "unmix", "method": "vca", "components": 5}, status=1)
