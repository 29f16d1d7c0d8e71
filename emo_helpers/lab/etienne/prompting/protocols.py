"""Three ways to ask: the paper's two conversations of 19 questions, and one structured call."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from emo_helpers.errors import EmoError
from emo_helpers.lab.data.sentences import label_names
from emo_helpers.lab.etienne.prompting.client import Message
from emo_helpers.lab.etienne.prompting.replies import Answers, Reply, from_json, yes_or_no
from emo_helpers.labels import FRENCH, LABELS

PROTOCOLS = ("positive", "positive-negative", "structured")
SCHEMA = {
    "type": "object",
    "properties": {label: {"type": "boolean"} for label in LABELS},
    "required": list(LABELS),
    "additionalProperties": False,
}
ECHOED = 80  # characters of a reply that go back into the conversation, which is paid for at every question

Ask = Callable[..., Reply]


def load_templates(path: str | Path | None = None) -> dict[str, dict[str, str]]:
    """Read the bundled prompts, or a user's copy, which must have the same entries."""
    ours = tomllib.loads(files(__package__).joinpath("prompts.toml").read_text("utf-8"))
    if path is None:
        return ours
    try:
        theirs = tomllib.loads(Path(path).read_text("utf-8-sig"))
        for section, entries in ours.items():
            for name, template in entries.items():
                theirs[section][name].format(**dict.fromkeys(re.findall(r"\{(\w+)\}", template), ""))
    except (OSError, ValueError, LookupError, AttributeError) as error:
        raise EmoError(
            f"{path} must have the entries and {{fields}} of prompts.toml, and no other field: {error!r}"
        ) from error
    return {
        section: {name: theirs[section][name] for name in theirs[section] if name in ours[section]} for section in ours
    }


@dataclass(frozen=True)
class Prompter:
    """Builds prompts, with examples from the training split."""

    training: pd.DataFrame
    templates: dict[str, dict[str, str]]
    examples: int = 2  # of each kind, for each question
    neighbours: int = 8

    def label(self, protocol: str, row: pd.Series, ask: Ask) -> tuple[Answers, list[Reply]]:
        """Label one row of the corpus."""
        if protocol == "structured":
            reply = ask(self.structured(row), SCHEMA)
            return from_json(reply.text), [reply]
        messages = [
            {"role": "system", "content": self.templates["conversation"]["system"].format(target=self._target(row))}
        ]
        replies = {}
        for label, question in self.questions[protocol].items():
            messages = [*messages, {"role": "user", "content": question}]
            replies[label] = ask(messages)
            messages = [*messages, {"role": "assistant", "content": (replies[label].text or "?")[:ECHOED]}]
        return {label: yes_or_no(reply.text) for label, reply in replies.items()}, list(replies.values())

    @cached_property
    def questions(self) -> dict[str, dict[str, str]]:
        """Each conversation's questions. As in the paper, the first always has counter-examples."""
        templates = self.templates["conversation"]
        # Short sentences, in an order that is the same for every copy of the corpus.
        pool = self.training[self.training["sentence"].str.len().between(15, 120)].sort_values("sentence")
        pool = pool.sample(frac=1, random_state=0)

        def question(label: str, definition: str, negatives: bool) -> str:
            chosen = {"positive": pool[pool[label]], "negative": pool[~pool[label] & negatives]}
            lines = [
                templates[kind].format(sentence=text)
                for kind, rows in chosen.items()
                for text in rows["sentence"][: self.examples]
            ]
            return templates["question"].format(name=FRENCH[label], definition=definition, examples="\n".join(lines))

        return {
            protocol: {
                label: question(label, definition, protocol != "positive" or label == "emotional")
                for label, definition in self.templates["definitions"].items()
            }
            for protocol in PROTOCOLS[:2]
        }

    def structured(self, row: pd.Series) -> list[Message]:
        """Return the one call: all definitions, and the training sentences nearest by TF-IDF."""
        templates = self.templates["structured"]
        vectorizer, vectors = self._index
        closeness = (vectors @ vectorizer.transform([row["sentence"]]).T).toarray().ravel()
        near = self.training.iloc[np.argsort(-closeness, kind="stable")[: self.neighbours]]
        pairs = zip(near["sentence"], label_names(near[list(LABELS)]), strict=True)
        examples = "\n".join(templates["example"].format(sentence=text, labels=names) for text, names in pairs)
        definitions = (
            templates["definition"].format(label=label, definition=words)
            for label, words in self.templates["definitions"].items()
        )
        return [
            {"role": "system", "content": templates["system"].format(definitions="\n".join(definitions))},
            {"role": "user", "content": templates["question"].format(examples=examples, target=self._target(row))},
        ]

    @cached_property
    def _index(self) -> tuple[Any, Any]:
        vectorizer = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+|!")
        return vectorizer, vectorizer.fit_transform(self.training["sentence"])

    def _target(self, row: pd.Series) -> str:
        return self.templates["shared"]["target"].format(**row[["previous", "sentence", "next"]])
