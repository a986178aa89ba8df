"""Draws batches of turned, scaled and spoilt crops, all on the GPU."""

import math

import torch
from stock import Stock
from torch import Tensor
from torch.nn import functional

CROP = 256


class Crops:
    def __init__(self, stock: Stock, count: int) -> None:
        device = stock.device
        self.stock, self.count, self.device = stock, count, device
        steps = torch.arange(CROP, device=device) - (CROP - 1) / 2
        self.rows, self.columns = steps.view(1, 1, -1, 1), steps.view(1, 1, 1, -1)
        waves = torch.arange(8.0, device=device)
        self.cosines = torch.cos((2 * waves + 1) * waves[:, None] * math.pi / 16) / 2
        self.cosines[0] /= math.sqrt(2)
        self.coarseness = 1 + (waves + waves[:, None]) / 2

    def uniform(self, low: float, high: float) -> Tensor:
        """One number for each crop."""
        return low + (high - low) * torch.rand(self.count, 1, 1, 1, device=self.device)

    def ratio(self, low: float, high: float) -> Tensor:
        return self.uniform(math.log(low), math.log(high)).exp()

    def sometimes(self, share: float) -> Tensor:
        return self.uniform(0, 1) < share

    def sign(self) -> Tensor:
        return 1 - 2 * self.sometimes(0.5).float()

    def waves(self, knots: int) -> Tensor:
        """Smooth noise through so many knots along each side."""
        places = (self.columns.view(-1, 1) / CROP + 0.5) * (knots - 1)
        weights = torch.exp(-2 * (places - torch.arange(knots, device=self.device)) ** 2)
        return weights @ torch.randn(self.count, 1, knots, knots, device=self.device) @ weights.T

    def read(self, chosen: Tensor, x: Tensor, y: Tensor) -> Tensor:
        """Bilinear. An image repeats beyond its edges, where it cuts cells as a frame does."""
        height, width = self.stock.sizes[chosen].view(-1, 1, 1, 2).unbind(-1)
        start = self.stock.starts[chosen].view(-1, 1, 1)
        left, top = x.floor(), y.floor()
        across, down = (x - left)[:, 0, ..., None].half(), (y - top)[:, 0, ..., None].half()
        columns = [(left[:, 0].long() + step) % width for step in (0, 1)]
        rows = [start + (top[:, 0].long() + step) % height * width for step in (0, 1)]
        pixels = self.stock.pixels
        upper, lower = [pixels[row + columns[0]].lerp(pixels[row + columns[1]], across) for row in rows]
        return upper.lerp(lower, down).permute(0, 3, 1, 2).float()

    def cut(self) -> tuple[Tensor, Tensor]:
        chosen = torch.searchsorted(self.stock.bounds, self.uniform(0, 0.999999).flatten())
        # Most crops have the size that frames are brought to. The others serve fields of mixed sizes.
        diameter = torch.where(self.sometimes(0.88), self.ratio(18, 50), self.ratio(8, 130))
        step = self.stock.diameters[chosen].view(-1, 1, 1, 1) / diameter
        angle, stretch, mirror = self.uniform(0, 2 * math.pi), self.ratio(0.85, 1.18), self.sign()
        angle = torch.where(self.sometimes(0.4), (angle / (math.pi / 2)).round() * (math.pi / 2), angle)
        xx, xy = step * stretch * mirror * angle.cos(), -step / stretch * angle.sin()
        yx, yy = step * stretch * mirror * angle.sin(), step / stretch * angle.cos()
        height, width = self.stock.sizes[chosen].view(-1, 1, 1, 1, 2).unbind(-1)
        # It bends the cells so slightly that their vectors still lead to their middles.
        bending = self.uniform(0, 4) * self.sometimes(0.5)
        columns, rows = self.columns + bending * self.waves(6), self.rows + bending * self.waves(6)
        x = self.uniform(0.15, 0.85) * width + xx * columns + xy * rows
        y = self.uniform(0.15, 0.85) * height + yx * columns + yy * rows
        spread = (step - 1).clamp(min=0) / 4
        planes = (self.read(chosen, x - spread, y - spread) + self.read(chosen, x + spread, y + spread)) / 2

        foreground, across, down, size = planes[:, 2:].split(1, 1)
        vectors = torch.cat([xx * across + yx * down, xy * across + yy * down], 1) / step
        size = size / foreground.clamp(min=0.05) - step.log2()
        return planes[:, :2], torch.cat([foreground, vectors, size], 1)

    def blurred(self, image: Tensor, sigma: Tensor) -> Tensor:
        taps = torch.exp(-(torch.arange(-5, 6, device=self.device) ** 2) / (2 * sigma**2))
        taps = taps / taps.sum(-1, keepdim=True)
        padded = functional.pad(image, (5, 5, 5, 5), mode="replicate").transpose(0, 1).contiguous()
        rows = functional.conv2d(padded, taps, groups=self.count)
        return functional.conv2d(rows, taps.transpose(2, 3), groups=self.count).transpose(0, 1)

    def compressed(self, image: Tensor, step: Tensor) -> Tensor:
        """As JPEG does it."""
        blocks = image.reshape(-1, CROP // 8, 8, CROP // 8, 8).transpose(2, 3)
        steps = step[..., None] * self.coarseness
        waves = torch.einsum("ui,nyxij,vj->nyxuv", self.cosines, blocks, self.cosines)
        blocks = torch.einsum("ui,nyxuv,vj->nyxij", self.cosines, (waves / steps).round() * steps, self.cosines)
        return blocks.transpose(2, 3).reshape(image.shape)

    def levels(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The 1st, 50th and 99.8th percentile."""
        values = image[..., ::4, ::4].flatten(1).sort().values[..., None, None, None]
        count = values.shape[1]
        return values[:, count // 100], values[:, count // 2], values[:, count - 1 - count // 500]

    def spoilt(self, image: Tensor) -> Tensor:
        low, _, _ = self.levels(image)
        light = (image - low + 0.02).clamp(min=0)
        image = torch.where(self.sometimes(0.4), light ** self.ratio(0.6, 1.6) + low, image)
        image = image * (self.waves(3) * self.uniform(0, 0.4) * self.sometimes(0.4)).exp()
        image = image + self.waves(3) * self.uniform(0, 0.25) * self.sometimes(0.3)
        image = torch.where(self.sometimes(0.08), image.minimum(self.uniform(0.35, 1)), image)
        image = self.blurred(image, torch.where(self.sometimes(0.3), self.uniform(0.4, 2), 0.1))

        noise = self.blurred(torch.randn_like(image), torch.where(self.sometimes(0.45), self.uniform(0.4, 1.8), 0.1))
        strength = torch.where(self.sometimes(0.14), self.ratio(0.1, 0.9), self.ratio(0.004, 0.1) * self.sometimes(0.6))
        noise = noise / noise.std((2, 3), keepdim=True).sqrt() * (1 + self.uniform(0, 2) * light.clamp(max=2)).sqrt()
        image = image + strength * noise
        image = image + 3 * self.sometimes(0.05) * (torch.rand_like(image) < 5e-4)
        image = torch.where(self.sometimes(0.1), self.compressed(image, self.ratio(0.01, 0.12)), image)
        return torch.where(self.sometimes(0.12), -image, image)

    def normalised(self, image: Tensor) -> Tensor:
        """As the program does it, for frames that hold the whole image or no more than this crop."""
        low, middle, high = self.levels(image)
        bends = image[..., :-4:4, ::4] - 2 * image[..., 2:-2:4, ::4] + image[..., 4::4, ::4]
        noise = bends.abs().flatten(1).median(1).values.view(-1, 1, 1, 1) / (0.6745 * math.sqrt(6))
        span = torch.where(self.sometimes(0.4), (high - low).clamp(min=0.03), (high - low).clamp(min=1))
        gain = torch.where(self.sometimes(0.06), self.ratio(0.25, 15), self.ratio(0.6, 1.6))
        centre = middle + self.uniform(-0.1, 0.1) * self.sometimes(0.5) * span
        return torch.asinh(2 * (image - centre) * gain / span.maximum(8 * noise))

    def batch(self) -> tuple[Tensor, Tensor]:
        planes, targets = self.cut()
        nuclei = torch.asinh(2 * planes[:, 1:] * self.ratio(0.5, 2)) * self.sometimes(0.3)
        return torch.cat([self.normalised(self.spoilt(planes[:, :1])), nuclei], 1), targets
