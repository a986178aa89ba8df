"""Runs cellreel-cli as a user would, for the tests that compare it with other programs."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import tifffile

ROOT = Path(__file__).parents[2]
CONVERT = '{"stages": []}'


class Cli:
    program = os.environ.get("CELLREEL_CLI", str(ROOT / "build/bin/cellreel-cli"))

    def __init__(self, folder):
        self.folder = folder
        self.messages = ""

    def __call__(self, *words, status=0, program=None, **options):
        line = [program or self.program, *map(str, words)]
        done = subprocess.run(line, cwd=self.folder, capture_output=True, text=True, errors="replace", **options)
        self.messages = done.stderr
        assert done.returncode == status, done.stderr
        return done.stdout

    def report(self, *words, status=0):
        program = Path(self.program).with_name("cellreel-report")
        if not program.exists():
            pytest.skip("This build has no cellreel-report")
        return self(*words, status=status, program=program, env={**os.environ, "DISPLAY": ""})

    def info(self, movie, *words):
        return json.loads(self("info", movie, "--json", *words))

    def shape(self, movie, *words):
        info = self.info(movie, *words)
        return tuple(info[axis] for axis in ("positions", "frames", "channels", "slices"))

    def convert(self, movie, out, *words, **options):
        self("run", movie, "--recipe", CONVERT, "--out", out, *words, **options)

    def frames(self, movie, *words):
        self.convert(movie, ".frames.tif", "--overwrite", *words)
        pixels = tifffile.imread(self.folder / ".frames.tif")
        return pixels.reshape(-1, *pixels.shape[-2:])

    def refusal(self, movie, *words):
        self.convert(movie, ".refused.tif", *words, status=1)
        return self.messages

    def holds(self, movie, pixels):
        """Whether the movie has exactly these pixels, by position, time, channel and slice."""
        assert self.shape(movie, "--slices-as", "depth" if pixels.shape[3] > 1 else "time") == pixels.shape[:4]
        positions, _, channels, slices = pixels.shape[:4]
        choice = ("--slices-as", "depth") if slices > 1 else ()
        return all(
            (self.frames(movie, "--position", p, "--channel", c, "--z", z, *choice) == pixels[p, :, c, z]).all()
            for p in range(positions)
            for c in range(channels)
            for z in {0, slices - 1}
        )


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    monkeypatch.chdir(tmp_path)
    return Cli(tmp_path)


@pytest.fixture
def data():
    folder = Path(os.environ.get("CELLREEL_DATA", ROOT.parent / "shared/data"))
    if not folder.exists():
        pytest.skip(f"No sample data in {folder}")
    return folder
