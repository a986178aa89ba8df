"""The network, its loss and its optimisers."""

import torch
from crops import Crops
from muon import Muon
from network import Network
from slices import Slices
from torch import Tensor
from torch.nn import functional

VECTOR_LENGTH = 5
DECAY = 0.05


def loss_of(outputs: Tensor, targets: Tensor) -> Tensor:
    foreground = functional.binary_cross_entropy_with_logits(outputs[:, 0], targets[:, 0])
    vectors = functional.mse_loss(outputs[:, 1:3], VECTOR_LENGTH * targets[:, 1:3]) / 2
    size = (targets[:, 0] * (outputs[:, 3] - targets[:, 3]).abs()).mean()
    return 2 * foreground + vectors + 0.3 * size


class Trainer:
    def __init__(self, crops: Crops | Slices) -> None:
        self.device = crops.device
        self.network = Network().to(self.device, memory_format=torch.channels_last)
        self.rate = torch.tensor(0.0, device=self.device)
        hidden = [weight for name, weight in self.network.named_parameters() if weight.ndim > 1 and "head" not in name]
        others = [weight for name, weight in self.network.named_parameters() if weight.ndim == 1 or "head" in name]
        self.muon = Muon(list(hidden), self.rate, DECAY)
        self.adam = torch.optim.AdamW(others, self.rate, weight_decay=DECAY / 5, fused=True, capturable=True)
        self.batch, self.loss_on = torch.compile(crops.batch), torch.compile(self.judge)

        # A step is hundreds of small kernels, so it is recorded once and replayed.
        torch.backends.cudnn.benchmark = True
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            for _ in range(3):
                self.learn()
        torch.cuda.synchronize()
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph):
            self.loss = self.learn()

    def judge(self, inputs: Tensor, targets: Tensor) -> Tensor:
        with torch.autocast(self.device, torch.bfloat16):
            outputs = self.network(inputs)
        return loss_of(outputs.float(), targets)

    def learn(self) -> Tensor:
        loss = self.loss_on(*self.batch())
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2)
        self.muon.step()
        self.adam.step()
        self.network.zero_grad()
        return loss.detach()

    def take_steps(self, count: int, rate: float) -> float:
        """Returns the last one's loss."""
        self.rate.fill_(rate)
        for _ in range(count):
            self.graph.replay()
        return self.loss.item()
