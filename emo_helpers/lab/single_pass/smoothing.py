"""Rescale a network so that it computes the same function, and loses less in 8 bits.

One scale must serve a whole tensor of activations, and a few of an encoder's channels are far larger than the rest.
Each channel is therefore divided by a factor, and the weights that read it are multiplied by it (SmoothQuant).
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from torch import nn


class _ScaledRows(nn.Module):
    """An embedding table whose rows all peak at 1, and the scale of each."""

    def __init__(self, table: torch.Tensor) -> None:
        super().__init__()
        scales = table.abs().amax(dim=1, keepdim=True).clamp(min=1e-6)
        self.rows, self.scales = nn.Embedding.from_pretrained(table / scales), nn.Embedding.from_pretrained(scales)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.rows(ids) * self.scales(ids)


def _inputs(encoder: Any) -> Iterator[tuple[nn.Module, list[nn.Linear]]]:
    """Yield each module whose input is quantised, and the layers that read that input."""
    for layer in encoder.encoder.layer:
        attention = layer.attention.self
        yield attention, [attention.query, attention.key, attention.value]
        yield from ((dense, [dense]) for dense in (layer.intermediate.dense, layer.output.dense))


@torch.no_grad()
def smooth(encoder: Any, exercise: Callable[[], object]) -> None:
    """Change `encoder` in place. `exercise` must run it on typical text."""
    peaks: dict[nn.Module, torch.Tensor] = {}

    def record(module: nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        peak = inputs[0].abs().amax(dim=(0, 1))
        peaks[module] = torch.maximum(peaks.get(module, peak), peak)

    hooks = [module.register_forward_pre_hook(record) for module, _ in _inputs(encoder)]
    exercise()
    for hook in hooks:
        hook.remove()
    for module, readers in _inputs(encoder):
        factors = peaks[module].clamp(min=peaks[module].median()).sqrt()
        for reader in readers:
            reader.weight *= factors
        module.register_forward_pre_hook(partial(_scaled, 1 / factors))
    encoder.set_input_embeddings(_ScaledRows(encoder.get_input_embeddings().weight))


def _scaled(by: torch.Tensor, _module: nn.Module, inputs: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
    return (inputs[0] * by, *inputs[1:])
