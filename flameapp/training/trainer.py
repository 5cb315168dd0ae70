"""Fine-tunes a one-class network."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from flameapp.training.augment import training_picture
from flameapp.training.data import Example
from flameapp.training.loss import detection_loss, priors
from flameapp.training.network import Network

MAX_BOXES = 10  # a picture's largest


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int = 32
    rate: float = 5e-4
    width: int = 320
    height: int = 224
    seed: int = 0
    bfloat16: bool = False  # faster only on processors that have it in hardware


def fine_tune(network: Network, examples: Sequence[Example], schedule: Schedule) -> Iterator[tuple[float, Network]]:
    """After each step, its loss and the running average of the weights."""
    rng = np.random.default_rng(schedule.seed)
    average = copy.deepcopy(network).eval()
    network = copy.deepcopy(network).to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    live, averaged = ([t for t in n.state_dict().values() if t.is_floating_point()] for n in (network, average))
    groups = [
        {"params": [p for p in network.parameters() if (p.ndim > 1) == decayed], "weight_decay": 0.05 * decayed}
        for decayed in (True, False)
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    prior = priors(network.anchors, schedule.width, schedule.height)
    for step in range(schedule.steps):
        cosine = 0.02 + 0.98 * math.cos(math.pi / 2 * step / schedule.steps) ** 2
        for group in optimizer.param_groups:
            group["lr"] = schedule.rate * min(1, (step + 1) / 50) * cosine
        images, targets = _batch(rng, examples, schedule)
        with torch.autocast("cpu", torch.bfloat16, enabled=schedule.bfloat16):
            predicted = network(images)
        loss = detection_loss(predicted, targets, prior)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10.0)
        optimizer.step()
        for mean, value in zip(averaged, live, strict=True):
            mean.lerp_(value, min(1, 6 / schedule.steps))
        yield loss.item(), average


def _batch(rng: np.random.Generator, examples: Sequence[Example], schedule: Schedule) -> tuple[Tensor, Tensor]:
    images = np.empty((schedule.batch, schedule.height, schedule.width, 3), np.uint8)
    targets = np.zeros((schedule.batch, MAX_BOXES, 4), np.float32)
    for index in range(schedule.batch):
        bgr, corners = training_picture(rng, examples, schedule.width, schedule.height)
        images[index] = bgr[..., ::-1]
        sizes = corners[:, 2:] - corners[:, :2]
        boxes = np.hstack([corners[:, :2] + sizes / 2, sizes])[np.argsort(-sizes.prod(1))][:MAX_BOXES]
        targets[index, : len(boxes)] = boxes
    return torch.from_numpy(images).permute(0, 3, 1, 2) / 255, torch.from_numpy(targets)
