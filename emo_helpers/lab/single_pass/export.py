"""Turn a training folder into a model folder that the annotator opens without torch."""

import io
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from transformers.modeling_outputs import BaseModelOutputWithPastAndCrossAttentions

from emo_helpers.annotator import folder as folders
from emo_helpers.files import replacing
from emo_helpers.lab.data import written
from emo_helpers.lab.data.written import english
from emo_helpers.lab.single_pass import quantising
from emo_helpers.lab.single_pass.model import Model
from emo_helpers.lab.single_pass.network import Probabilities

_GAP = "Layers"  # the node that holds the place of the encoder's layers


def export(trained: Path, destination: Path, *, int8: bool = True) -> Path:
    """Write the model in `trained` to `destination`. The same input gives the same bytes."""
    model = Model.open(trained)
    model.network.cpu()
    network = _in_8_bits(model) if int8 else _traced(model)
    with replacing(destination / folders.NETWORK) as final:
        final.write_bytes(network.SerializeToString())
    folders.write_settings(destination, model.annotator, model.provenance | {"int8": int8})
    return destination


def _traced(model: Model) -> onnx.ModelProto:
    network, file = Probabilities(model.network).eval(), io.BytesIO()
    inputs = (torch.full((3, 9), model.annotator.layout.end_id), torch.ones(3, 2, 9))
    with warnings.catch_warnings(action="ignore"):  # about tracing, which needs no further dependency
        torch.onnx.export(
            network,
            inputs,
            file,  # type: ignore[arg-type]
            input_names=["ids", "members"],
            output_names=list(network(*inputs)),
            dynamic_axes={"ids": {0: "windows", 1: "tokens"}, "members": {0: "windows", 1: "segments", 2: "tokens"}},
            opset_version=20,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def _in_8_bits(model: Model) -> onnx.ModelProto:
    """Trace the embeddings and the heads, which stay in float, and put 8-bit layers between them."""
    encoder = model.network.encoder
    read = model.annotator.read(_typical_texts(model.annotator.lang))
    seen = quantising.observe(encoder, lambda: [list(readings) for _, readings in read])
    layers, encoder.encoder = encoder.encoder.layer, _NoLayers()
    encoder.set_input_embeddings(quantising.ScaledRows(encoder.get_input_embeddings().weight))
    network = _traced(model)
    nodes = list(network.graph.node)
    gap = [node.op_type for node in nodes].index(_GAP)
    small = quantising.Layers(layers, seen, *nodes[gap].input, *nodes[gap].output)
    graph = onnx.helper.make_graph(
        [*nodes[:gap], *small.nodes, *nodes[gap + 1 :]],
        network.graph.name,
        network.graph.input,
        network.graph.output,
        [*network.graph.initializer, *small.constants],
    )
    # Version 21 leaves the traced operators as they were in 20, and can give each token a scale.
    versions = [onnx.helper.make_opsetid("", 21), onnx.helper.make_opsetid(quantising.RUNTIME, 1)]
    return onnx.helper.make_model(graph, opset_imports=versions, ir_version=10)


class _Gap(torch.autograd.Function):
    @staticmethod
    def forward(_context: Any, states: torch.Tensor) -> torch.Tensor:
        return states.clone()

    @staticmethod
    def symbolic(graph: Any, states: Any) -> Any:
        return graph.op(f"emo::{_GAP}", states).setType(states.type())


class _NoLayers(torch.nn.Module):
    def forward(self, states: torch.Tensor, **_options: Any) -> Any:
        return BaseModelOutputWithPastAndCrossAttentions(last_hidden_state=_Gap.apply(states))


def _typical_texts(lang: str) -> list[str]:
    """Return model-written text, so that exporting needs no corpus: sentences alone, and in full windows."""
    lines = (
        list(written.load("supplement")[0]["sentence"])
        if lang == "fr"
        else [one.text for one in english.load("supplement")]
    )
    return [*lines[::40], " ".join(lines[::12])]
