"""Turn a training folder into a model folder that the annotator opens without torch."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

from emo_helpers.annotator import folder as folders
from emo_helpers.lab.files import replacing
from emo_helpers.lab.single_pass.model import Model
from emo_helpers.lab.single_pass.network import Probabilities


def export(trained: Path, destination: Path, *, int8: bool = True) -> Path:
    """Write the model in `trained` to `destination`. The same input gives the same bytes."""
    model = Model.open(trained)
    config = model.network.encoder.config
    inputs = (torch.full((1, 9), model.annotator.layout.end_id), torch.ones(1, 2, 9))
    with TemporaryDirectory() as scratch, replacing(destination / folders.NETWORK) as final:
        plain = Path(scratch, "plain.onnx")
        with warnings.catch_warnings(action="ignore"):  # about tracing, which needs no further dependency
            torch.onnx.export(
                Probabilities(model.network.cpu()).eval(),
                inputs,
                plain,
                input_names=["ids", "members"],
                output_names=["sentences", "tags", "links"],
                dynamic_axes={"ids": {1: "tokens"}, "members": {1: "segments", 2: "tokens"}},
                opset_version=17,
                dynamo=False,
            )
        fused = optimize_model(str(plain), "bert", config.num_attention_heads, config.hidden_size, opt_level=0).model
        fused.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
        if int8:
            _quantize(fused, final)
        else:
            onnx.save(fused, final)
    folders.write_settings(destination, model.annotator, model.provenance | {"int8": int8})
    return destination


def _quantize(network: onnx.ModelProto, path: Path) -> None:
    """Store the encoder in 8 bits, less one so that AVX2's sums cannot saturate. The small heads stay in float."""
    heads = [
        node.name for node in network.graph.node if node.name.startswith("/network/") and "/encoder/" not in node.name
    ]
    logging.disable(logging.WARNING)  # advice to pre-process, which the fusing above has done
    try:
        options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(
            network, path, per_channel=True, reduce_range=True, nodes_to_exclude=heads, extra_options=options
        )
    finally:
        logging.disable(logging.NOTSET)
