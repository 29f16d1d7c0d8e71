"""The network: an encoder, a token tagger, a pointer to the experiencer, and sentence heads that pool the tokens."""

from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import nn

from emo_helpers.annotator.decoding import Scheme
from emo_helpers.annotator.units import UNNAMED

POINTER_SIZE = 64
FARTHEST = 48  # tokens; beyond it, the pointer knows only the direction
RARE = -3.0  # the logit from which a tag starts, so that one that no corpus teaches stays off
_NEVER = -1e4


class Network(nn.Module):
    """From a window's tokens to logits for its sentences, its tokens' tags and their links."""

    def __init__(self, encoder: Any, scheme: Scheme[Any]) -> None:
        super().__init__()
        size = encoder.config.hidden_size
        self.encoder, self.has_links = encoder, scheme.HAS_LINKS
        self.bfloat16_products = False
        self.dropout = nn.Dropout(0.1)
        self.tagger = nn.Linear(size, len(scheme.TAGS))
        nn.init.constant_(self.tagger.bias, RARE)
        self.pooler = nn.Linear(size + len(scheme.TAGS), 3 * len(scheme.OUTPUTS))
        if self.has_links:
            self.pointer = nn.Linear(size, 2 * POINTER_SIZE + len(UNNAMED))
            self.distance = nn.Parameter(torch.zeros(2 * FARTHEST + 1))

    @torch.no_grad()
    def inherit(self, other: "Network", share: float = 1.0) -> None:
        """Take another network's weights, or move a `share` of the way to them.

        It may have more layers, and the fewer tags of the first edition.
        """
        theirs = other.state_dict()
        for name, weights in self.state_dict().items():
            if name in theirs and (name.startswith("tagger") or len(weights) == len(theirs[name])):
                if name == "pooler.weight" and share == 1:
                    weights.zero_()
                weights[tuple(map(slice, theirs[name].shape))].lerp_(theirs[name], share)

    def forward(
        self, ids: torch.Tensor, members: torch.Tensor, mask: torch.Tensor | None = None
    ) -> dict[str, torch.Tensor]:
        """`ids` and `mask` are (window, token); `members` is (window, sentence, token)."""
        with torch.autocast(ids.device.type, torch.bfloat16) if self.bfloat16_products else nullcontext():
            states = self.dropout(self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state)
        tags = self.tagger(states)

        # A label's logit: a mean over the sentence's tokens, plus a weighted mean under that label's own attention.
        plain, values, attention = self.pooler(torch.cat([states, tags], dim=-1)).split(
            self.pooler.out_features // 3, -1
        )
        weights = (attention[:, None] + _NEVER * (1 - members[..., None])).softmax(dim=2)
        mean = members / members.sum(dim=2, keepdim=True).clamp(min=1)
        # A product and not a sum, whose order, and so whose last bit, would depend on the number of windows.
        attended = members[:, :, None] @ (weights * values[:, None])
        outputs = {"sentences": mean @ plain + attended[:, :, 0], "tags": tags}
        return outputs | {"states": mean @ states} | ({"links": self.links(states, members)} if self.has_links else {})

    def links(self, states: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
        """Return, for each token, a logit for each of `UNNAMED` and then for each token of its window."""
        queries, keys, unnamed = self.pointer(states).split([POINTER_SIZE, POINTER_SIZE, len(UNNAMED)], dim=-1)
        positions = torch.arange(states.shape[1], device=states.device)
        apart = (positions[None] - positions[:, None]).clamp(-FARTHEST, FARTHEST) + FARTHEST
        pointed = queries @ keys.transpose(1, 2) / POINTER_SIZE**0.5 + self.distance[apart]
        pointed = pointed + _NEVER * (1 - members.sum(dim=1, keepdim=True))
        return torch.cat([unnamed, pointed], dim=-1)


def as_probabilities(logits: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Turn a network's outputs into scores from 0 to 1."""
    outputs = logits | {name: logits[name].sigmoid() for name in ("sentences", "tags")}
    return outputs | ({"links": outputs["links"].softmax(dim=-1)} if "links" in outputs else {})


class Probabilities(nn.Module):
    """The network as the annotator sees it, and as it is exported."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor, members: torch.Tensor) -> dict[str, torch.Tensor]:
        return as_probabilities(self.network(ids, members))

    @torch.no_grad()
    def read(self, ids: np.ndarray, members: np.ndarray) -> dict[str, np.ndarray]:
        """Run some windows, from and to NumPy."""
        inputs = (torch.from_numpy(array).to(self.network.tagger.weight.device) for array in (ids, members))
        return {name: output.cpu().numpy() for name, output in self(*inputs).items()}
