"""YOLOv7 with PfAAM attention and CARAFE upsampling, scaled by one width and one depth."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from flameapp.training.blocks import Carafe, Conv, Down, Elan, Pfaam, RepConv, Sppcspc

STRIDES = (8, 16, 32)


@dataclass(frozen=True)
class Spec:
    width: int = 16  # channels of the first ELAN branch; 64 in full YOLOv7
    depth: int = 1  # 3x3 convolutions between two ELAN taps; 2 in full YOLOv7
    full_stem: bool = False  # YOLOv7's four-layer stem, or YOLOv7-tiny's two layers
    pfaam: bool = True
    carafe: bool = True
    classes: int = 1


class Network(nn.Module):
    """RGB in 0..1, sides a multiple of 32, to (batch, candidates, cx cy w h + logits)."""

    anchors: Tensor

    def __init__(self, spec: Spec, anchors: Tensor) -> None:
        super().__init__()
        self.spec = spec
        w, d = spec.width, spec.depth
        self.register_buffer("anchors", anchors.float().view(3, 3, 2))  # level, anchor, (w, h) in pixels

        def up(c: int) -> nn.Module:
            return Carafe(c) if spec.carafe else nn.Upsample(scale_factor=2.0)

        def trunk(c_in: int, c: int, c_out: int) -> Elan:
            return Elan(c_in, c, c, c_out, taps=2, depth=d)

        def neck(c_in: int, c: int) -> Elan:
            return Elan(c_in, c, c // 2, c, taps=2 * d, depth=1)

        if spec.full_stem:
            stem = [Conv(3, w // 2, 3), Conv(w // 2, w, 3, 2), Conv(w, w, 3), Conv(w, 2 * w, 3, 2)]
        else:
            stem = [Conv(3, w, 3, 2), Conv(w, 2 * w, 3, 2)]
        self.c3 = nn.Sequential(*stem, trunk(2 * w, w, 4 * w), Down(4 * w, 4 * w), trunk(4 * w, 2 * w, 8 * w))
        self.c4 = nn.Sequential(Down(8 * w, 8 * w), trunk(8 * w, 4 * w, 16 * w))
        self.c5 = nn.Sequential(Down(16 * w, 16 * w), trunk(16 * w, 4 * w, 16 * w))
        self.attend = Pfaam() if spec.pfaam else nn.Identity()
        self.spp = Sppcspc(16 * w, 8 * w)
        self.up5 = nn.Sequential(Conv(8 * w, 4 * w), up(4 * w))
        self.side4 = Conv(16 * w, 4 * w)
        self.top4 = neck(8 * w, 4 * w)
        self.up4 = nn.Sequential(Conv(4 * w, 2 * w), up(2 * w))
        self.side3 = Conv(8 * w, 2 * w)
        self.out3 = neck(4 * w, 2 * w)
        self.down3 = Down(2 * w, 4 * w)
        self.out4 = neck(8 * w, 4 * w)
        self.down4 = Down(4 * w, 8 * w)
        self.out5 = neck(16 * w, 8 * w)
        self.fields = 5 + spec.classes * (spec.classes > 1)  # one class needs objectness alone
        self.heads = nn.ModuleList(self._head(c) for c in (2 * w, 4 * w, 8 * w))

    def _head(self, c: int) -> nn.Module:
        predict = nn.Conv2d(2 * c, 3 * self.fields, 1)
        assert predict.bias is not None
        predict.bias.data.view(3, -1)[:, 4] = -5.0  # nearly every cell is background
        return nn.Sequential(RepConv(c, 2 * c), predict)

    def forward(self, image: Tensor) -> Tensor:
        c3 = self.c3(image)
        c4 = self.c4(c3)
        p5 = self.spp(self.attend(self.c5(c4)))
        p4 = self.top4(torch.cat([self.side4(self.attend(c4)), self.up5(p5)], 1))
        n3 = self.out3(torch.cat([self.side3(self.attend(c3)), self.up4(p4)], 1))
        n4 = self.out4(torch.cat([self.down3(n3), p4], 1))
        n5 = self.out5(torch.cat([self.down4(n4), p5], 1))
        levels = zip(self.heads, (n3, n4, n5), STRIDES, self.anchors, strict=True)
        return torch.cat([self.decode(head(x).float(), stride, anchors) for head, x, stride, anchors in levels], 1)

    def decode(self, raw: Tensor, stride: int, anchors: Tensor) -> Tensor:
        n, _, h, w = raw.shape
        raw = raw.permute(0, 2, 3, 1).reshape(n, h * w, 3, self.fields)
        box = raw[..., :4].sigmoid() * 2
        centre = (box[..., :2] - 0.5 + cells(h, w, raw.device)[:, None]) * stride
        return torch.cat([centre, box[..., 2:] ** 2 * anchors, raw[..., 4:]], -1).flatten(1, 2)


def cells(h: int, w: int, device: torch.device) -> Tensor:
    """The (x, y) of every grid cell, row by row."""
    ys, xs = torch.meshgrid(torch.arange(h, device=device), torch.arange(w, device=device), indexing="ij")
    return torch.stack([xs, ys], -1).view(-1, 2).float()
