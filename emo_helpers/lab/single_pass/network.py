"""The network: an encoder, a token tagger, a pointer to the experiencer, and sentence heads that pool the tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from emo_helpers.annotator.decoding import TAGS, UNNAMED
from emo_helpers.labels import LABELS

POINTER_SIZE = 64
FARTHEST = 48  # tokens; beyond it, the pointer knows only the direction
_NEVER = -1e4


class Network(nn.Module):
    """From a window's tokens to logits for its sentences, for its tokens' tags, and for their links."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        size = encoder.config.hidden_size
        self.encoder = encoder
        self.dropout = nn.Dropout(0.1)
        self.tagger = nn.Linear(size, len(TAGS))
        self.pooler = nn.Linear(size + len(TAGS), 3 * len(LABELS))
        self.pointer = nn.Linear(size, 2 * POINTER_SIZE + len(UNNAMED))
        self.distance = nn.Parameter(torch.zeros(2 * FARTHEST + 1))

    def forward(
        self, ids: torch.Tensor, members: torch.Tensor, mask: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """`ids` and `mask` are (window, token); `members` is (window, sentence, token)."""
        states = self.dropout(self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state)
        tags = self.tagger(states)

        # A label's logit: a mean over the sentence's tokens, plus a weighted mean under that label's own attention.
        plain, values, attention = self.pooler(torch.cat([states, tags], dim=-1)).split(len(LABELS), dim=-1)
        weights = (attention[:, None] + _NEVER * (1 - members[..., None])).softmax(dim=2)
        mean = members @ plain / members.sum(dim=2, keepdim=True).clamp(min=1)
        sentences = mean + (weights * values[:, None]).sum(dim=2)

        queries, keys, unnamed = self.pointer(states).split([POINTER_SIZE, POINTER_SIZE, len(UNNAMED)], dim=-1)
        positions = torch.arange(ids.shape[1], device=ids.device)
        apart = (positions[None] - positions[:, None]).clamp(-FARTHEST, FARTHEST) + FARTHEST
        pointed = queries @ keys.transpose(1, 2) / POINTER_SIZE**0.5 + self.distance[apart]
        pointed = pointed + _NEVER * (1 - members.sum(dim=1, keepdim=True))
        return sentences, tags, torch.cat([unnamed, pointed], dim=-1)


class Probabilities(nn.Module):
    """The network as the annotator sees it, and as it is exported."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor, members: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        sentences, tags, links = self.network(ids, members)
        return sentences.sigmoid(), tags.sigmoid(), links.softmax(dim=-1)

    @torch.no_grad()
    def read(self, ids: np.ndarray, members: np.ndarray) -> Sequence[np.ndarray]:
        """Run one window, from and to NumPy."""
        inputs = (torch.from_numpy(array)[None].to(self.network.distance.device) for array in (ids, members))
        return [output[0].cpu().numpy() for output in self(*inputs)]
