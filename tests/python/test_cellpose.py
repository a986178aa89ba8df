"""The stage `cellpose` against a stand-in with the interfaces of versions 3 and 4, and teaching from its labels."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy import ndimage

both_versions = pytest.mark.parametrize("version", ["3.1.0", "4.0.6"])


def recipe(**values):
    return json.dumps({"stages": [{"type": "cellpose", **values}]})


def log():
    path = Path("listed/log")
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def loaded():
    return [entry["loaded"] for entry in log() if "loaded" in entry]


def wait_until(done):
    deadline = time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def version():
    return "3.1.0"


@pytest.fixture(autouse=True)
def movie(cli, version, tmp_path, monkeypatch):
    """Faint disks among bright beads, and a second channel. Cellpose's list has models that cut at 1100 and 3000."""
    monkeypatch.delenv("CELLREEL_CELLPOSE_PYTHON", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("stand_in")))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("STAND_IN_VERSION", version)
    monkeypatch.setenv("STAND_IN_FOLDER", str(tmp_path / "listed"))
    Path("listed").mkdir()
    for name, text in {"cyto3": "1100", "cpsam": "1100", "ours": "3000", "gui_models.txt": "ours\n"}.items():
        Path("listed", name).write_text(text)
    Path("lab").write_text("1100.0")
    y, x = np.mgrid[:216, :288]
    cells = 1000 + 120 * (np.hypot(x % 72 - 36, y % 72 - 36) < 16) + 4000 * (np.hypot(x % 72 - 8, y % 72 - 8) < 7)
    cells = np.stack([np.roll(cells, 3 * frame, axis=1) for frame in range(3)])
    cells = (cells + np.random.default_rng(1).integers(0, 90, cells.shape)).astype("u2")
    tifffile.imwrite("film.tif", np.stack([cells, cells // 10], axis=1), imagej=True, metadata={"axes": "TCYX"})
    assert json.loads(cli("cellpose", "--python", sys.executable))["version"] == version
    return cells


def labels(cli, given, *words, status=0):
    cli("run", "film.tif", "--recipe", given, "--all-pixels", "--out", "out.tif", "--overwrite", *words, status=status)
    return tifffile.imread("out.tif") if status == 0 else cli.messages


def cut(movie, level):
    return np.stack([ndimage.label(frame > level)[0] for frame in movie])


@both_versions
def test_one_process_labels_all_frames(cli, movie):
    assert np.array_equal(labels(cli, recipe()), cut(movie, 1100))
    assert loaded() == ["1100"] and [entry["diameter"] for entry in log()[1:]] == [None] * 3

    assert np.array_equal(labels(cli, recipe(model="cellpose:ours", diameter=17.5, second=1)), cut(movie, 3000))
    assert log()[-1]["diameter"] == 17.5
    assert log()[-1]["highest"][1] == log()[-1]["highest"][0] // 10


@both_versions
def test_a_file_needs_trust_in_its_content(cli, movie, version):
    assert f"cellreel-cli cellpose --trust {cli.folder}/lab" in labels(cli, recipe(model="lab"), status=1)
    assert loaded() == []
    digest = hashlib.sha256(b"1100.0").hexdigest()
    assert list(json.loads(cli("cellpose", "--trust", "lab"))["trusted"]) == [digest]

    Path("sent").mkdir()
    shutil.copy("lab", "sent/copy")
    Path("sent/recipe.json").write_text(recipe(model="copy"))
    assert np.array_equal(labels(cli, "sent/recipe.json", "--timings", "t.json"), cut(movie, 1100))
    assert f"Cellpose {version} copy {digest[:16]}" in Path("t.json").read_text()

    Path("sent/copy").write_text("1200.0")
    assert "not trusted" in labels(cli, "sent/recipe.json", status=1)
    cli("cellpose", "--forget")
    assert "not trusted" in labels(cli, recipe(model="lab"), status=1)
    assert loaded() == ["1100.0"]


@both_versions
def test_names_and_imports_never_reach_the_working_folder(cli, version, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ":.:" + os.environ["PYTHONPATH"])
    for name in ("cyto3", "cpsam", "ours", "default"):
        Path(name).write_text("1")
    for module in ("cellpose", "json", "sitecustomize"):
        Path(f"{module}.py").write_text("import os; os._exit(9)")
    for model in ("default", "cellpose:ours", "cellpose:cyto3" if version < "4" else "cellpose:cpsam"):
        labels(cli, recipe(model=model))
    for name in ("lab", "../lab", cli.folder / "lab", ""):
        assert "has no model" in labels(cli, recipe(model=f"cellpose:{name}"), status=1)
    assert "not trusted" in labels(cli, recipe(model="ours"), status=1)
    assert loaded() == ["1100", "3000", "1100"]


def test_failures_are_explained(cli, monkeypatch):
    assert "write cellpose:nuclei" in labels(cli, recipe(model="nuclei"), status=1)
    assert "no parameter 'python'" in labels(cli, recipe(python="/bin/true"), status=1)
    for text, cause in {
        "raise": "RuntimeError: CUDA out of memory",
        "crash": 'status 7. Its last words were "Bus',
    }.items():
        Path("listed/cyto3").write_text(text)
        assert cause in labels(cli, recipe(), status=1)

    with monkeypatch.context() as changed:
        for python, cause in {
            "/no/python": "cannot be started",
            "python3": "full path",
            "/bin/false": "status 1",
        }.items():
            changed.setenv("CELLREEL_CELLPOSE_PYTHON", python)
            assert cause in labels(cli, recipe(), status=1)
    cli("cellpose", "--python", "/bin/false", status=1)
    assert json.loads(cli("cellpose"))["python"] == sys.executable

    monkeypatch.setenv("STAND_IN_VERSION", "2.3.2")
    assert "versions 3 and 4" in labels(cli, recipe(), status=1)
    monkeypatch.delenv("PYTHONPATH")
    assert "has no Cellpose" in labels(cli, recipe(), status=1)
    Path(".config/cellreel/cellpose.json").write_text('{"python": 3}')
    assert "are damaged" in labels(cli, recipe(), status=1)
    Path(".config/cellreel/cellpose.json").unlink()
    assert "cellreel-cli cellpose --python" in labels(cli, recipe(), status=1)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_it_ends_with_the_program(cli, ending):
    line = [cli.program, "run", "film.tif", "--recipe", recipe(diameter=999), "--out", "out.tif"]
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as program:
        try:
            wait_until(lambda: len(log()) > 1)
            program.send_signal(ending)
            assert program.wait(60) == (1 if ending == signal.SIGINT else -ending)
        finally:
            program.kill()

    def has_ended():
        try:
            return "zombie" in Path(f"/proc/{log()[0]['pid']}/status").read_text()
        except OSError:
            return True

    wait_until(has_ended)


def test_a_batch_starts_it_once(cli):
    shutil.copy("film.tif", "other.tif")
    cli("batch", "film.tif", "other.tif", "--recipe", recipe(model="cellpose:ours"), "--out", "results")
    assert loaded() == ["3000"]


def test_its_labels_teach_the_network(cli, movie):
    tifffile.imwrite("truth.tif", labels(cli, recipe()), photometric="minisblack")

    def score(*words):
        labels(cli, "cells", *words)
        return json.loads(cli("score", "out.tif", "truth.tif", "--json"))["f1"]

    lesson = json.loads(cli("teach", "--like", recipe(), "film.tif", "--channel", 0, "--out", "fast.safetensors"))
    assert lesson["improved"] and lesson["drawn_cells"] == cut(movie, 1100).max(axis=(1, 2)).sum()
    assert score("--set", "find_cells.model=fast.safetensors") > max(0.9, score())


def test_teaching_refuses_what_makes_no_sense(cli):
    for given, out, cause in [
        ('{"stages": [{"type": "median"}]}', "m.safetensors", "gives no labels"),
        ('{"stages": []}', "m.safetensors", "gives no labels"),
        (recipe(), "film.tif", "taught from"),
    ]:
        cli("teach", "--like", given, "film.tif", "--out", out, "--overwrite", status=1)
        assert cause in cli.messages
    cli("teach", "--like", recipe(), "--out", "m.safetensors", status=2)
    cli("teach", "a.cellreel", "--channel", 1, "--out", "m.safetensors", status=2)
