"""Builds ESM-2 as an ONNX graph with 8-bit weights, straight from its safetensors file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from cellocate_engine.residues import Array

_HEADS = 20
_POSITIONS = 1024
_TOKEN_DROPOUT = 1 - 0.15 * 0.8  # ESM-2 scales its embeddings by this when no token is masked
_CONTRIBUTED = {"DynamicQuantizeMatMul", "RotaryEmbedding", "MultiHeadAttention", "Gelu"}


class _Graph:
    def __init__(self, unsigned: bool) -> None:
        self._unsigned = unsigned
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def constant(self, values: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        domain = "com.microsoft" if operator in _CONTRIBUTED else ""
        self._nodes.append(helper.make_node(operator, inputs, [name], domain=domain, **attributes))
        return name

    def linear(self, values: str, weight: Array, bias: Array) -> str:
        scales = np.abs(weight).max(axis=1) / 127
        steps = np.round(weight.T / scales)
        stored = (steps + 128).astype(np.uint8) if self._unsigned else steps.astype(np.int8)
        zero = self.constant(np.array(128, np.uint8)) if self._unsigned else ""
        return self.node(
            "DynamicQuantizeMatMul",
            values,
            self.constant(stored),
            self.constant(scales),
            zero,
            self.constant(bias),
        )

    def serialised(self, input_type: int, *results: str) -> bytes:
        inputs = [helper.make_tensor_value_info("input", input_type, [1, None])]
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in results]
        graph = helper.make_graph(self._nodes, "esm2", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        content: bytes = helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString()
        return content


def encoder_graph(weights: Mapping[str, Array], layers: int, unsigned: bool) -> bytes:
    """Tokens in; out come the last layer's vectors and those two thirds of the way up.

    Signed and unsigned weights are the same numbers."""
    graph = _Graph(unsigned)

    def dense(values: str, name: str) -> str:
        return graph.linear(values, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def normalised(values: str, name: str) -> str:
        scale, shift = (graph.constant(weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return graph.node("LayerNormalization", values, scale, shift, epsilon=1e-5)

    embeddings = weights["esm.embeddings.word_embeddings.weight"]
    head_width = embeddings.shape[1] // _HEADS
    angles = np.outer(np.arange(_POSITIONS), 1 / 10_000 ** (np.arange(0, head_width, 2) / head_width))
    first_position = graph.constant(np.zeros(1, np.int64))
    turns = [graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]
    state = graph.node("Gather", graph.constant(embeddings * np.float32(_TOKEN_DROPOUT)), "input")
    states = []
    for layer in (f"esm.encoder.layer.{number}" for number in range(layers)):
        seen = normalised(state, f"{layer}.attention.LayerNorm")
        query, key, value = (dense(seen, f"{layer}.attention.self.{part}") for part in ("query", "key", "value"))
        query, key = (graph.node("RotaryEmbedding", part, first_position, *turns) for part in (query, key))
        attended = graph.node("MultiHeadAttention", query, key, value, num_heads=_HEADS)
        state = graph.node("Add", state, dense(attended, f"{layer}.attention.output.dense"))
        hidden = graph.node("Gelu", dense(normalised(state, f"{layer}.LayerNorm"), f"{layer}.intermediate.dense"))
        state = graph.node("Add", state, dense(hidden, f"{layer}.output.dense"))
        states.append(state)
    last = normalised(state, "esm.encoder.emb_layer_norm_after")
    return graph.serialised(TensorProto.INT64, last, states[2 * layers // 3 - 1])


def sum_graph(width: int) -> bytes:
    """Adds up its input through the largest signed 8-bit products there are."""
    graph = _Graph(unsigned=False)
    total = graph.linear("input", np.ones((width, width), np.float32), np.zeros(width, np.float32))
    return graph.serialised(TensorProto.FLOAT, total)
