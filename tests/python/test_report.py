"""cellreel-report: its statistics against SciPy, and its files as other programs read them."""

import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from scenes import TRACKS, disks_at
from scipy import optimize, stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

DOSES = [0.01, 0.1, 0.3, 1, 3, 10, 100]


def write_results(groups, first=lambda last: 50):
    """The tables of a batch with two frames, from each well's last count by condition and dose."""
    rows = [
        (condition, dose, f"m{group}-{well}.tif", 0, "", frame, 3600 * frame, value)
        for group, ((condition, dose), values) in enumerate(groups.items())
        for well, last in enumerate(values)
        for frame, value in enumerate([first(last), last])
    ]
    columns = ["condition", "dose", "movie", "position", "position_name", "frame", "time_s", "count"]
    frames = pd.DataFrame(rows, columns=columns)
    Path("results").mkdir(exist_ok=True)
    frames.to_csv("results/cells-frames.csv", index=False)
    frames.drop(columns="count").assign(label=1, x_px=1, y_px=1, area_px2=9).to_csv("results/cells.csv", index=False)


def statistics_of(cli, *words):
    cli.report("results", "--out", "report", "--measure", "count", *words)
    return pd.read_csv("report/statistics.csv").set_index("condition")


def logistic(dose, start, end, log_ec50, hill):
    return end + (start - end) / (1 + (dose / np.exp(log_ec50)) ** hill)


def text_of(pdf):
    return " ".join(subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True).split())


def test_differences_tests_and_z_prime(cli):
    wells = {"DMSO": [100, 104, 97, 109], "a": [80, 95, 71], "b": [99, 90, 94, 93, 97], "positive": [10, 14, 9]}
    write_results({(name, ""): values for name, values in wells.items()} | {("alone", ""): [60]})
    table = statistics_of(cli)
    tests = {name: stats.ttest_ind(wells[name], wells["DMSO"], equal_var=False) for name in ("a", "b", "positive")}
    holm = 0
    for rank, (name, test) in enumerate(sorted(tests.items(), key=lambda entry: entry[1].pvalue)):
        holm = max(holm, (3 - rank) * test.pvalue)
        found = table.loc[name, ["t", "df", "p", "p_holm", "difference_ci_low", "difference_ci_high"]]
        assert list(found) == pytest.approx([test.statistic, test.df, test.pvalue, holm, *test.confidence_interval()])
    spread = np.std(wells["DMSO"], ddof=1) + np.std(wells["positive"], ddof=1)
    assert table.z_prime["positive"] == pytest.approx(1 - 3 * spread / (102.5 - 11))
    assert table.loc["alone", ["sd", "ci_low", "p"]].isna().all()
    assert "too few replicates" in table.note["alone"]

    assert statistics_of(cli, "--control", "a").difference["DMSO"] == pytest.approx(20.5)
    assert statistics_of(cli, "--normalise", "control")["mean"]["a"] == pytest.approx(100 * 82 / 102.5)
    assert statistics_of(cli, "--normalise", "start")["mean"]["a"] == pytest.approx(82 / 50)


@pytest.mark.parametrize("truth", [(200, 20, 0.0, 1.0), (5, 90, 1.0, 2.0)])
def test_the_ec50_and_its_interval(cli, truth):
    doses = np.repeat([0, *DOSES], 3)
    values = logistic(doses, *truth) + np.random.default_rng(3).normal(0, 4, doses.size)
    write_results({("drug", f"{dose} µM"): values[doses == dose] for dose in [0, *DOSES]})
    statistics_of(cli)
    best, covariance = optimize.curve_fit(logistic, doses, values, truth)
    margin = stats.t.ppf(0.975, doses.size - 4) * np.sqrt(covariance[2, 2])
    fit = pd.read_csv("report/dose-response.csv").iloc[0]
    expected = [*np.exp(best[2] + np.array([0, -margin, margin])), best[3]]
    assert [fit.ec50, fit.ec50_ci_low, fit.ec50_ci_high, fit.hill_slope] == pytest.approx(expected, rel=1e-3)
    assert fit.dose_unit == "µM"


