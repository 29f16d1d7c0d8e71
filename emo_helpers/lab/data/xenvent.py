"""Read x-enVENT, and crowd-enVENT for pre-training."""

import json
import re
import zipfile
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import pandas as pd

from emo_helpers.lab.data import sources
from emo_helpers.lab.data.events import Person, Text, fingerprint
from emo_helpers.labels import APPRAISALS, EMOTIONS, MERGED, NO_EMOTION

FILE, CROWD_FILE = "x-enVENT.zip", "extra/crowd-enVENT.parquet"
URL = "https://www.romanklinger.de/data-sets/x-enVENT.zip"
FINGERPRINT = "2b5b783dee8d"
_CORPUS = re.compile(r"(^|/)x-enVENT-[^/]*corpus\.json$")
APPRAISAL_THRESHOLD = 4
_CROWD_EMOTIONS = MERGED | {"relief": "joy", "boredom": NO_EMOTION, "no-emotion": NO_EMOTION}
_CROWD_APPRAISALS = {
    **{name: name for name in ("suddenness", "pleasantness", "self_control", "other_control")},
    "self_responsblt": "self_responsibility",
    "other_responsblt": "other_responsibility",
    "chance_responsblt": "situational_responsibility",
    "chance_control": "situational_control",
    "goal_support": "goal_conduciveness",
}


def load() -> list[Text]:
    """Return the 720 texts. Those with overlapping spans have the split "left out"."""
    path = sources.obtain(FILE, URL, lambda path: sources.download_file(URL, path))
    splits = json.loads(files(__package__).joinpath("split.json").read_text("utf-8"))
    split_of = {name: split for split, names in splits.items() for name in names}
    try:
        with zipfile.ZipFile(path) as archive:
            (name,) = (name for name in archive.namelist() if _CORPUS.search(name))
            texts = [_text(record, split_of.get(record["id"], "left out")) for record in json.loads(archive.read(name))]
    except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile) as error:
        raise sources.damaged(path, f"it holds no readable corpus file ({error})") from error
    if fingerprint(texts) != FINGERPRINT:
        raise sources.damaged(path, f"its {len(texts)} texts or their labels are not those of the 720 released")
    return sorted(texts, key=lambda text: text.id)


def _text(record: dict[str, Any], split: str) -> Text:
    in_order = sorted(record["annotations"]["raw"], key=lambda one: one["id"])
    raw = [{item["id"]: item for item in one["experiencers"]} for one in in_order]
    people = []
    for item in record["annotations"]["aggregated"][0]["experiencers"]:
        means = {name: item["appraisals"][name]["avg"] for name in APPRAISALS}
        votes = [_emotions(one[name]) for one in raw for name in item["source"] if name in one]
        # One vote in four, or a mean of just under 4, is the edge of a label: 0.5.
        degrees = {name: (sum(name in vote for vote in votes) / len(votes)) ** 0.5 for name in EMOTIONS}
        degrees |= {name: min(max((mean - 3) / 1.75, 0), 1) for name, mean in means.items()}
        people.append(Person(_span(item), _emotions(item) | _appraisals(means), degrees))
    annotators = [
        [Person(_span(item), _emotions(item) | _appraisals(item["appraisals"])) for item in one.values()] for one in raw
    ]
    return Text(record["id"], split, record["original_dataset"], record["text"], people, annotators=annotators)


def _span(item: dict[str, Any]) -> tuple[int, int] | None:
    return None if item["begin"] < 0 else (item["begin"], item["end"])


def _emotions(item: dict[str, Any]) -> frozenset[str]:
    return frozenset(MERGED.get(name, name) for name in item["emotion"])


def _appraisals(ratings: Mapping[str, float | None]) -> frozenset[str]:
    return frozenset(name for name, rating in ratings.items() if (rating or 0) >= APPRAISAL_THRESHOLD)


def load_crowd(most_words: int = 16) -> list[Text]:
    """Return crowd-enVENT's shorter texts, as written. Only the writer is labelled, and only some appraisals match."""
    texts = []
    for number, row in enumerate(pd.read_parquet(sources.local(CROWD_FILE)).to_dict("records")):
        emotion = _CROWD_EMOTIONS.get(row["emotion"], row["emotion"])
        labels = _appraisals({ours: row[theirs] for theirs, ours in _CROWD_APPRAISALS.items()}) | {emotion}
        people = [] if emotion == NO_EMOTION else [Person(None, labels)]
        if len(row["generated_text"].split()) <= most_words:
            rated = [*EMOTIONS, *_CROWD_APPRAISALS.values()]
            texts.append(
                Text(str(number), "train", "crowd", row["generated_text"], people, rated, mentions_marked=False)
            )
    return texts
