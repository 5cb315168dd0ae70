"""Fine-tunes a flame checkpoint for furnace cameras, and writes it as safetensors and ONNX.

python weights/retrain.py START.safetensors DATA OUT_STEM [--steps N] [--bfloat16]
"""

import argparse
from pathlib import Path

from flameapp.training.checkpoint import load_network, save_network
from flameapp.training.data import read_split
from flameapp.training.export import export_onnx
from flameapp.training.trainer import Schedule, fine_tune


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", type=Path)
    parser.add_argument("data", type=Path, help="a YOLO folder; only its train split is read")
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--bfloat16", action="store_true")
    args = parser.parse_args()
    schedule = Schedule(args.steps, bfloat16=args.bfloat16)
    checkpoint = args.out.with_suffix(".safetensors")
    steps = fine_tune(load_network(args.start), read_split(args.data, "train"), schedule)
    for step, (loss, network) in enumerate(steps, 1):
        if step % 100 == 0 or step == args.steps:
            print(f"step {step}, loss {loss:.3f}", flush=True)
            save_network(network, checkpoint)
    export_onnx(load_network(checkpoint), args.out.with_suffix(".onnx"))


if __name__ == "__main__":
    main()
