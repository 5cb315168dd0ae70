"""Times Ultralytics YOLO11n as ONNX at 320 px on a video.

Run it with a Python that has ultralytics, onnx and onnxruntime.
The weights are untrained, which does not change the network's time, and spares it every box.
"""

import os
import sys
import tempfile
import time

with tempfile.TemporaryDirectory() as folder:
    os.environ |= {
        "YOLO_OFFLINE": "true",
        "YOLO_AUTOINSTALL": "false",
        "YOLO_VERBOSE": "false",
        "YOLO_CONFIG_DIR": folder,
    }
    from ultralytics import YOLO, settings

    settings.update({"sync": False})  # its telemetry
    os.chdir(folder)
    model = YOLO(YOLO("yolo11n.yaml").export(format="onnx", imgsz=320, simplify=False), task="detect")
    results = model.predict(sys.argv[1], imgsz=320, stream=True, verbose=False)
    next(results)
    began = time.perf_counter()
    frames = sum(1 for _ in results)
    print(frames / (time.perf_counter() - began))
