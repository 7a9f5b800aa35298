"""The ONNX Runtime session."""

import threading
from contextlib import nullcontext
from dataclasses import dataclass

import onnxruntime

from marsight.arrays import Bytes, Floats
from marsight.errors import ModelError
from marsight.runtime.preprocessing import to_input

onnxruntime.disable_telemetry_events()
_GIVE_MEMORY_BACK = onnxruntime.RunOptions()
_GIVE_MEMORY_BACK.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")


@dataclass(frozen=True)
class Outputs:
    embedding: Floats | None
    terrain: Floats | None
    area: Floats | None
    """Logits of safe, report and dangerous, from a network that judges the area itself."""


class Network:
    """Runs one picture at a time, so that no answer depends on its neighbours. Safe to call from several threads."""

    def __init__(self, graph: bytes) -> None:
        self._graph = graph
        self._sessions: dict[int, tuple[onnxruntime.InferenceSession, list[str]]] = {}
        self._lock = threading.Lock()
        self._one_panorama = threading.Lock()  # the activations of two at once would not fit in 128 MiB

    def run(self, picture: Bytes, threads: int) -> Outputs:
        session, names = self._session(threads)
        wide = max(picture.shape[:2]) > 2 * min(picture.shape[:2])
        with self._one_panorama if wide else nullcontext():
            arrays = session.run(names, {"image": to_input(picture)[None]}, _GIVE_MEMORY_BACK if wide else None)
        outputs = {name: array[0] for name, array in zip(names, arrays, strict=True)}
        return Outputs(outputs.get("embedding"), outputs.get("terrain"), outputs.get("area"))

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
                self._sessions[threads] = session, [output.name for output in session.get_outputs()]
            return self._sessions[threads]
