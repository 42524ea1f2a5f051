"""Pooled ESM-2 vectors, one single-threaded call a core, cached by sequence."""

import os
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from cellocate_engine import home
from cellocate_engine.batches import Outcome, compute_once
from cellocate_engine.features.weights import BACKBONES, Backbone, download_weights, is_intact
from cellocate_engine.files import remove, replacing
from cellocate_engine.job import Job
from cellocate_engine.residues import ALPHABET, Array, encode

# Sorting signals sit at the ends, and attention's cost grows with the square of the length.
HEAD, TAIL = 352, 160
# An embedding holds these pooled vectors in this order; each half is a feature group.
POOLS = {
    "language-model": ("mean", "first30", "last20", "start_token"),
    "language-model-detail": ("max", "inner_mean", "inner_max", "inner_first70"),
}

_START, _END = 0, 2
_TOKENS = np.array([4 + "LAGVSERTIDPKQNFYMHWCX".index(letter) for letter in ALPHABET + "X"])
_LOADING = threading.Lock()
_sessions: dict[Path, Any] = {}


def _session(graph: bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it reports to its maker unless told before it loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # every protein has another length
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _stored_graph(stem: str, build: Callable[[], bytes]) -> bytes:
    """Built once, since even importing the builder is slow. Its name holds its checksum."""
    folder = home.folder("weights")
    for path in folder.glob(f"{stem}-*.onnx"):
        if path.stem == f"{stem}-{zlib.crc32(graph := path.read_bytes())}":
            return graph
        remove(path)
    graph = build()
    with replacing(folder / f"{stem}-{zlib.crc32(graph)}.onnx") as draft:
        draft.write_bytes(graph)
    return graph


@cache
def signed_products_saturate() -> bool:
    """True on x86 CPUs without VNNI. Unsigned weights are exact there, and slower elsewhere."""

    def build() -> bytes:
        from cellocate_engine.features.esm_graph import sum_graph

        return sum_graph(64)

    [total] = _session(_stored_graph("sum", build)).run(None, {"input": np.ones((1, 64), np.float32)})
    return not np.allclose(total, 64, rtol=0.01)


def _graph(backbone: Backbone, job: Job) -> bytes:
    unsigned = signed_products_saturate()

    def build() -> bytes:
        from safetensors.numpy import load_file

        from cellocate_engine.features.esm_graph import encoder_graph

        if not is_intact(backbone):
            download_weights(backbone, job)
        job.stage("Preparing the language model")
        return job.run(lambda: encoder_graph(load_file(backbone.path), backbone.layers, unsigned))

    return _stored_graph(f"{backbone.path.stem}-{'u' if unsigned else 's'}8", build)


def load_encoder(size: str, job: Job) -> Any:
    """Kept for the life of the process, so that the next protein needs no loading."""
    backbone = BACKBONES[size]
    with _LOADING:
        if backbone.path not in _sessions:
            _sessions[backbone.path] = _session(_graph(backbone, job))
        return _sessions[backbone.path]


def embed(encoder: Any, sequence: str) -> bytes:
    read = sequence if len(sequence) <= HEAD + TAIL else sequence[:HEAD] + sequence[-TAIL:]
    tokens = np.concatenate([[_START], _TOKENS[encode(read)], [_END]])
    [vectors], [inner] = encoder.run(None, {"input": tokens[None]})
    last = vectors[1:-1]
    inner = ((inner - inner.mean(axis=1, keepdims=True)) / inner.std(axis=1, keepdims=True))[1:-1]
    pooled = [last.mean(axis=0), last[:30].mean(axis=0), last[-20:].mean(axis=0), vectors[0], last.max(axis=0)]
    pooled += [inner.mean(axis=0), inner.max(axis=0), inner[:70].mean(axis=0)]
    return np.array(pooled, "<f2").tobytes()


def as_matrix(embeddings: Sequence[bytes], group: str) -> Array:
    halves = np.frombuffer(b"".join(embeddings), "<f2").reshape(len(embeddings), len(POOLS), -1)
    return halves[:, list(POOLS).index(group)].astype(np.float32)


def compute_embeddings(size: str, sequences: Sequence[str], job: Job) -> Iterator[Outcome]:
    return job.map(partial(embed, load_encoder(size, job)), sequences)


def namespace(size: str) -> str:
    return f"embedding 1 {BACKBONES[size].revision} {HEAD} {TAIL}"


def embeddings(size: str, sequences: Sequence[str], job: Job) -> Iterator[Outcome]:
    compute = partial(compute_embeddings, size)
    return compute_once(namespace(size), sequences, compute, job, "Running the language model", cluster_batch=64)
