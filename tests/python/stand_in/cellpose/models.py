"""A model is a text file: the grey value above which pixels are cells, or a word for a way to fail."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
from scipy import ndimage

from . import version

THIRD = version.startswith("3.")
MODEL_DIR = Path(os.environ["STAND_IN_FOLDER"])
MODEL_NAMES = ["cyto3", "yeast_PhC_cp3"] if THIRD else ["cpsam"]


def note(**facts):
    with open(MODEL_DIR / "log", "a") as log:
        print(json.dumps({"pid": os.getpid(), **facts}), file=log)


def get_user_models():
    listing = MODEL_DIR / "gui_models.txt"
    return listing.read_text().split() if listing.exists() else []


class CellposeModel:
    def __init__(self, gpu=False, pretrained_model=False if THIRD else "cpsam", model_type=None):
        # As in Cellpose, version 4 ignores `model_type`, a path goes before a name, and a wrong one goes unnoticed.
        name = (THIRD and model_type) or pretrained_model
        if not os.path.exists(name):
            name = MODEL_DIR / (name if name in MODEL_NAMES + get_user_models() else MODEL_NAMES[0])
        self.pretrained_model = str(name)
        self.text = Path(name).read_text()
        print("Cellpose talks on standard output.")
        note(loaded=self.text)

    def eval(self, x, diameter=None, channels=None, channel_axis=None):
        assert channels == (([1, 2] if x.ndim == 3 else [0, 0]) if THIRD else None)
        assert (channel_axis is None) == (x.ndim == 2)
        planes = x[None] if x.ndim == 2 else np.moveaxis(x, channel_axis, 0)
        note(diameter=diameter, highest=[float(plane.max()) for plane in planes])
        if self.text == "raise":
            raise RuntimeError("CUDA out of memory.")
        if self.text == "crash":
            print("Bus error", file=sys.stderr, flush=True)
            os._exit(7)
        # Any model hangs at this diameter, until it is interrupted.
        while diameter == 999:
            time.sleep(0.01)
        return ndimage.label(planes[0] > float(self.text))[0].astype(np.uint16), None, None
