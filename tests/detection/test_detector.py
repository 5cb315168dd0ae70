import subprocess
import sys

import cv2
import numpy as np
import pytest

from flameapp.detection.detector import load_detector
from flameapp.errors import WeightsError
from flameapp.training.checkpoint import load_network
from flameapp.training.learner import as_detector


@pytest.mark.parametrize("size", [(480, 270), (200, 460), (333, 333)])
def test_onnx_and_torch_give_the_same_boxes(blow, size):
    picture = cv2.resize(blow[10][1], size)
    by_onnx, by_torch = (d.detect(picture, 0.1) for d in (load_detector("flame"), as_detector(load_network("flame"))))
    assert by_onnx[0].confidence > 0.3
    assert np.abs(np.subtract([d.box for d in by_onnx], [d.box for d in by_torch])).max() <= 1
    assert [d.confidence for d in by_onnx] == pytest.approx([d.confidence for d in by_torch], abs=1e-3)


def test_analysis_imports_neither_torch_nor_qt(short_video):
    script = "import sys, flameapp; next(flameapp.analyze(sys.argv[1])); print({'torch', 'PySide6'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script, short_video], text=True).strip() == "set()"


def test_bad_weights_are_named(tmp_path):
    (tmp_path / "bad.onnx").write_bytes(b"no model")
    with pytest.raises(WeightsError, match=r"bad\.onnx is not"):
        load_detector(str(tmp_path / "bad.onnx"))
    with pytest.raises(WeightsError, match="no such weights"):
        load_detector("flam")
