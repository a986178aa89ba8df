"""Nothing is lost or left behind when commands clash, are stopped or get odd input."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import tifffile
from conftest import ROOT
from writers import noise

CUT = '{"stages": [{"type": "threshold"}, {"type": "label"}]}'
SLOW = json.dumps({"stages": [{"type": "median", "radius": 7}] * 30})


def start_writing(cli, *words):
    """Starts a command that takes long, and returns once it is at work."""
    tifffile.imwrite("large.tif", np.random.default_rng(0).random((2, 2000, 2000), "f4"), imagej=True)
    process = subprocess.Popen([cli.program, *words, "--recipe", SLOW], stderr=subprocess.DEVNULL)
    seen = 0
    while process.poll() is None and seen < 10:
        # The names are tried with files that go again at once.
        seen = seen + 1 if any(Path().rglob(".cellreel-*part*")) else 0
        time.sleep(0.01)
    return process


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_run_leaves_no_file(cli, stop):
    previous = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    process = start_writing(cli, "run", "large.tif", "--out", "out.tif", "--timings", "timings.json")
    signal.signal(signal.SIGHUP, previous)
    process.send_signal(stop)
    assert process.wait() > 0
    assert [path.name for path in Path().iterdir() if path.is_file()] == ["large.tif"]


def test_a_second_batch_in_one_folder_is_refused(cli):
    process = start_writing(cli, "batch", "large.tif", "--out", "out")
    try:
        cli("batch", "large.tif", "--recipe", CUT, "--out", "out", status=1)
        assert "Another" in cli.messages
        assert any(Path("out").rglob(".cellreel-*part*"))
    finally:
        process.kill()
        process.wait()
    cli("batch", "large.tif", "--recipe", '{"stages": []}', "--out", "out")


def test_no_output_replaces_the_recipe_in_use(cli):
    Path("recipe.json").write_text(CUT)
    cli("run", "demo:nuclei", "--recipe", "recipe.json", "--timings", "./recipe.json", "--overwrite", status=1)
    assert Path("recipe.json").read_text() == CUT


def test_tables_are_utf8_whatever_the_file_names_are(cli):
    name = os.fsdecode(b"caf\xe9.tif")
    tifffile.imwrite(name, noise(2), imagej=True)
    cli("batch", name, "--recipe", CUT, "--out", "out")
    for table in Path("out").glob("*.csv"):
        assert "caf" in table.read_text("utf-8")


def test_a_tiny_contrast_gives_numbers(cli):
    recipe = '{"stages": [{"type": "phase_cells", "contrast": 1e-30}]}'
    cli("run", "demo:nuclei", "--frames", "0:1", "--recipe", recipe, "--out", "out.tif")
    assert np.isfinite(tifffile.imread("out.tif")).all()


def submitted(cli, *options):
    """The options of the array and of the merging job, or nothing if the line is refused."""
    Path("sbatch").write_text('#!/bin/sh\ncat >/dev/null\necho "$@" >>log\necho 7\n')
    Path("sbatch").chmod(0o755)
    Path("log").write_text("")
    path = os.pathsep.join([str(cli.folder), str(Path(cli.program).parent), os.environ["PATH"]])
    line = [ROOT / "packaging/cellreel-slurm", "8", *options, "--", "demo:nuclei", "--recipe", CUT, "--out", "out"]
    subprocess.run(line, env={**os.environ, "PATH": path}, capture_output=True)
    return [job.split()[2:] for job in Path("log").read_text().splitlines()]


def test_slurm_throttles_the_array_alone(cli):
    assert submitted(cli, "--array=0-7%2") == [["--array=0-7%2"], ["--dependency=afterany:7"]]
    assert submitted(cli, "--array=1-3") == []


@pytest.mark.parametrize("gpus", [["--gres", "gpu:1"], ["--gres=gpu:1"], ["-G", "2"], ["--mem-per-gpu=4G"]])
def test_slurm_asks_no_gpu_for_merging(cli, gpus):
    tasks, merging = submitted(cli, *gpus, "-t", "60")
    assert tasks == [*gpus, "-t", "60", "--array=0-7"]
    assert merging == ["-t", "60", "--dependency=afterany:7"]
