"""Fits the weights in core/methods/tracking/link_clues.cpp on simulated movies, and tries them on other kinds."""

import argparse
import io
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray
from simulator.films import FITTED, UNSEEN, Film
from simulator.scoring import score

Values = NDArray[np.float64]


def judged_clues(programs: Path, film: Film, seed: int) -> Values:
    """A row for each link: 1 if it is wrong, and then its clues."""
    frames, truth = film.shoot(seed)
    with tempfile.TemporaryDirectory() as folder:
        movie, labels, table = (Path(folder, name) for name in ("in.tif", "out.tif", "t.csv"))
        tifffile.imwrite(movie, frames, photometric="minisblack")
        words = [
            "run",
            movie,
            "--recipe",
            film.recipe,
            "--set",
            "track.settle=false",
            "--out",
            labels,
            "--table",
            table,
        ]
        subprocess.run([programs / "cellreel-cli", *map(str, words)], check=True, capture_output=True)
        tracks = np.loadtxt(Path(folder, "t-tracks.csv"), int, delimiter=",", skiprows=1, usecols=(0, 1))
        links = score(tifffile.imread(labels), dict(tracks.tolist()), truth).links
        printed = subprocess.run(
            [programs / "cellreel-link-clues", movie, film.recipe], check=True, capture_output=True
        )
    wrong = {(link.frame, link.track): link.is_wrong for link in links}
    rows = np.loadtxt(io.BytesIO(printed.stdout), delimiter=",")
    return np.array([[wrong[frame, track], *clues] for frame, track, *clues in rows if (frame, track) in wrong])


def doubts_of(clues: Values, weights: Values) -> Values:
    return np.asarray(1 / (1 + np.exp(-clues @ weights)))


def fitted(rows: Values) -> Values:
    """Logistic regression by Newton's method, with the weights held a little toward 0."""
    wrong, clues = rows[:, 0], rows[:, 1:]
    weights, stiffness = np.zeros(clues.shape[1]), np.diag([0.0, *[1] * (clues.shape[1] - 1)])
    for _ in range(30):
        doubts = doubts_of(clues, weights)
        curvature = clues.T * (doubts * (1 - doubts)) @ clues + stiffness
        weights += np.linalg.solve(curvature, clues.T @ (wrong - doubts) - stiffness @ weights)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="build/bin")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()

    def rows_of(films: dict[str, Film]) -> Values:
        seeds = range(100, 100 + given.seeds)
        return np.vstack([judged_clues(given.programs, film, seed) for film in films.values() for seed in seeds])

    weights = fitted(rows_of(FITTED))
    print(", ".join(f"{weight:.2f}F" for weight in weights))
    unseen = rows_of(UNSEEN)
    # As in the program, the model's own doubt is the least.
    wrong, doubts = unseen[:, 0], np.maximum(doubts_of(unseen[:, 1:], weights), doubts_of(unseen[:, 2:3], np.ones(1)))
    print(f"The most doubtful tenth holds {wrong[doubts > np.quantile(doubts, 0.9)].sum()} of {wrong.sum()} errors.")
    for low, high in ((0, 0.01), (0.01, 0.1), (0.1, 0.4), (0.4, 1)):
        own = (low <= doubts) & (doubts < high)
        print(f"{low} to {high}: {own.sum()} links, {doubts[own].sum():.1f} errors foretold, {wrong[own].sum()} found")


if __name__ == "__main__":
    main()
