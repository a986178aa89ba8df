"""Times the cell network in ONNX Runtime and OpenVINO, beside Cellreel's whole `find_cells` on the same cores.

Usage: runtimes.py CELLREEL_CLI   It needs onnx, onnxruntime, openvino and safetensors.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import openvino
from onnx import helper, numpy_helper
from safetensors.numpy import load_file

SIDE = 2048
MODEL = Path(__file__).parents[2] / "resources/models/general-2.safetensors"


def network():
    """The layers of `training/network.py`, from blocks of 2 × 2 pixels to such blocks."""
    weights = {name: values.astype("f4") for name, values in load_file(MODEL).items() if name.startswith("layer")}
    weights["twice"] = np.float32([1, 1, 2, 2])
    nodes = []

    def add(kind, *inputs, **settings):
        nodes.append(helper.make_node(kind, inputs, [f"values{len(nodes)}"], **settings))
        return nodes[-1].output[0]

    def convolve(values, layer):
        return add("Conv", values, f"layer{layer}.weight", f"layer{layer}.bias", pads=[1] * 4)

    values, skips = "blocks", []
    for level in range(7):
        if level >= 4:
            enlarged = add(
                "Resize", values, "", "twice", coordinate_transformation_mode="asymmetric", nearest_mode="floor"
            )
            values = add("Add", enlarged, skips.pop())
        elif level > 0:
            skips.append(values)
            values = add("MaxPool", values, kernel_shape=[2, 2], strides=[2, 2])
        for layer in (2 * level, 2 * level + 1):
            values = add("Relu", convolve(values, layer))
    ends = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 16, SIDE // 2, SIDE // 2])]
        for name in ("blocks", convolve(values, 14))
    ]
    graph = helper.make_graph(nodes, "cells", *ends, [numpy_helper.from_array(v, k) for k, v in weights.items()])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()


def median_ms(work):
    times = []
    for _ in range(6):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def main(program):
    model, threads = network(), len(os.sched_getaffinity(0))
    blocks = np.random.default_rng(0).normal(size=(1, 16, SIDE // 2, SIDE // 2)).astype("f4")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, options)
    print(f"ONNX Runtime {onnxruntime.__version__}: {median_ms(lambda: session.run(None, {'blocks': blocks})):.0f} ms")
    core = openvino.Core()
    compiled = core.compile_model(core.read_model(model), "CPU", {"INFERENCE_NUM_THREADS": threads})
    print(f"OpenVINO {openvino.__version__}: {median_ms(lambda: compiled(blocks, share_outputs=True)):.0f} ms")
    recipe = json.dumps({"stages": [{"type": "find_cells", "diameter": 32}]})
    words = ["bench", "--json", "--backend", "cpu", "--frames", "5", "--movie", "demo:nuclei", "--recipe", recipe]
    report = json.loads(subprocess.run([program, *words, "--size", str(SIDE)], check=True, capture_output=True).stdout)
    print(f"Cellreel: {report['backends']['cpu']['chain']['median_ms']:.0f} ms")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
