"""An encoder's layers as ONNX nodes, with their products in 8 bits.

Each token is rounded on a scale of its own. So no input is ever clipped, and windows can share a call without changing
each other's scores. One scale must still serve all of a token's channels, a few of which are far larger than the rest.
Each channel is therefore centred and divided by a factor, which the weights that read it make up for (SmoothQuant).
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn

from emo_helpers.errors import EmoError

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
FAMILIES = ("bert", "camembert", "electra", "roberta", "xlm-roberta")  # their layers are all as `Layers` writes them

_LARGEST_WEIGHT = 64  # half of what 8 bits hold, so that AVX2's sums of two products cannot saturate
_SIGNED_ZERO = 128  # the byte that stands for 0
_GELU_ZERO, _GELU_DIP = 24, 0.171  # GELU is never under minus this, which leaves more steps for what is over 0

Seen = dict[nn.Module, np.ndarray]  # (token, channel): what a product was given on typical text


class ScaledRows(nn.Module):
    """An embedding table in 8 bits, with a scale for each row."""

    def __init__(self, table: torch.Tensor) -> None:
        super().__init__()
        rows, scales = _rounded(table.detach().numpy(), 127)
        self.rows, self.scales = (nn.Embedding.from_pretrained(torch.from_numpy(one)) for one in (rows, scales))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.rows(ids).float() * self.scales(ids)


def observe(encoder: Any, exercise: Callable[[], object]) -> Seen:
    """Record what the products of each layer are given. `exercise` must run `encoder` on typical text."""
    if encoder.config.model_type not in FAMILIES or not encoder.config.hidden_act.startswith("gelu"):
        raise EmoError(f"Only these encoders, with GELU, can be put in 8 bits: {', '.join(FAMILIES)}. Give int8=False.")
    seen: dict[nn.Module, list[torch.Tensor]] = {dense: [] for dense in _first_readers(encoder)}
    hooks = [dense.register_forward_pre_hook(lambda it, given: seen[it].append(given[0][0])) for dense in seen]
    exercise()
    for hook in hooks:
        hook.remove()
    return {dense: torch.cat(windows).numpy() for dense, windows in seen.items()}


def _first_readers(encoder: Any) -> Iterator[nn.Linear]:
    for layer in encoder.encoder.layer:
        yield from (layer.attention.self.query, layer.attention.output.dense, layer.intermediate.dense)


def _rounded(table: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each row as whole numbers up to `largest`, and a column of the scales that bring them back."""
    scales = np.abs(table).max(axis=1, keepdims=True).clip(min=1e-6) / largest
    return (table / scales).round().astype(np.int8), scales


class Layers:
    """The `nodes` and `constants` that lead from the states named `given` to those named `result`."""

    def __init__(self, layers: Any, seen: Seen, given: str, result: str) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._seen, self._last_axis = seen, np.array([-1])
        by_token = self._op("Shape", self._op("ReduceMax", given, self._last_axis))
        self._zeros = {zero: self._op("Expand", np.uint8(zero), by_token) for zero in (_SIGNED_ZERO, _GELU_ZERO)}
        for layer in layers:
            given = self._layer(layer, given)
        self.nodes[-1].output[0] = result

    def _layer(self, layer: Any, states: str) -> str:
        own = layer.attention.self
        three = [self._op("Add", *one) for one in self._smoothed(states, own.query, own.key, own.value)]
        mixed = self._op("MultiHeadAttention", *three, num_heads=own.num_attention_heads, domain=RUNTIME)
        states = self._added(layer.attention.output, states, *self._smoothed(mixed, layer.attention.output.dense))
        (wide,) = self._smoothed(states, layer.intermediate.dense)
        active = self._op("FastGelu", *wide, domain=RUNTIME)
        steps = self._op("Max", self._steps(active, _GELU_ZERO), np.float32(_GELU_DIP / _GELU_ZERO))
        (narrow,) = self._products(active, steps, _GELU_ZERO, [_array(layer.output.dense.weight)])
        return self._added(layer.output, states, (narrow, _array(layer.output.dense.bias)))

    def _smoothed(self, states: str, *readers: Any) -> list[tuple[str, np.ndarray]]:
        """Return each reader's product, and the bias that is still to be added to it."""
        typical = self._seen[readers[0]]
        centre = typical.mean(axis=0)
        peaks = np.abs(typical - centre).max(axis=0)
        factors = np.sqrt(np.maximum(peaks / np.median(peaks), 1))
        even = self._op("Mul", self._op("Sub", states, centre), 1 / factors)
        weights = [_array(reader.weight) for reader in readers]
        biases = [_array(reader.bias) + table @ centre for reader, table in zip(readers, weights, strict=True)]
        steps = self._steps(self._op("Abs", even), _SIGNED_ZERO)
        products = self._products(even, steps, _SIGNED_ZERO, [table * factors for table in weights])
        return list(zip(products, biases, strict=True))

    def _steps(self, sizes: str, zero: int) -> str:
        """Return the scale of each token, on which its largest channel is the largest byte."""
        return self._op("Mul", self._op("ReduceMax", sizes, self._last_axis), np.float32(1 / (255 - zero)))

    def _products(self, states: str, steps: str, zero: int, weights: list[np.ndarray]) -> Iterator[str]:
        small = self._op("QuantizeLinear", states, steps, self._zeros[zero], axis=2, block_size=weights[0].shape[1])
        for table in weights:
            whole, scales = _rounded(table, _LARGEST_WEIGHT)
            inputs = (small, whole.T, np.float32(1), scales[:, 0], np.uint8(zero))
            yield self._op("Mul", self._op("MatMulIntegerToFloat", *inputs, domain=RUNTIME), steps)

    def _added(self, output: Any, states: str, product: tuple[str, np.ndarray]) -> str:
        total, norm = self._op("Add", self._op("Add", *product), states), output.LayerNorm
        return self._op("LayerNormalization", total, _array(norm.weight), _array(norm.bias), epsilon=norm.eps)

    def _op(self, kind: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        """Add a node, and return the name of its output. An input is another's name, or a constant."""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        self.nodes.append(onnx.helper.make_node(kind, names, [f"layers/{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, value: np.ndarray | np.generic) -> str:
        self.constants.append(onnx.numpy_helper.from_array(np.asarray(value), f"constants/{len(self.constants)}"))
        return self.constants[-1].name


def _array(weights: torch.Tensor) -> np.ndarray:
    return weights.detach().numpy()