@pytest.mark.parametrize(
    ("doses", "response", "cause"),
    [(DOSES, lambda dose: 100, "poor"), (DOSES[:3], lambda dose: 100 - 99 * dose, "doses"), (DOSES, float, "outside")],
)
def test_a_poor_fit_gives_no_number(cli, doses, response, cause):
    chance = np.random.default_rng(1)
    write_results({("drug", dose): response(dose) + chance.normal(0, 1, 3) for dose in doses})
    statistics_of(cli)
    fit = pd.read_csv("report/dose-response.csv").iloc[0]
    assert np.isnan(fit.ec50)
    assert cause in fit.note


def test_the_demo_gives_back_its_ec50(cli):
    cli("batch", "demo:plate", "--recipe", "nuclei", "--out", "plate")
    assert "EC50 of drug" in cli.report("plate", "--out", "report")
    fit = pd.read_csv("report/dose-response.csv").set_index("measure").loc["count"]
    assert 70 < fit.ec50_ci_low < 100 < fit.ec50_ci_high < 140
    assert "its recipe nuclei" in Path("report/methods.txt").read_text()
    assert pd.read_csv("report/outlines.csv").note.isna().sum() == 30
    for figure in ("count-time", "count-dose", "count-plate", "area_um2-replicates", "outlines"):
        assert "n = " in text_of(f"report/{figure}.pdf")
        assert {path.suffix for path in Path("report").glob(f"{figure}.*")} == {".csv", ".pdf", ".png", ".svg"}


def test_figures_are_vectors_of_the_asked_width_and_text_stays_text(cli):
    names = ["=A1+1", "<b>x</b> & y", "%1 $z$ \\n", 'Gö "6"']
    write_results({(name, ""): [1, 2, 4] for name in names})
    assert "'=A1+1" in statistics_of(cli, "--width", 120).index
    svg = ElementTree.parse("report/count-time.svg").getroot()
    assert float(svg.get("width").removesuffix("mm")) == pytest.approx(120, abs=0.2)
    assert {*names, "time, min"} <= {element.text for element in svg.findall(".//{*}text")}
    assert not svg.findall(".//{*}image")
    for pdf in ("report/count-time.pdf", "report/report.pdf"):
        assert all(name in text_of(pdf) for name in names)
    facts = subprocess.check_output(["pdfinfo", "report/count-time.pdf"], text=True)
    assert float(re.search(r"Page size: +([\d.]+)", facts)[1]) * 25.4 / 72 == pytest.approx(120, abs=0.4)
    picture = Image.open("report/count-time.png")
    assert picture.width / picture.info["dpi"][0] * 25.4 == pytest.approx(120, abs=0.2)


def test_a_report_replaces_only_a_report(cli):
    write_results({("a", ""): [1, 2], ("b", ""): [3, 5]})
    cli.report("results", "--out", "report")
    Path("report/notes.txt").write_text("mine")
    Path("swap.csv").write_text("movie,condition\nm0-0,x\nm1-1,x\n")
    assert statistics_of(cli, "--conditions", "swap.csv")["mean"].to_dict() == {"x": 3}
    assert not list(Path("report").glob("area*"))
    assert Path("report/notes.txt").exists()

    Path("methods.txt").write_text("mine")
    for words, cause in [
        (("results", "--out", "."), "no report wrote it"),
        (("nothing", "--out", "r"), "There is no table"),
        (("results", "--out", "r", "--control", "c"), "The conditions are: a, b"),
        (("results", "--out", "r", "--measure", "size"), "Their measures are"),
        (("results", "--out", "r", "--normalise", "control"), "name the condition"),
    ]:
        cli.report(*words, status=1)
        assert cause in cli.messages
    assert Path("methods.txt").read_text() == "mine"
    assert not Path("r").exists()


def test_one_run_is_answered_with_the_rate_that_it_printed(cli):
    words = ["--recipe", "scratch-wound", "--frames", "0:9", "--fit", "2:7", "--table", "w.csv"]
    printed = json.loads(cli("run", "demo:wound", *words))["wound_width_um_closed_per_s"]
    cli.report("w.csv", "--out", "report")
    means = pd.read_csv("report/statistics.csv").set_index("measure")["mean"]
    assert means["wound_width_um_closed_per_s"] == pytest.approx(printed)
    assert re.match(r"How fast does the wound close\? [^:]*: [\d.]+ µm/", text_of("report/report.pdf"))


