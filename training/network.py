"""The network of `find_cells`. `core/methods/learning/network.cpp` runs the same layers."""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

# Each level has two layers, given by their channels: in, between and out.
ENCODER = [(16, 32, 32), (32, 64, 64), (64, 128, 128), (128, 256, 128)]
DECODER = [(128, 128, 64), (64, 64, 32), (32, 32, 32)]
# The inputs are the image, a nuclear channel, and for a volume how the slices to either side differ.
# The outputs are foreground, the vector's x and y, and the size.
PLANES = 4


def level(channels: tuple[int, int, int]) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in (channels[:2], channels[1:]):
        layers += [nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


class Network(nn.Module):
    """A U-Net on blocks of 2 x 2 pixels, so that no layer runs at full size."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(level(channels) for channels in ENCODER)
        self.decoder = nn.ModuleList(level(channels) for channels in DECODER)
        self.head = nn.Conv2d(DECODER[-1][-1], 4 * PLANES, 3, padding=1)

    def forward(self, planes: Tensor) -> Tensor:
        values = functional.pad(functional.pixel_unshuffle(planes, 2), (0, 0, 0, 0, 0, 4 * (PLANES - planes.shape[1])))
        values = values.contiguous(memory_format=torch.channels_last)
        skips: list[Tensor] = []
        for layers in self.encoder:
            values = layers(functional.max_pool2d(values, 2) if skips else values)
            skips.append(values)
        skips.pop()
        for layers in self.decoder:
            with torch.autocast(values.device.type, enabled=False):
                values = functional.interpolate(values, scale_factor=2) + skips.pop()
            values = layers(values)
        return functional.pixel_shuffle(self.head(values), 2)


def save(network: Network, path: Path, name: str, sees_depth: bool) -> None:
    """Folds the normalisations into the weights, and stores them in half precision."""
    convolutions = [
        nn.utils.fuse_conv_bn_eval(layers[first], layers[first + 1])
        for layers in [*network.eval().encoder, *network.decoder]
        for first in (0, 3)
    ]
    tensors = {}
    for index, convolution in enumerate([*convolutions, network.head]):
        tensors[f"layer{index}.weight"] = convolution.weight.detach().half().contiguous().cpu()
        tensors[f"layer{index}.bias"] = convolution.bias.detach().half().cpu()
    facts = {"format": "cellreel-cells", "version": "1", "name": name}
    save_file(tensors, path, facts | {"sees": "depth"} if sees_depth else facts)
