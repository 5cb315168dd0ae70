"""The optimiser, its schedule, and the running average of the weights."""

import copy
import math
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from flameapp.detection.detector import Detector
from flameapp.errors import FlameappError
from flameapp.training.data import Labelled
from flameapp.training.network import Network
from flameapp.training.recipes import Recipe

MAX_BOXES = 60  # a picture's largest
WARM_UP_STEPS = 50


def limit_threads(threads: int | None) -> None:
    cv2.setNumThreads(1)
    if threads:
        torch.set_num_threads(threads)


def pick_device(name: str = "auto") -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise FlameappError("torch finds no CUDA device")
    return torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


class Learner:
    def __init__(self, network: Network, recipe: Recipe, device: torch.device) -> None:
        self.device, self.steps = device, 0
        self._rate, self._bfloat16 = recipe.rate, _has_bfloat16(device)
        self.average = copy.deepcopy(network).to(device).eval()
        self.network: Network = copy.deepcopy(network).to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self._pairs = [
            (mean, live)
            for mean, live in zip(self.average.state_dict().values(), self.network.state_dict().values(), strict=True)
            if live.is_floating_point()
        ]
        sgd = recipe.optimizer == "sgd"
        kernels, others = ([p for p in self.network.parameters() if (p.ndim > 1) == kind] for kind in (True, False))
        groups = [{"params": kernels, "weight_decay": 5e-4 if sgd else 0.05}, {"params": others, "weight_decay": 0}]
        self._optimizer = (
            torch.optim.SGD(groups, momentum=0.937, nesterov=True) if sgd else torch.optim.AdamW(groups, fused=True)
        )

    def predict(self, images: Tensor) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16):
            predicted: Tensor = self.network(images)
        return predicted

    def learn(self, loss: Tensor, progress: float) -> float:
        """One step, `progress` of the way through a cosine schedule."""
        self.steps += 1
        cosine = 0.02 + 0.98 * math.cos(math.pi / 2 * min(1, progress)) ** 2
        for group in self._optimizer.param_groups:
            group["lr"] = self._rate * min(1, self.steps / WARM_UP_STEPS) * cosine
        self._optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 10.0)
        self._optimizer.step()
        for mean, live in self._pairs:
            mean.lerp_(live, 10 / (self.steps + 9))  # about the last tenth of the steps so far
        return loss.item()

    def state(self) -> dict[str, Tensor]:
        parts = {"live": self.network.state_dict(), "average": self.average.state_dict()}
        parts |= {str(index): moments for index, moments in self._optimizer.state_dict()["state"].items()}
        return {f"{part}/{name}": tensor for part, tensors in parts.items() for name, tensor in tensors.items()}

    def restore(self, state: dict[str, Tensor], steps: int) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in state.items():
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = tensor
        self.network.load_state_dict(parts.pop("live"))
        self.average.load_state_dict(parts.pop("average"))
        parameters = [p for group in self._optimizer.param_groups for p in group["params"]]
        moments = {  # the fused optimiser reads them in the parameter's own memory layout
            int(index): {
                name: torch.empty_like(parameters[int(index)]).copy_(t) if t.ndim else t for name, t in kept.items()
            }
            for index, kept in parts.items()
        }
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
        self.steps = steps


def to_batch(pictures: Sequence[Labelled], device: torch.device) -> tuple[Tensor, Tensor]:
    """The images as the network takes them, and the boxes as the loss does."""
    targets = np.zeros((len(pictures), min(MAX_BOXES, max(1, *(len(boxes) for _, boxes in pictures))), 5), np.float32)
    for index, (_, corners) in enumerate(pictures):
        sizes = corners[:, 2:4] - corners[:, :2]
        boxes = np.hstack([corners[:, :2] + sizes / 2, sizes, corners[:, 4:]])[np.argsort(-sizes.prod(1))][:MAX_BOXES]
        targets[index, : len(boxes)] = boxes
    images = torch.from_numpy(np.stack([image for image, _ in pictures])).to(device)
    return images.flip(3).permute(0, 3, 1, 2) / 255, torch.from_numpy(targets).to(device)


def as_detector(network: Network) -> Detector:
    def run(batch: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            return np.asarray(network(torch.from_numpy(batch).to(network.anchors.device)).cpu())

    return Detector(run, network.spec.names, network.spec.side)
