"""Trains the built-in model of `find_cells`. See docs/reference/model.md."""

import argparse
import contextlib
import copy
import math
import multiprocessing
import os
import time
from collections.abc import Callable, Collection
from multiprocessing.pool import IMapIterator
from pathlib import Path

import cv2
import torch
from crops import Crops
from network import save
from samples import Sample, generate, read_sample, use_cuttings_from
from slices import Slices
from stock import Stock
from trainer import Trainer

# How often each set is drawn from.
SHARES = {
    "phase": 15,
    "nuclei-mixed": 10,
    "nuclei-u2os": 5,
    "nuclei-histology": 2.5,
    "nuclei-intestine": 3,
    "nuclei-tissue": 3.5,
    "tissue-mixed": 1,
    "dic-cho": 1.5,
    "dic-red-cells": 0.5,
    "epithelium": 2,
    "muscle": 0.5,
    "endothelium": 0.2,
    "actin-fly": 0.5,
    "actin-sparse": 1.5,
    "autofluorescence": 0.4,
    "cytoplasm-painted": 1,
    "bacteria-packed": 0.7,
    "bacteria-single": 0.5,
    "yeast": 0.3,
    "yeast-phase": 0.1,
}
GENERATED_SHARE = 55
VOLUMES_IN_A_ROUND = 5
LEARNING_RATE = 4e-3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the training sets")
    parser.add_argument("out", type=Path, help="the model to write")
    parser.add_argument("--name", required=True, help="the name that results record")
    parser.add_argument("--seconds", type=float, nargs=2, default=[450, 250], help="at the full rate, and slowing down")
    parser.add_argument(
        "--without", nargs="+", action="append", default=[], choices=SHARES, help="also write a model without these"
    )
    parser.add_argument("--trial-seconds", type=float, default=70, help="how long those models slow down")
    parser.add_argument("--generated", type=int, default=16000, help="how many generated images the GPU holds")
    parser.add_argument("--volumes", type=int, default=0, help="train for volumes, and hold so many simulated ones")
    parser.add_argument("--batch", type=int, default=64)
    return parser.parse_args()


class Course:
    """Feeds a trainer with the real sets and with generated samples as they come."""

    def __init__(
        self, sets: dict[str, list[Sample]], generated: "IMapIterator[Sample]", places: int, batch: int, volumes: int
    ) -> None:
        # Images with more cells are drawn somewhat more often.
        self.weights = {name: [math.sqrt(1 + sample.cell_count()) for sample in own] for name, own in sets.items()}
        self.generated = generated
        self.stock = Stock([sample for own in sets.values() for sample in own], places, "cuda")
        self.slices = Slices(Crops(self.stock, batch // 4), batch - batch // 4, volumes) if volumes else None
        self.trainer = Trainer(self.slices or Crops(self.stock, batch))

    def restock(self, without: Collection[str]) -> None:
        with contextlib.suppress(multiprocessing.TimeoutError):
            while True:
                self.stock.add_generated(self.generated.next(0))
        if self.slices:
            self.slices.draw(VOLUMES_IN_A_ROUND)
        shares = {name: 0 if name in without else SHARES[name] / sum(own) for name, own in self.weights.items()}
        self.stock.draw_by(
            [shares[name] * weight for name, own in self.weights.items() for weight in own], GENERATED_SHARE
        )

    def run(self, seconds: float, pace: Callable[[float], float], without: Collection[str] = ()) -> None:
        """`pace` gives the share of the full rate from the share of the time that has passed."""
        steps_in_a_round = 50
        start, losses = time.monotonic(), []
        while (done := (time.monotonic() - start) / seconds) < 1:
            self.restock(without)
            losses.append(self.trainer.take_steps(steps_in_a_round, LEARNING_RATE * pace(done)))
            if len(losses) % 60 == 0:
                print(f"{done:.0%}: loss {sum(losses[-60:]) / 60:.3f}, {self.stock.arrived} generated", flush=True)
        print(f"{steps_in_a_round * len(losses)} steps", flush=True)

    def finish(self, seconds: float, path: Path, name: str, without: Collection[str] = ()) -> None:
        """Slows down to a model, and goes back to where it began."""
        before = copy.deepcopy(self.trainer.network.state_dict())
        self.run(seconds, lambda done: 1 - done**0.7, without)
        save(copy.deepcopy(self.trainer.network), path, name, self.slices is not None)
        self.trainer.network.load_state_dict(before)


def start_generating() -> None:
    cv2.setNumThreads(0)
    os.nice(10)


def main() -> None:
    arguments = parse_arguments()
    use_cuttings_from(arguments.data)
    with multiprocessing.get_context("fork").Pool(initializer=start_generating) as pool:
        reading = {
            name: pool.map_async(read_sample, sorted((arguments.data / name).glob("*_labels.png")), 1)
            for name in SHARES
        }
        generated = pool.imap_unordered(generate, range(200_000))
        torch.manual_seed(0)
        sets = {name: own.get() for name, own in reading.items()}
        course = Course(sets, generated, arguments.generated, arguments.batch, arguments.volumes)
        # All models share this part, so it leaves out what any of them must not see.
        held_out = {name for names in arguments.without for name in names}
        course.run(arguments.seconds[0], lambda done: min(1, done / 0.02), held_out)
        for trial, names in enumerate(arguments.without, 1):
            path = arguments.out.with_stem(f"{arguments.out.stem}-trial{trial}")
            course.finish(arguments.trial_seconds, path, path.stem, names)
        course.finish(arguments.seconds[1], arguments.out, arguments.name)


if __name__ == "__main__":
    main()
