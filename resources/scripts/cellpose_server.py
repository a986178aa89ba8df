"""Runs one Cellpose model for Cellreel, in the user's own Python of version 3.8 or later.

A message is a line of JSON, and then as many bytes as its "bytes" says. An answer has the "id" of its request.
"""

from __future__ import annotations

import sys

# Python would look for modules in the working folder.
sys.path[:] = [folder for folder in sys.path if folder.startswith("/") and folder != "/"]

import _thread
import hashlib
import json
import os
import queue
import signal
import tempfile
import threading
from typing import IO, Any

# It sets the answers apart from what a wrapper around Python prints.
MARK = b"\ncellreel:"


class Refusal(Exception):
    """Its text is for the user as it stands."""


class Interrupted(BaseException):
    """Nobody waits for the answer any more."""


def digest_of(path: str, copy: IO[bytes] | None = None) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
            if copy:
                copy.write(block)
    return digest.hexdigest()


def cellpose_version() -> str:
    try:
        import cellpose
    except ModuleNotFoundError as error:
        if error.name != "cellpose":
            raise
        raise Refusal("This Python has no Cellpose. Choose the one of the environment that Cellpose is in.") from None
    version = str(cellpose.version)
    if not version.startswith(("3.", "4.")):
        raise Refusal(f"Its version is {version}, and Cellreel works with versions 3 and 4.")
    # A damaged installation shows only here.
    import cellpose.models

    return version


class Model:
    def __init__(self, request: dict[str, Any]) -> None:
        if request["file"]:
            self.open_file(request["file"], request["trusted"], request["untrusted"])
        else:
            self.open_named(request["name"])
        self.identity = f"Cellpose {self.version} {self.name} {self.digest[:16]}"

    def open_file(self, path: str, trusted: list[str], refusal: str) -> None:
        self.name, self.digest = os.path.basename(path), digest_of(path)
        if self.digest not in trusted:
            raise Refusal(refusal)
        # Cellpose reads a private copy, so that the file cannot be swapped after the check.
        with tempfile.TemporaryFile() as copy:
            if digest_of(path, copy) != self.digest:
                raise Refusal(refusal)
            copy.flush()
            self.version = cellpose_version()
            from cellpose import models

            self.network = models.CellposeModel(gpu=True, pretrained_model=f"/proc/self/fd/{copy.fileno()}")

    def open_named(self, name: str) -> None:
        """Cellpose itself would take an unknown name for a path, or else for its default model."""
        self.version = cellpose_version()
        from cellpose import models

        third = self.version.startswith("3.")
        stored = os.path.join(models.MODEL_DIR, name)
        if name == "default":
            choice = {"model_type": "cyto3"} if third else {}
        elif name in models.MODEL_NAMES:
            choice = {"model_type" if third else "pretrained_model": name}
        elif name in models.get_user_models() and "/" not in name and os.path.isfile(stored):
            choice = {"pretrained_model": stored}
        else:
            known = ", ".join(dict.fromkeys([*models.MODEL_NAMES, *models.get_user_models()]))
            raise Refusal(f"Version {self.version} has no model '{name}'. It lists: {known}.")
        self.network = models.CellposeModel(gpu=True, **choice)
        path = str(self.network.pretrained_model)
        self.name, self.digest = os.path.basename(path), digest_of(path)

    def labels(self, request: dict[str, Any], pixels: bytes) -> bytes:
        import numpy as np

        shape = request["height"], request["width"]
        planes = np.frombuffer(pixels, np.float32).reshape(-1, *shape).copy()
        two = len(planes) == 2
        options = {"diameter": request["diameter"] or None, "channel_axis": 0 if two else None}
        if self.version.startswith("3."):
            options["channels"] = [1, 2] if two else [0, 0]
        masks = self.network.eval(planes if two else planes[0], **options)[0]
        return bytes(np.asarray(masks, np.uint32).reshape(shape).tobytes())


class Server:
    def __init__(self) -> None:
        # What Cellpose prints must not mix with the answers.
        self.answers = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        # On Windows, a library that looks at the standard input as it loads would wait for the thread that reads it.
        self.source = os.fdopen(os.dup(0), "rb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.requests: queue.Queue[tuple[dict[str, Any], bytes]] = queue.Queue()
        self.model: Model | None = None
        self.running = 0
        self.cancelled = 0

    def listen(self) -> None:
        """On a thread of its own, so that a cancellation and the program's end are heard during work."""
        try:
            for line in self.source:
                request = json.loads(line)
                if request["do"] == "cancel":
                    self.cancelled = request["id"]
                    _thread.interrupt_main()
                else:
                    self.requests.put((request, self.source.read(request["bytes"])))
        finally:
            os._exit(0)

    def interrupt(self, *_: object) -> None:
        if 0 < self.running <= self.cancelled:
            self.running = 0
            raise Interrupted

    def answer(self, request: dict[str, Any], pixels: bytes) -> tuple[dict[str, Any], bytes]:
        if request["do"] == "digest":
            return {"text": digest_of(request["file"])}, b""
        if request["do"] == "version":
            return {"text": cellpose_version()}, b""
        # Loading is never interrupted, since the next request would only start it again.
        self.model = self.model or Model(request)
        if request["do"] == "open":
            return {"text": self.model.identity}, b""
        try:
            self.running = request["id"]
            self.interrupt()
            return {"text": self.model.identity}, self.model.labels(request, pixels)
        finally:
            self.running = 0

    def serve(self) -> None:
        signal.signal(signal.SIGINT, self.interrupt)
        threading.Thread(target=self.listen, daemon=True).start()
        while True:
            request, pixels = self.requests.get()
            try:
                answer, labels = self.answer(request, pixels)
            except Interrupted:
                continue
            except Refusal as refusal:
                answer, labels = {"error": str(refusal)}, b""
            except Exception as error:
                answer, labels = {"error": f"It failed with {type(error).__name__}: {str(error)[:600]}"}, b""
            header = json.dumps({**answer, "id": request["id"], "bytes": len(labels)})
            self.answers.write(MARK + header.encode() + b"\n" + labels)
            self.answers.flush()


if __name__ == "__main__":
    Server().serve()
