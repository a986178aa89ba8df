"""Trains the built-in model of `find_cells`. See docs/model.md."""

import argparse
import math
import multiprocessing
import time
from pathlib import Path

import cv2
import torch
from crops import Crops
from network import Network, save
from samples import Sample, generate, read_sample
from torch import Tensor
from torch.nn import functional

# How often each set is drawn from.
SHARES = {
    "phase": 17,
    "nuclei-mixed": 11,
    "nuclei-u2os": 5,
    "nuclei-histology": 2.5,
    "nuclei-intestine": 3,
    "nuclei-tissue": 3.5,
    "tissue-mixed": 1,
    "dic-cho": 1.5,
    "dic-red-cells": 0.5,
    "epithelium": 2.5,
    "muscle": 0.5,
    "endothelium": 0.2,
    "actin-fly": 0.5,
    "actin-sparse": 1.5,
    "autofluorescence": 0.4,
    "cytoplasm-painted": 1,
    "bacteria-packed": 0.7,
    "bacteria-single": 0.5,
    "yeast": 0.2,
    "yeast-phase": 0.1,
    "generated": 50,
}
VECTOR_LENGTH = 5
LEARNING_RATE = 3e-3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the training sets")
    parser.add_argument("out", type=Path, help="the model to write")
    parser.add_argument("--name", required=True, help="the name that results record")
    parser.add_argument("--seconds", type=float, default=540, help="how long to train, after the samples are ready")
    parser.add_argument("--without", nargs="*", default=[], choices=SHARES, help="sets to hold out")
    parser.add_argument("--generated", type=int, default=8000, help="how many images to generate")
    parser.add_argument("--batch", type=int, default=32)
    return parser.parse_args()


def load_sets(data: Path, generated: int) -> dict[str, list[Sample]]:
    with multiprocessing.Pool(initializer=cv2.setNumThreads, initargs=(0,)) as pool:
        real = SHARES.keys() - {"generated"}
        sets = {name: pool.map_async(read_sample, sorted((data / name).glob("*_labels.png")), 1) for name in real}
        sets["generated"] = pool.map_async(generate, range(generated), 8)
        return {name: sets[name].get() for name in SHARES}


def crops_of(sets: dict[str, list[Sample]], batch: int) -> Crops:
    shares: list[float] = []
    for name, own in sets.items():
        # Images with more cells are drawn somewhat more often.
        weights = [1 if name == "generated" else math.sqrt(1 + cells_in(sample)) for sample in own]
        shares += [SHARES[name] * weight / sum(weights) for weight in weights]
    return Crops([sample for own in sets.values() for sample in own], shares, batch, "cuda")


def cells_in(sample: Sample) -> float:
    return float((sample.planes[..., 2] > 0).sum() / sample.diameter**2)


def loss_of(outputs: Tensor, targets: Tensor) -> Tensor:
    foreground = functional.binary_cross_entropy_with_logits(outputs[:, 0], targets[:, 0])
    vectors = functional.mse_loss(outputs[:, 1:3], VECTOR_LENGTH * targets[:, 1:3]) / 2
    size = (targets[:, 0] * (outputs[:, 3] - targets[:, 3]).abs()).mean()
    return 2 * foreground + vectors + 0.3 * size


def train(crops: Crops, seconds: float) -> Network:
    network = Network().to(crops.device, memory_format=torch.channels_last)
    rate = torch.tensor(0.0, device=crops.device)
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05, fused=True, capturable=True)

    def step() -> Tensor:
        inputs, targets = crops.batch()
        with torch.autocast(crops.device, torch.bfloat16):
            outputs = network(inputs)
        loss = loss_of(outputs.float(), targets)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        optimiser.zero_grad()
        return loss.detach()

    # A step is hundreds of small kernels, so it is recorded once and replayed.
    torch.backends.cudnn.benchmark = True
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        loss = step()

    start, steps, total = time.monotonic(), 0, 0.0
    while (done := (time.monotonic() - start) / seconds) < 1:
        rate.fill_(LEARNING_RATE * min(done / 0.03, 1, (1 - done) / 0.7))
        graph.replay()
        steps, total = steps + 1, total + loss.item()
        if steps % 2000 == 0:
            print(f"step {steps}, {done:.0%}: loss {total / 2000:.3f}", flush=True)
            total = 0
    print(f"{steps} steps")
    return network


def main() -> None:
    arguments = parse_arguments()
    start = time.monotonic()
    sets = load_sets(arguments.data, arguments.generated)
    print(f"Samples in {time.monotonic() - start:.0f} s", flush=True)
    torch.manual_seed(0)
    crops = crops_of({name: own for name, own in sets.items() if name not in arguments.without}, arguments.batch)
    save(train(crops, arguments.seconds), arguments.out, arguments.name)
    print(f"{time.monotonic() - start:.0f} s in all")


if __name__ == "__main__":
    main()
