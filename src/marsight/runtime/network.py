"""The ONNX Runtime session."""

import threading
from contextlib import nullcontext
from dataclasses import fields

import onnxruntime

from marsight.arrays import Bytes, Floats
from marsight.errors import ModelError
from marsight.runtime.outputs import Outputs
from marsight.runtime.preprocessing import levels_of, standardize, to_input
from marsight.runtime.tiling import run_in_tiles

onnxruntime.disable_telemetry_events()
_SMALL_PANORAMA = 256 * 1024  # up to which, as for a wide thumbnail, it need not wait for another
_GIVE_MEMORY_BACK = onnxruntime.RunOptions()
_GIVE_MEMORY_BACK.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")


class Network:
    """Runs one picture at a time, so that no answer depends on its neighbours. Safe to call from several threads."""

    def __init__(self, graph: bytes, panoramas_at_once: int = 1) -> None:
        self._graph = graph
        self._sessions: dict[int, tuple[onnxruntime.InferenceSession, list[str]]] = {}
        self._lock = threading.Lock()
        self._panoramas = threading.Semaphore(panoramas_at_once)

    def run(self, picture: Bytes, threads: int) -> Outputs:
        if picture.shape[0] == picture.shape[1]:
            return self._outputs(to_input(picture), threads)
        levels = levels_of(picture)
        with self._panoramas if picture.size > _SMALL_PANORAMA else nullcontext():
            return run_in_tiles(lambda tile: self._outputs(standardize(tile, levels)[None], threads), picture)

    def _outputs(self, image: Floats, threads: int) -> Outputs:
        (session, names), square = self._session(threads), image.shape[1] == image.shape[2]
        try:
            arrays = session.run(names, {"image": image[None]}, None if square else _GIVE_MEMORY_BACK)
        except Exception as error:
            raise ModelError(f"the model's graph does not run on what its preprocessing gives: {error}") from error
        return Outputs(**{name: array[0] for name, array in zip(names, arrays, strict=True)})

    def _session(self, threads: int) -> tuple[onnxruntime.InferenceSession, list[str]]:
        with self._lock:
            if threads not in self._sessions:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = threads
                options.enable_mem_pattern = False  # it reserves another block for each new shape
                options.log_severity_level = 3
                # Idle threads otherwise spin on after a frame, and take the core that decodes the next.
                options.add_session_config_entry("session.force_spinning_stop", "1")
                try:
                    session = onnxruntime.InferenceSession(self._graph, options, ["CPUExecutionProvider"])
                except Exception as error:  # ONNX Runtime's errors share no narrower base
                    raise ModelError(f"ONNX Runtime cannot load the model's graph: {error}") from error
                given = {output.name for output in session.get_outputs()}
                self._sessions[threads] = session, [field.name for field in fields(Outputs) if field.name in given]
            return self._sessions[threads]
