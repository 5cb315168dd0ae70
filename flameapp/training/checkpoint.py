"""Networks to and from safetensors files, which hold numbers only and run no code."""

import json
from dataclasses import asdict
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file, save_file

from flameapp.training.network import Network, Spec

SIDE = 320  # the longest side of the pictures that the networks are trained on


def load_network(path: Path) -> Network:
    with safe_open(path, "pt") as file:
        spec = Spec(**json.loads(file.metadata()["spec"]))
    tensors = load_file(path)
    network = Network(spec, tensors["anchors"])
    network.load_state_dict(tensors)
    return network.eval()


def save_network(network: Network, path: Path) -> None:
    """Stores convolution kernels in half precision, which halves the file and moves no box."""
    tensors = {name: (t.half() if t.ndim == 4 else t).contiguous().cpu() for name, t in network.state_dict().items()}
    save_file(tensors, path, {"spec": json.dumps(asdict(network.spec)), "size": str(SIDE)})
