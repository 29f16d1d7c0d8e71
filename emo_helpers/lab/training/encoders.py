"""Pretrained encoders and their tokenizers."""

import json
import re
import string
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from emo_helpers.errors import UnavailableError
from emo_helpers.lab.data import written
from emo_helpers.lab.data.sentences import split_of
from emo_helpers.lab.data.written import english
from emo_helpers.lab.parameters import TINY_ENCODER, TINY_ENGLISH_ENCODER

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True)
class Encoder:
    """An encoder's name or folder, its revision on the Hub, and its tokenizer."""

    name: str
    revision: str | None
    tokenizer: Any
    plain: Tokenizer
    max_tokens: int

    def encode(self, texts: Iterable[str]) -> list[list[int]]:
        """Return the token ids of each text: uncut, with no special token added or recognised."""
        return [found.ids for found in self.plain.encode_batch_fast(list(texts), add_special_tokens=False)]

    def batch(self, rows: list[list[int]], device: torch.device) -> dict[str, torch.Tensor]:
        """Pad token ids into the `input_ids` and `attention_mask` of one batch."""
        pad_id = self.tokenizer.pad_token_id
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, pad_id).to(device)
        return {"input_ids": ids, "attention_mask": (ids != pad_id).long()}

    def weights(self, architecture: Any = transformers.AutoModel, **config: Any) -> Any:
        """Load the weights into a transformers architecture, in float32."""
        if self.name in (TINY_ENCODER, TINY_ENGLISH_ENCODER):
            size = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 128}
            return architecture.from_config(
                transformers.BertConfig(vocab_size=len(self.tokenizer), **size | config),
            )
        with _loading(self.name):
            return architecture.from_pretrained(self.name, revision=self.revision, dtype=torch.float32, **config)


def open_encoder(name: str) -> Encoder:
    """Open a BERT-family encoder, given its name on the Hugging Face Hub, its folder, or "tiny"."""
    if name in (TINY_ENCODER, TINY_ENGLISH_ENCODER):
        tokenizer = _tiny_tokenizer(name)
        return Encoder(name, None, tokenizer, _plain(tokenizer), transformers.BertConfig().max_position_embeddings)
    with _loading(name):
        revision = None if Path(name).is_dir() else Path(hf_hub_download(name, "config.json")).parent.name
        config = transformers.AutoConfig.from_pretrained(name, revision=revision)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        plain = _plain(tokenizer)
        # Without its files, transformers quietly builds a tokenizer of special tokens alone.
        ids = plain.encode("le chat dort the cat sleeps", add_special_tokens=False).ids
        if not any(map(str.isalpha, tokenizer.decode(ids, skip_special_tokens=True))):
            raise ValueError("its tokenizer is missing or empty: it reads every word as unknown")
    # RoBERTa-family encoders keep their first two positions for padding.
    return Encoder(name, revision, tokenizer, plain, config.max_position_embeddings - 2)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"The encoder {name!r} could not be loaded. Check its name and your connection, or name another "
            f"encoder or a local folder, as in `-p encoder FacebookAI/xlm-roberta-base` "
            f"(for sentence embeddings, `-p sentence_encoder`). The cause: {error}"
        ) from error


def _tiny_tokenizer(name: str) -> Any:
    """Build a tokenizer from the words and letters of the sample's training split."""
    if name == TINY_ENCODER:
        lines = ["before: current: after:", *split_of(written.load("sample")[0], "train")["sentence"]]
    else:
        lines = ["writer", *(text.text for text in english.load("sample") if text.split == "train")]
    text = " ".join(lines).lower()
    letters = set(text + string.ascii_lowercase + string.digits + string.punctuation + "âçèêëîïôùûü«»’—…") - {" "}
    pieces = sorted({*re.findall(r"\w+", text), *letters, *(f"##{letter}" for letter in letters)})
    special = {"pad_token": "<pad>", "unk_token": "<unk>", "cls_token": "<s>", "sep_token": "</s>"}
    vocabulary = {piece: i for i, piece in enumerate([*special.values(), *pieces])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="<unk>"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special)


def _plain(tokenizer: Any) -> Tokenizer:
    """Copy a tokenizer so that it neither cuts nor pads, and reads a typed `</s>` as ordinary text."""
    spec = json.loads(tokenizer.backend_tokenizer.to_str())
    special = {token["content"] for token in spec["added_tokens"] if token["special"]}
    spec.update(added_tokens=[], truncation=None, padding=None)
    if spec["model"]["type"] == "Unigram":
        # Special tokens are also pieces there. No word holds a space, so these can never match.
        for entry in spec["model"]["vocab"]:
            if entry[0] in special:
                entry[0] = f" {entry[0]}"
    return Tokenizer.from_str(json.dumps(spec))


class _SomeRows(torch.nn.Module):
    """Some rows of an embedding table, looked up by their ids in the whole table."""

    position: torch.Tensor

    def __init__(self, table: torch.Tensor, ids: torch.Tensor) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(table.detach()[ids])
        self.register_buffer("position", torch.full((len(table),), -1), persistent=False)
        self.position[ids] = torch.arange(len(ids))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.embedding(self.position[ids], self.weight)


@contextmanager
def only_rows(model: Any, token_ids: Iterable[int]) -> Iterator[None]:
    """Train only the embedding rows of `token_ids`, then write them back into the whole table.

    Adam leaves a row that never gets a gradient where it is, so the result is the same as with the whole table,
    without stepping through 250,000 rows on every batch.
    """
    whole, ids = model.get_input_embeddings(), torch.tensor(sorted(set(token_ids)))
    rows = _SomeRows(whole.weight, ids)
    model.set_input_embeddings(rows)
    try:
        yield
    finally:
        model.cpu()
        whole.weight.data[ids] = rows.weight.data
        model.set_input_embeddings(whole)
