"""Turn a training folder into a model folder that the annotator opens without torch."""

import logging
import re
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model

from emo_helpers.annotator import folder as folders
from emo_helpers.files import replacing
from emo_helpers.lab.data import written
from emo_helpers.lab.data.written import english
from emo_helpers.lab.single_pass.model import Model
from emo_helpers.lab.single_pass.network import Probabilities
from emo_helpers.lab.single_pass.smoothing import smooth

_KEPT_IN_FLOAT = re.compile(r"/network/(?!encoder/)|.*/(position_embeddings|token_type_embeddings|scales)/")


def export(trained: Path, destination: Path, *, int8: bool = True) -> Path:
    """Write the model in `trained` to `destination`. The same input gives the same bytes."""
    model = Model.open(trained)
    network = Probabilities(model.network.cpu()).eval()
    if int8:
        smooth(model.network.encoder, lambda: list(model.annotator.pipe(_typical_texts(model.annotator.lang))))
    config = model.network.encoder.config
    inputs = (torch.full((1, 9), model.annotator.layout.end_id), torch.ones(1, 2, 9))
    with TemporaryDirectory() as scratch, replacing(destination / folders.NETWORK) as final:
        plain = Path(scratch, "plain.onnx")
        with warnings.catch_warnings(action="ignore"):  # about tracing, which needs no further dependency
            torch.onnx.export(
                network,
                inputs,
                plain,
                input_names=["ids", "members"],
                output_names=list(network(*inputs)),
                dynamic_axes={"ids": {1: "tokens"}, "members": {1: "segments", 2: "tokens"}},
                opset_version=17,
                dynamo=False,
            )
        fusions = FusionOptions("bert")
        fusions.enable_skip_layer_norm = False  # as in `OnnxNetwork`
        fused = optimize_model(str(plain), "bert", config.num_attention_heads, config.hidden_size, fusions, 0).model
        fused.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
        if int8:
            _quantize(fused, final)
        else:
            onnx.save(fused, final)
    folders.write_settings(destination, model.annotator, model.provenance | {"int8": int8})
    return destination


def _typical_texts(lang: str) -> list[str]:
    """Return model-written text, so that exporting needs no corpus: sentences alone, and in full windows."""
    lines = (
        list(written.load("supplement")[0]["sentence"])
        if lang == "fr"
        else [one.text for one in english.load("supplement")]
    )
    return [*lines[::40], " ".join(lines[::12])]


def _quantize(network: onnx.ModelProto, path: Path) -> None:
    """Store the encoder in 8 bits, less one so that AVX2's sums cannot saturate. The small parts stay in float."""
    heads = [node.name for node in network.graph.node if _KEPT_IN_FLOAT.match(node.name)]
    logging.disable(logging.WARNING)  # advice to pre-process, which the fusing above has done
    try:
        options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(
            network, path, per_channel=True, reduce_range=True, nodes_to_exclude=heads, extra_options=options
        )
    finally:
        logging.disable(logging.NOTSET)
