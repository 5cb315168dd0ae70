"""Networks to ONNX, with free sides."""

import copy
import warnings
from pathlib import Path

import torch

from flameapp.training.blocks import RepConv
from flameapp.training.network import Network


def fold(network: Network) -> Network:
    """A copy for inference, with each RepConv as one convolution."""
    folded = copy.deepcopy(network).eval()
    for parent in list(folded.modules()):
        for name, child in parent.named_children():
            if isinstance(child, RepConv):
                setattr(parent, name, child.folded())
    return folded


def export_onnx(network: Network, path: Path) -> None:
    """Input `image`: RGB in 0..1, (batch, 3, height, width). Output `candidates`: as `Network` gives them."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but needs no further package
        torch.onnx.export(
            fold(network),
            (torch.zeros(1, 3, 192, 320),),
            path,
            input_names=["image"],
            output_names=["candidates"],
            dynamic_axes={"image": {0: "batch", 2: "height", 3: "width"}, "candidates": {0: "batch", 1: "count"}},
            opset_version=17,
            dynamo=False,
        )