def test_one_run_gives_migration_and_lineage(cli):
    """Five cells move right by 1 µm a minute, one of them unseen in a frame. A sixth divides twice, 8 min apart."""
    frames = []
    for t in range(20):
        movers = [(20 + 30 * i, np.nan if (i, t) == (2, 7) else 20 + 2 * t) for i in range(5)]
        family = [(230, 100)] if t < 4 else [(230, 92), (230, 108)] if t < 12 else [(230, 108), (224, 92), (236, 92)]
        radii = [6] * 5 + ([11] if t < 4 else [7.8, 7.8] if t < 12 else [7.8, 5.5, 5.5])
        frames.append(disks_at((280, 160), movers + family, radii))
    facts = {"axes": "TYX", "unit": "um", "finterval": 60}
    tifffile.imwrite("m.tif", np.array(frames), imagej=True, resolution=(2, 2), metadata=facts)
    cli("run", "m.tif", "--recipe", TRACKS, "--table", "t.csv")

    cells = pd.read_csv("t.csv")
    pairs = cells.merge(cells, on="label").query("frame_y > frame_x")
    squares = (pairs.x_um_y - pairs.x_um_x) ** 2 + (pairs.y_um_y - pairs.y_um_x) ** 2
    expected = squares.groupby(pairs.time_s_y - pairs.time_s_x).agg(["mean", "size"]).reset_index()
    assert pd.read_csv("t-msd.csv")[["lag_s", "msd_um2", "pairs"]].to_numpy() == pytest.approx(expected.to_numpy())

    cli.report("t.csv", "--out", "report", "--direction", 180)
    means = pd.read_csv("report/statistics.csv").set_index("measure")["mean"]
    assert means["cycle_length_s"] == 480
    assert means["forward_migration_index"] == -1
    assert means["MSD_exponent"] == pytest.approx(2, abs=0.15)
    assert len(pd.read_csv("report/lineage.csv")) == 5
    areas = pd.read_csv("report/area_um2-division.csv").set_index("time from division, min")["mean"]
    assert areas[0] / areas[-1] == pytest.approx(0.55, abs=0.1)
    assert all(Path(f"report/{name}.svg").exists() for name in ("tracks", "msd", "direction", "turns"))


@pytest.mark.parametrize("other", ["contrôle.", "Contrôle", "contro\u0302le"])
def test_a_condition_typed_in_two_ways_draws_a_notice(cli, other):
    (cli.folder / "c.csv").write_text(f"movie,condition\na,contrôle\nb,{other}\n")
    for name in "ab":
        cli.convert("demo:nuclei", f"{name}.tif", "--frames", "0:0")
    cli("batch", "a.tif", "b.tif", "--recipe", "nuclei", "--conditions", "c.csv", "--out", "out")
    assert "look alike" in cli.messages


def add_columns(**columns):
    """To the tables of `write_results`, from each movie's group and well."""
    for name in ("results/cells.csv", "results/cells-frames.csv"):
        table = pd.read_csv(name)
        places = [[int(number) for number in re.findall(r"\d+", movie)] for movie in table.movie]
        for column, value in columns.items():
            table.insert(2, column, [value(*place) for place in places])
        table.to_csv(name, index=False)


def test_paired_replicates(cli):
    wells = {"DMSO": [100, 140, 70, 121], "drug": [91, 128, 64, 108]}
    write_results({(name, ""): values for name, values in wells.items()})
    add_columns(replicate=lambda group, well: f"donor {well}")
    test = stats.ttest_rel(wells["drug"], wells["DMSO"])
    found = statistics_of(cli, "--paired").loc["drug", ["t", "df", "p", "difference_ci_low", "difference_ci_high"]]
    assert list(found) == pytest.approx([test.statistic, test.df, test.pvalue, *test.confidence_interval()])
    assert statistics_of(cli).p["drug"] > 0.5


def test_two_way_comparison_of_unequal_groups(cli):
    wells = {"DMSO": [100, 104, 97, 129, 120, 133, 125], "drug": [80, 95, 71, 84, 90]}
    write_results({(name, ""): values for name, values in wells.items()})
    add_columns(genotype=lambda group, well: "wild" if well < 3 else "mutant")
    statistics_of(cli)
    last = pd.read_csv("results/cells-frames.csv").query("frame == 1")
    truth = anova_lm(ols("count ~ condition * genotype", last).fit(), typ=2).iloc[:3]
    found = pd.read_csv("report/two-way.csv").query("measure == 'count'")
    assert list(found.effect) == ["condition", "genotype", "condition × genotype"]
    np.testing.assert_allclose(found[["sum_of_squares", "df", "f", "p"]], truth, rtol=1e-5)
