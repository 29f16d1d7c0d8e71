"""Rank the people whom a pronoun may stand for, by what a reader would remember of each."""

from collections.abc import Sequence

import numpy as np

from emo_helpers.annotator.characters.context import ROLES, Use
from emo_helpers.annotator.characters.entities import FADING, LEAN, MAIN_DEEDS, Entity
from emo_helpers.annotator.characters.scorer import FAR, SCALE, Scorer

MAX_CANDIDATES = 8
# A description among the candidates is often a named person not yet recognised, so the main names are favoured.
NAMED_ODDS = {"fr": 5, "en": 1}

SCORER = Scorer(
    "pronouns",
    {
        "language and speech": range(1, 4),
        "pronoun": range(1, 13),
        "role": ROLES[1:],
        "rank by recency": range(1, MAX_CANDIDATES),
        "sentences since": SCALE,
        "paragraphs since": (1, 2, 3, 6),
        "clauses since": SCALE[:6],
        "characters since": (4, 8, 14, 24, 40, 70, 130),
        "last role": ROLES[1:],
        "last word": range(1, 8),
        "speech then and now": range(1, 5),
        "mentions outside speech since": SCALE,
        "last role outside speech": range(1, len(ROLES) + 1),
        "subjects since": SCALE,
        "sentences since its il or elle": SCALE,
        "turns since speaking": (1, 2, 3, 5),
        "turns since being called": (1, 2, 3),
        "rank by last noun": range(1, 5),
        "sentences since its noun": SCALE,
        "role of that noun": ROLES[1:],
        "clauses until its name": (1, 2, 3, 5, 9, 20, 60),
        "role of that name": range(1, len(ROLES) + 1),
        "salience": (1, 2, 3, 5, 8, 12, 18, 26, 36),
        "mentions": (2, 3, 5, 10, 25, 80),
        "pronouns": (1, 2, 5, 20),
        "named": (1, 2),
        "kind of its noun": range(1, 6),
        "deeds": (1, 2, 4, 10),
        "tenths of its namings that are deeds": (1, 3, 5, 7, 11),
        "gender": (4, 5, 6, 8, 9),
    },
    shared=3,
)


def features(use: Use, candidates: Sequence[Entity], lang: str) -> np.ndarray:
    """Return the scorer's rows for a pronoun's candidates, the latest first."""
    assert use.pronoun
    quote, sign = use.quote, LEAN[use.gender]
    word = 12 if use.words.endswith("-ci") else use.pronoun.case + (8 if use.plural else 0 if sign else 4)
    shared = (2 * (lang == "en") + (quote is not None), word, use.role)
    nouns = sorted([entity.last_noun.start for entity in candidates if entity.last_noun], reverse=True)
    values: list[int] = []
    for rank, entity in enumerate(candidates):
        last, told, subject = entity.last, entity.last_told, entity.last_subject
        noun, coming = entity.last_noun, entity.next_name
        assert last and noun
        sentences = use.sentence - last.sentence
        values += shared
        values += (
            rank,
            sentences,
            use.paragraph - last.paragraph,
            use.clauses - last.clauses,
            use.start - last.end if use.start > last.end else 0,
            last.role,
            last.description.determiner if last.description else 6 + (last.words == use.words) if last.pronoun else 5,
            (quote is not None) if last.quote is None else 2 if quote is None else 3 + (last.quote == quote),
            use.told - told.told if told else FAR,
            told.role if told else FAR,
            use.subjects - subject.subjects if subject else FAR,
            use.sentence - entity.gendered.sentence if entity.gendered else FAR,
            use.turn - entity.last_turn,
            use.turn - entity.last_called,
            nouns.index(noun.start),
            use.sentence - noun.sentence,
            noun.role,
            coming.clauses - use.clauses if coming and coming.start > use.start else FAR,
            coming.role if coming else FAR,
            int(4 * entity.salience * FADING**sentences),
            entity.count,
            entity.pronouns,
            entity.named,
            noun.description.kind if noun.description else FAR,
            entity.deeds,
            10 * entity.deeds // entity.namings if entity.namings else FAR,
            int(4.5 + sign * entity.lean) if sign else 9,
        )
    return SCORER.rows(values)


def chances(use: Use, candidates: Sequence[Entity], lang: str) -> list[float]:
    """Return the probability that a pronoun stands for each candidate."""
    scored = SCORER.chances(features(use, candidates, lang))
    likeliest = candidates[scored.index(max(scored))].last_noun
    if likeliest and likeliest.sentence == use.sentence:  # "La sœur de Tom réfléchit, puis elle parle"
        return scored
    odds = [
        chance * (NAMED_ODDS[lang] if one.deeds >= MAIN_DEEDS else 1)
        for chance, one in zip(scored, candidates, strict=True)
    ]
    total = sum(odds) + 1 - sum(scored)
    return [one / total for one in odds]
