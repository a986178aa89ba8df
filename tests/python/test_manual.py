"""The manual's studies and its Python run as they stand, and give the numbers that it states."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from conftest import ROOT


def blocks_of(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def study(cli, page):
    """Runs its commands, and returns its text with what they printed."""
    text = (ROOT / f"docs/{page}.md").read_text().split("## Without the window")[1]
    printed = ""
    for line in blocks_of(text, "sh")[0].splitlines():
        program, *words = shlex.split(line)
        printed += cli.report(*words) if program == "cellreel-report" else cli(*words)
    assert Path(re.search(r"(?:This|The figure) is `(.*?)`", text)[1]).read_bytes().startswith(b"%PDF")
    return text, printed


def test_growth(cli):
    text, _ = study(cli, "growth")
    assert f"as {pd.read_csv('growth/dose-response.csv').ec50[0]:.0f} nM" in text


def test_wound(cli):
    text, printed = study(cli, "wound")
    speed = float(re.search(r'front_speed_um_per_s": (.*)', printed)[1])
    assert speed == pytest.approx(2.6 / 600, rel=0.01)
    assert f"moves {speed:.5f} µm/s" in text


def test_migration(cli):
    text, _ = study(cli, "migration")
    means = pd.read_csv("migration/statistics.csv").set_index("measure")["mean"]
    assert f"{3600 * means['speed_um_per_s']:.1f} µm/h with an MSD exponent of {means['MSD_exponent']:.2f}" in text


def test_foci(cli):
    text, _ = study(cli, "foci")
    counts = pd.read_csv("nuclei.csv").foci_count
    assert f"from {counts.min()} to {counts.max()} foci, and {counts.mean():.1f} on average" in text


def test_python():
    names = {}
    for block in blocks_of((ROOT / "docs/reference/python.md").read_text(), "python"):
        if "napari" not in block:
            exec(block, names)
    assert len(names["brightness"]) == len(names["tracks"]) < len(names["cells"]) / 10
    assert len(names["mothers"]) > 40


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)# ]*)#?([^) ]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], page


def test_every_question_has_its_page_with_a_picture():
    answers = [json.loads(path.read_text())["answer"] for path in (ROOT / "resources/recipes").glob("*.json")]
    pages = {page.read_text().splitlines()[0]: page.read_text() for page in (ROOT / "docs").glob("*.md")}
    for question in [answer["question"] for answer in answers if "order" in answer]:
        for part in ("](pictures/", "## Steps", "## Check the result", "## The method"):
            assert part in pages[f"# {question}"], question
