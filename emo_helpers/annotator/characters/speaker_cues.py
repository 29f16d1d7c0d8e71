"""The cues that speak for or against each character as the speaker of a turn.

A cue is only a name. What it is worth is learned, and kept in speakers.json.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from emo_helpers.annotator.characters.quote_tags import has_verb
from emo_helpers.annotator.characters.speaker_turns import STOP, Dialogue, Role, Turn

STRANGERS = (-1, -2)  # stand for speakers who are not among the candidates. Two, so that they too can take turns
_SILENT = re.compile(r"\b(?:silen|not|no\b|n[’']t|nodd|wait|listen|ne\b|n[’']|t(?:ut|ai[st])|hoch|attend|écout)")
_VERBS = {
    "going on": re.compile(r"\b(?:continu|add|pursu|went\s+on|ajout|poursui)"),
    "again": re.compile(r"\b(?:resum|again|repri|encore|repeat|r[eé]p[eéè]t|insist|persist)"),
    "answering": re.compile(r"\b(?:answer|repl|return|retort|respond|rejoin|interr[uo]|répon|répli|ripost|repart)"),
}
_ANSWER = re.compile(r"\W*+(?:Oh\W++)?(?i:yes|no|oui|non|si|because|parce)\b")
_ENDED = re.compile(r"[!?]|(?<!\.)\.(?!\.)")
_RECENT = 4  # characters remembered from earlier tags, and from earlier narration
_ROLES = 40  # mentions of the narration that are looked back on
_WELL_KNOWN = 5  # mentions. "Tom came in. 'Hello,' said the baker." speaks of two people
_SCENE = 20  # turns
_FAR = 1500  # characters of narration after which a conversation is likely over


def cued(dialogue: Dialogue) -> list[Turn]:
    """Return a dialogue's turns, with their `links` and their candidates' `cues` filled in."""
    turns = dialogue.turns
    for number in range(len(turns)):
        _link(dialogue, number)
    _remember(dialogue, "earlier", turns)
    _remember(dialogue, "later", turns[::-1])
    _know_habits(turns)
    for number, turn in enumerate(turns):
        if turn.speaker is None:
            _look_around(dialogue, number)
            _follow_exchange(turns, number)
            _hear_others(dialogue, number)
            _weigh_candidates(dialogue, number)
        else:
            turn.cues[turn.speaker] = []
    return turns


def _link(dialogue: Dialogue, number: int) -> None:
    """Add the cues for a turn having the speaker of the last one, and of the one before."""
    if not number:
        return
    text, turn, last = dialogue.text, dialogue.turns[number], dialogue.turns[number - 1]
    first, previous = dialogue.quotes[turn.quotes[0]], dialogue.quotes[last.quotes[-1]]
    if first.paragraph[0] < previous.end:
        turn.gap = "within a paragraph" if first.start - previous.end > 3 else "next"
    elif (distance := turn.start - last.end) < 12:
        turn.gap = "next" if first.start - turn.start < 4 else "next after narration"
    else:
        distance += first.start - turn.start
        turn.gap = "short" if distance < 250 else "long" if distance < _FAR else "far"
    turn.links[0].append(f"same as last, {turn.gap}")
    if turn.gap != "far":
        if "?" in text[previous.spoken[-1][1] - 4 : previous.spoken[-1][1]]:
            turn.links[0].append("same as last, which asked")
        at = first.subject or (first.start - 16, first.start - 16)
        verb = text[max(at[0] - 16, previous.end) : at[1] + 16]
        turn.links[0].extend(f"same as last, {how}" for how, pattern in _VERBS.items() if pattern.search(verb))
        if _ANSWER.match(text, first.start, first.end):
            turn.links[0].append("same as last, yes or no")
        if turn.gap == "next":
            turn.links[0].append("same as last, next, " + ("with no tag" if turn.tag is None else "with a tag"))
            if last.end - previous.end > 100:
                turn.links[0].append("same as last, next to its narration")
    if number > 1:
        gaps = [gap.partition(" ")[0].replace("within", "short") for gap in (last.gap, turn.gap)]
        turn.links[1].append("same as before last, " + ("far" if "far" in gaps else " then ".join(gaps)))
        if turn.tag is None and gaps[1] == "next":
            turn.links[1].append("same as before last, with no tag")


def _look_around(dialogue: Dialogue, number: int) -> None:
    """Add the cues of a turn's tag, and of the narration in it and on each side."""
    turn, cues = dialogue.turns[number], dialogue.turns[number].cues
    first = dialogue.quotes[turn.quotes[0]]
    if turn.tag is not None and (who := dialogue.characters[turn.tag]) is not None:
        cues[who].append(f"traced from {'a description' if turn.noun else 'a pronoun'}")
        if dialogue.naming[who] == "nameless":
            cues[who].append(f"traced from {turn.noun or 'a pronoun'}, nameless")
    tag = None if turn.tag is None else dialogue.mentions[turn.tag]
    last_end = dialogue.turns[number - 1].end if number else 0
    next_start = dialogue.turns[number + 1].start if number + 1 < len(dialogue.turns) else len(dialogue.text)
    before = dialogue.told(max(turn.start, first.start - _FAR), first.start)
    after = [role for role in dialogue.told(first.start, turn.end) if role.mention is not tag]
    lead = dialogue.text[max(first.start - 40, last_end) : first.start].rstrip(" \t\r\n\xa0")
    is_led = lead.endswith((":", ",")) or (not _ENDED.search(lead) and has_verb(lead, dialogue.lang))
    place = "leading in" if is_led else "before" if before else "above a tag" if tag else "above"
    _cue(dialogue, turn, place, before or dialogue.told(max(last_end, turn.start - _FAR), turn.start), -1)
    is_followed = not tag and "," in dialogue.text[first.end - 3 : first.end + 1]
    _cue(dialogue, turn, "after a comma" if is_followed else "after", after, 0)
    _cue(dialogue, turn, "below", dialogue.told(turn.end, min(next_start, turn.end + 200)), 0)
    here = bisect_left(dialogue.places, first.start)
    gender = tag and tag.gender
    earlier, later = (
        [role for role in roles if not gender or dialogue.genders.get(role.character, gender) == gender]
        for roles in (dialogue.roles[max(here - _ROLES, 0) : here][::-1], dialogue.roles[here : here + _ROLES // 2])
    )
    named = [role for role in earlier if role.mention.kind == "name" or role.character in dialogue.narrators]
    for how, roles, count in (
        ("narrated earlier", earlier, _RECENT),
        ("named earlier", named, _RECENT),
        ("acting earlier", [role for role in earlier if role.role == "subject" and role.mention.kind != "pronoun"], 2),
        ("acting later", [role for role in later if role.role == "subject" and role.mention is not tag], 2),
    ):
        for rank, who in zip(range(count), dict.fromkeys(role.character for role in roles), strict=False):
            cues[who].append(f"{how}, {rank}")


def _cue(dialogue: Dialogue, turn: Turn, place: str, roles: list[Role], nearest: int) -> None:
    """Add cues for the characters of some narration. `nearest` is the index of its end that touches the speech."""
    if not roles:
        return
    sentence = [role for role in roles if role.sentence == roles[nearest].sentence]
    found = {(role.character, role.role) for role in sentence}
    if subjects := [role for role in sentence if role.role == "subject"]:
        first, last = subjects[0], subjects[-1]
        is_pronoun = first.mention.kind == "pronoun"
        found.add((first.character, "first subject, pronoun" if is_pronoun else "first subject, noun"))
        found.add((last.character, "last subject"))
        if is_pronoun and not turn.subject and turn.tag is None:
            turn.subject = place, first.mention
        for role in subjects[-2:]:
            doing = STOP.split(dialogue.text[role.mention.end : role.mention.end + 30], 1)[0]
            if _SILENT.search(doing):
                found.add((role.character, "silent"))
            elif has_verb(doing, dialogue.lang):
                found.add((role.character, "speaking"))
    if nearest and (opening := next((role for role in roles if role.role == "subject"), None)):
        found.add((opening.character, "opening subject"))
    for who, cue in sorted(found):
        turn.cues[who].append(f"{place}: {cue}")


def _hear_others(dialogue: Dialogue, number: int) -> None:
    """Add the cues of what is said, in this turn and in those near it."""
    cues = dialogue.turns[number].cues
    for offset in (-2, -1, 0, 1, 2):
        if not 0 <= number + offset < len(dialogue.turns):
            continue
        other = dialogue.turns[number + offset]
        if dialogue.turns[max(number, number + offset)].gap == "far" and offset:
            continue
        for who in set(other.called):
            cues[who].append(f"called in turn {offset:+}")
        for who in set(other.named).intersection(cues) if abs(offset) < 2 else ():
            cues[who].append(f"spoken of in turn {offset:+}")
        if offset == -1:
            for role in dialogue.told(dialogue.quotes[other.quotes[0]].start - 90, other.end)[:6]:
                cues[role.character].append(f"{role.role} in the last turn")


def _know_habits(turns: Sequence[Turn]) -> None:
    """Put forward whoever says "my dear fellow" or "maman" in the tagged turns of the text."""
    says: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for turn in turns:
        if turn.speaker is not None:
            for term in turn.terms:
                says[term][turn.speaker] += 1
    usual = {term: [who for who, count in seen.items() if 3 * count > seen.total()] for term, seen in says.items()}
    for turn in turns:
        if turn.speaker is None:
            for who in sorted({who for term in turn.terms for who in usual.get(term, ())}):
                turn.cues[who].append("calls so elsewhere")


def _follow_exchange(turns: Sequence[Turn], number: int) -> None:
    """Add the cues of the tags and calls in a run of turns that no narration breaks, where two people alternate."""
    found = set()
    for step in (-1, 1):
        for other in range(number + step, number + step * _SCENE, step):
            if not 0 <= other < len(turns) or turns[max(other, other - step)].gap != "next":
                break
            side = "other" if (other - number) % 2 else "own"
            found |= {(who, f"called by the {side} side") for who in turns[other].called}
            if (speaker := turns[other].speaker) is not None:
                found.add((speaker, f"tagged on the {side} side"))
                if side == "own":
                    break
    for who, cue in sorted(found):
        turns[number].cues[who].append(cue)


def _remember(dialogue: Dialogue, when: str, turns: Iterable[Turn]) -> None:
    """Put forward the speakers that the nearest tags name, on one side."""
    recent: dict[int, int] = {}  # each with the number of breaks in the conversation up to its tag
    sure: dict[int | None, int] = {}  # the last turn whose tag left no doubt
    breaks = 0
    for number, turn in enumerate(turns):
        breaks += turn.gap == "far" and when == "earlier"
        for rank, (who, then) in enumerate(reversed(recent.items()) if turn.speaker is None else ()):
            turn.cues[who].append(f"tagged {when}, {rank}" if then == breaks else f"tagged {when}, elsewhere")
            if then == breaks and number - sure.get(who, -_SCENE) < _SCENE:
                turn.cues[who].append(f"surely spoke {when}")
        heard = [] if turn.tag is None else [dialogue.characters[turn.tag]]
        if heard and (turn.speaker is not None or turn.noun):
            sure[heard[0]] = number
        for known in (*turn.called[:1], *heard):
            if known is not None:
                recent.pop(known, None)
                recent[known] = breaks
        while len(recent) > _RECENT:
            del recent[next(iter(recent))]
        breaks += turn.gap == "far" and when == "later"


def _weigh_candidates(dialogue: Dialogue, number: int) -> None:
    """Strike out those whom a tag cannot mean, and add what is known of the others."""
    turn = dialogue.turns[number]
    tag = None if turn.tag is None else dialogue.mentions[turn.tag]
    own = None if turn.tag is None else dialogue.characters[turn.tag]
    near = dialogue.turns[max(number - 1, 0) : number + 2]
    answers = [other.called_as for other in near if other is not turn and other.called_as]
    scene = dialogue.turns[max(number - 5, 0) : number + 6]
    absent = Counter(who for other in scene for who in set(other.named))
    for who, cues in list(turn.cues.items()):
        if absent[who]:
            cues.append("spoken of nearby" + ", often" * (absent[who] > 1))
        gender = dialogue.genders.get(who)
        cues += dialogue.known.get(who, ())
        if tag and who != own:
            is_plural = "is plural" in cues
            is_unlike = is_plural != tag.plural or gender and tag.gender not in (gender, None)
            is_particular = turn.noun == "a noun" or (turn.noun == "kin" and dialogue.naming[who] != "titled")
            is_a_guess = is_particular and dialogue.sizes[who] < _WELL_KNOWN
            if who in dialogue.narrators or is_unlike or is_a_guess:
                del turn.cues[who]
        elif who in dialogue.narrators:
            cues.append("is the narrator")
        if turn.noun:
            cues.append(f"for {turn.noun}, {dialogue.naming[who]}")
        if gender and tag and tag.gender == gender:
            cues.append("the gender of the tag")
        if gender and turn.subject and turn.subject[1].gender not in (gender, None):
            cues.append(f"{turn.subject[0]}: not the gender of the subject")
        if gender and answers and gender not in answers:
            cues.append("not the gender called")
    for who in () if turn.noun else STRANGERS:
        turn.cues[who].append("stranger, " + ("no tag" if tag is None else "untraced tag" if own is None else "tag"))
