"""An ONNX detector in int8, which a CPU runs in about two thirds of the time."""

import logging
from collections.abc import Sequence
from pathlib import Path

import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

from flameapp.detection.detector import as_input
from flameapp.training.batches import Batches
from flameapp.training.data import Example
from flameapp.training.recipes import FURNACE

CALIBRATION_PICTURES = 256


class _Pictures(CalibrationDataReader):  # type: ignore[misc]
    """Also clipped and close ones, so that a furnace's glare stays inside the range of every layer."""

    def __init__(self, examples: Sequence[Example], side: int) -> None:
        pictures = Batches(examples, CALIBRATION_PICTURES, side, FURNACE, seed=0).pictures(0)
        self._inputs = ({"image": as_input(picture)} for picture, _ in pictures)

    def get_next(self) -> object:
        return next(self._inputs, None)


def quantize(path: Path, examples: Sequence[Example], side: int) -> None:
    """Rewrites the file. Each layer's range is measured on pictures made from the examples."""
    model = onnx.load(path)
    shapes = {tensor.name: tensor.dims for tensor in model.graph.initializer}
    activated = {node.input[0] for node in model.graph.node if node.op_type in ("Sigmoid", "Softplus", "LeakyRelu")}
    # A convolution without an activation gives boxes or kernels, which need their precision. The first gains nothing.
    inner = [
        node.name
        for node in model.graph.node
        if node.op_type == "Conv"
        and node.output[0] in activated
        and shapes.keys() >= set(node.input[1:])  # not so where the export has merged equal tensors
        and shapes[node.input[1]][1] > 3
    ]
    logging.disable(logging.WARNING)  # its advice is for other kinds of model
    try:
        quantize_static(
            model,
            path,
            _Pictures(examples, side),
            QuantFormat.QOperator,
            op_types_to_quantize=["Conv"],
            nodes_to_quantize=inner,
            per_channel=True,
            reduce_range=True,  # or sums overflow on a processor without VNNI
            activation_type=QuantType.QUInt8,
        )
    finally:
        logging.disable(logging.NOTSET)
