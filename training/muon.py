"""An optimiser for the hidden layers (Jordan et al. 2024). PyTorch's own takes no convolutions and no CUDA graph."""

import torch
from torch import Tensor

MOMENTUM = 0.95


def orthogonal(matrix: Tensor) -> Tensor:
    """Brings all singular values near 1, by Newton and Schulz's iteration."""
    values = (matrix / (matrix.norm() + 1e-7)).bfloat16()
    for _ in range(5):
        square = values @ values.T
        values = values.addmm(square.addmm(square, square, beta=-4.775, alpha=2.0315), values, beta=3.4445)
    return values


class Muon:
    def __init__(self, weights: list[Tensor], rate: Tensor, decay: float) -> None:
        self.weights, self.rate, self.decay = weights, rate, decay
        self.momenta = [torch.zeros_like(weight) for weight in weights]

    @torch.no_grad()
    def step(self) -> None:
        for weight, momentum in zip(self.weights, self.momenta, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            direction = orthogonal(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
            # Steps of this size suit the same rate as AdamW's.
            size = 0.2 * direction.shape[1] ** 0.5
            weight.sub_(self.rate * weight.mul(self.decay).add_(direction.view_as(weight), alpha=size))
