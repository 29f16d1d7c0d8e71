"""Finding speech and its speakers. No network is run: the mentions are marked in the texts."""

import itertools
import re
import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_characters import read

from emo_helpers.annotator.characters import quotes, speakers
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.speaker_turns import Dialogue, Turn
from emo_helpers.annotator.splitting import split

GENDERS = dict.fromkeys(["Lina", "Nora", "Ada"], "feminine") | dict.fromkeys(["Tom", "Hugo"], "masculine")


def marked(source):
    """Read {Lina} as a name, and {elle=Lina} as a pronoun traced to her. Return the text, mentions and their people."""
    text, people = "", {}
    for number, part in enumerate(re.split("[{}]", source)):
        words, _, person = part.partition("=") if number % 2 else (part, "", "")
        if number % 2:
            gender = {"he": "masculine", "she": "feminine"}.get(words, GENDERS.get(person or words))
            people[Mention(len(text), len(text) + len(words), "pronoun" if person else "name", gender)] = (
                person or words
            )
        text += words
    return text, people


def heard(source, lang):
    """Return the words and the speaker of each quotation. Whoever is not marked is known by their words."""
    text, people = marked(source)
    found = quotes.find(text, split(text, lang), lang, list(people))
    mentions = speakers.with_speakers(text, found, list(people), lang)
    names = [people.get(mention, text[mention.start : mention.end]) for mention in mentions]
    voices = speakers.attribute(text, found, mentions, [names.index(name) for name in names], lang)
    words = ["|".join(" ".join(text[start:end].split()) for start, end in quote.spoken) for quote in found]
    return [(said, None if who is None else names[who]) for said, (who, _, _) in zip(words, voices, strict=True)]


SPEECH = {
    "guillemets": ("fr", "Lina rentre. « J'ai froid », dit-elle.", ["« J'ai froid »"]),
    "a tag inside guillemets": ("fr", "« Viens, dit Tom en riant, il est tard. »", ["« Viens,|il est tard. »"]),
    "nested guillemets": ("fr", "« Il a crié « au feu » et il a fui. »", ["« Il a crié « au feu » et il a fui. »"]),
    "dashes inside guillemets": (
        "fr",
        "« Tu viens ? — Non. — Tant pis. »",
        ["« Tu viens ?", "— Non.", "— Tant pis. »"],
    ),
    "a dialogue closed later": (
        "fr",
        "« Tu viens ?\n\n— Non.\n\nIl fait trop froid. » Il sortit.",
        ["« Tu viens ?", "— Non. Il fait trop froid. »"],
    ),
    "hyphens": ("fr", "- Tu viens ?\n\n- Non, il pleut.", ["- Tu viens ?", "- Non, il pleut."]),
    "a compound tense": ("fr", "— Assez, a-t-elle grincé. Je pars.", ["— Assez,|Je pars."]),
    "a question is no tag": ("fr", "— Et Tom, vient-il avec nous ?", ["— Et Tom, vient-il avec nous ?"]),
    "an action after a tag": ("fr", "— Merci, dit-il. Et il ferma la porte.", ["— Merci,"]),
    "a list": ("fr", "Il faut :\n\n- Acheter du pain.\n\n- Laver le sol.", []),
    "a list with long dashes": ("fr", "Il faut :\n\n— du pain ;\n\n— du sel.", []),
    "a lively list": ("fr", "Points forts :\n- J'adore l'écran !\n- Bonne batterie !", []),
    "a dash within a paragraph": ("fr", "Lina bâilla. — Je dors, dit-elle. Tom se leva.", ["— Je dors,"]),
    "no marks but a tag": ("fr", "Il pleut. Je suis triste, dit Lina. Tom se tait.", ["Je suis triste,"]),
    "a comma after a single mark": ("en", "'Hello', said Ada.\n'Go away', Tom replied.", ["'Hello'", "'Go away'"]),
    "speech cut by a dash": ("en", '"The car and the van"--she coughed.', ['"The car and the van"']),
    "an aside": ("fr", "Le gagnant — quelle joie ! — fut Tom.", []),
    "a French title": ("fr", "Elle relit « Le Chat botté » dans son « bureau ».", []),
    "straight marks": ("en", '"Sit," said Tom, "and eat."', ['"Sit,"', '"and eat."']),
    "single marks": ("en", "‘I’m goin’ to the boys’ room,’ he said.", ["‘I’m goin’ to the boys’ room,’"]),
    "apostrophes": ("en", "'Tis the boys' dog, and it's eatin' in the '90s style.", []),
    "scare quotes": ("en", 'His \'friend\' read "The Long Road Home" on a 5" screen.', []),
    "several paragraphs": ("en", "“It was late.\n\n“We ran.” He sighed.", ["“It was late. “We ran.”"]),
    "an unclosed mark": (
        "en",
        '"Wait for me.\n\nThe bus left.\n\n"Too late," he said.',
        ['"Wait for me.', '"Too late,"'],
    ),
    "English dashes": ("en", "—Come up, said Tom. It is late.", ["—Come up,|It is late."]),
    "markup": ("en", '<p class="a">&ldquo;Go home!&rdquo;</p><p>He left.</p>', ["&ldquo;Go home!&rdquo;"]),
    "a recurring heading": (
        "en",
        "THE MILL\n\nIt stood alone.\n\n" + "Rain fell. " * 70 + "\n\nTHE MILL\n\nIt fell.",
        [],
    ),
}

SPEAKERS = {
    "bare turns after tags": (
        "fr",
        "— Sors ! cria Tom.\n\n— Non, gémit Lina.\n\n— Si !\n\n— Jamais.",
        "Tom, Lina, Tom, Lina",
    ),
    "bare turns before tags": (
        "en",
        '"Is it far?"\n\n"Two miles."\n\n"So far?" said {Tom}.\n\n"Yes," said {Lina}.',
        "Tom, Lina, Tom, Lina",
    ),
    "untagged subjects": ("fr", "— Ouvre, dit le loup.\n\n— Non ! barrit l'éléphant.", "le loup, l'éléphant"),
    "a voice": ("fr", "— Entre, dit la voix de {Simone}.\n\n— Non, dit une voix.", "Simone, None"),
    "an unknown verb": ("en", '"More tea," warbled the Duchess.', "the Duchess"),
    "a tag that leads in": ("fr", "{Lina} frappa. Le loup lui dit :\n\n— Entre !", "Le loup"),
    "a possessive": ("en", '"Bed," said {Tom}\'s {mother}.', "mother"),
    "one paragraph": ("en", '"Look," said {Ada}. The sky was red. "It is late."', "Ada, Ada"),
    "an action": ("en", '{Tom} came in.\n\n{Lina} shut the book. "You are late."', "Lina"),
    "a call": ("en", '{Tom} and {Hugo} sat down.\n\n"Are you cold, {Tom}?"\n\n"A little."', "Hugo, Tom"),
    "the narrator": (
        "fr",
        "— Où vas-tu ? dis-{je=writer}.\n\n— Au port, dit {Nora}.\n\n— Seule ?",
        "writer, Nora, writer",
    ),
    "a pronoun wrongly traced": (
        "en",
        '"Go," said {Tom}.\n\n"Why?" said {Hugo}.\n\n"It is late, {Hugo}," {he=Hugo} said.\n\n"No," said {Hugo}.',
        "Tom, Hugo, Tom, Hugo",
    ),
    "news": ("fr", "{Tom} préside. « Nous sommes inquiets », explique Nora Petit.", "Nora Petit"),
    "an unknown partner": (
        "fr",
        "— J'ai peur, dit {Lina}.\n\n— Moi aussi.\n\n— Rentrons.\n\n— Oui.",
        "Lina, None, Lina, None",
    ),
    "nobody": ("en", '"Who is there?"\n\n"A friend."', "None, None"),
    "the last tag that leads in": ("fr", "{Nora} pensait à lui, mais {Tom} lui dit :\n\n— Entre !", "Tom"),
    "a tag that leads in before a new sentence": ("en", '{Tom} shouted, "Hugo!" {Hugo} mumbled in the cellar.', "Tom"),
    "an elided conjunction is no tag": ("fr", "— Dieu ! qu'il fait froid ! gémit {Lina}.", "Lina"),
    "words before the subject": ("fr", "— Viens, lui dit un jour cousin {Hugo}.", "Hugo"),
    "a thing": ("en", 'The sign said, "Keep out of the yard."', "None"),
}

LABELLED = {
    "a play": (
        "TOM, inquiet. — Qui frappe ? (Il se lève.) Parlez !\n\nL'HÔTE. — Moi.",
        ["Qui frappe ?|Parlez !", "Moi."],
    ),
    "full stops": ("TOM. Qui frappe ?\nL'HÔTE. Moi.", ["Qui frappe ?", "Moi."]),
    "dashes alone": ("TOM – Qui ?\nL'HÔTE – Moi.\nTOM – Entre.", ["Qui ?", "Moi.", "Entre."]),
    "no times": ("{TOM} : tu viens ?\nL'HÔTE : non", ["tu viens ?", "non"]),
}


@pytest.mark.parametrize(("lang", "text", "expected"), SPEECH.values(), ids=SPEECH)
def test_speech_is_found(lang, text, expected):
    assert [words for words, _ in heard(text, lang)] == expected


@pytest.mark.parametrize(("lang", "text", "expected"), SPEAKERS.values(), ids=SPEAKERS)
def test_speakers_are_found(lang, text, expected):
    assert ", ".join(str(speaker) for _, speaker in heard(text, lang)) == expected


def speaking(source, lang):
    """Return the name of each quotation's speaker once people are traced. Here mentions are in square brackets."""
    found = read(source, lang)
    return [None if one.speaker is None else found.characters[one.speaker].name for one in found.quotes]


def test_the_narrator_has_the_name_that_others_call_and_is_never_he():
    story = '[I] sat down.\n\n"Well, [Sam|m]," said [he].\n\n"Well?" said [I].\n\n"It is late, [Sam|m]," said [he].'
    assert speaking(story, "en") == [None, "Sam", None]


def test_a_description_in_a_tag_is_whoever_has_the_turn():
    story = (
        "— Viens, dit [Nora|f].\n\n— Non, dit [Lina|f].\n\n— Il est tard, [Lina|f], dit [Nora|f].\n\n"
        "— Non, répondit [la rusée|f].\n\n— Viens, [Lina|f], dit [Nora|f]."
    )
    assert speaking("[Lina|f] bâille. " * 6 + "\n\n" + story, "fr") == ["Nora", "Lina", "Nora", "Lina", "Nora"]


def test_a_tradesman_is_not_taken_for_someone_just_met():
    assert speaking('[Tom|m] entered the shop. "Good day," said [the baker].', "en") == ["the baker"]


def test_a_tag_whose_first_word_alone_was_found_is_not_the_narrators():
    assert speaking("[Je] rentre.\n\n— Assieds-toi, dit [ma] tante.", "fr") == ["ma tante"]


@pytest.mark.parametrize(("text", "expected"), LABELLED.values(), ids=LABELLED)
def test_a_label_gives_the_speaker_and_is_not_spoken(text, expected):
    assert heard(text, "fr") == list(zip(expected, itertools.cycle(["TOM", "L'HÔTE"])))


def test_a_name_alone_on_its_line_heads_a_speech_in_verse():
    play = "ADA\nThe night is long,\nAnd I am cold.\n\nTOM\nCome in.\n\nADA\nNo.\n\nTOM\nStay."
    assert heard(play, "en")[:2] == [("The night is long, And I am cold.", "ADA"), ("Come in.", "TOM")]


@pytest.mark.parametrize(
    "stamp",
    [
        "[12:01] %s: ",
        "12/03/2024, 10:01 - %s: ",
        "[12/03/2024 10:01:07] %s : ",
        "%s — Today at 10:01\n",
        "%s [10:01]: ",
        "10:01:07 From %s to Everyone:\n\t",
        "10:01\t%s\t",
    ],
)
def test_a_chat_message_is_its_senders(stamp):
    chat = f'{stamp % "Ada Roy"}he said "no" to me\nagain\n{stamp % "tom_7"}oh'
    assert heard(chat, "en") == [('he said "no" to me again', "Ada Roy"), ("oh", "tom_7")]


@pytest.mark.parametrize(
    "form", ["Prix : je le trouve élevé\nLivraison : rapide !", "Avantages : aucun !\nInconvénients : tout !\n" * 2]
)
def test_a_form_is_no_chat(form):
    assert heard(form, "fr") == []


def test_speech_outside_the_sentences_is_left_out():
    text = '"A licence," it says.\n\n"Come in," said Tom.'
    assert [text[quote.start : quote.end] for quote in quotes.find(text, split(text, "en")[1:], "en")] == ['"Come in,"']


@pytest.mark.parametrize("between", ["\n\n", "\n"])
@pytest.mark.parametrize("width", [30, 47, 70])
def test_wrapping_and_line_ends_change_nothing(width, between):
    paragraphs = [
        "— Je ne trouve plus la clé du grenier, dit Lina en fouillant ses poches, et la nuit tombe. Tu l'as vue ?",
        "— Elle était sur la table ce matin, répondit Tom. Regarde sous le journal, ou bien derrière le pain.",
        "— Elle n'y est pas.",
        "Le vent se levait, et les volets battaient contre le mur de la grange.",
    ]
    wrapped = between.join(textwrap.fill(one, width, break_on_hyphens=False) for one in paragraphs)
    expected = heard("\n\n".join(paragraphs), "fr")
    assert [speaker for _, speaker in expected] == ["Lina", "Tom", "Lina"]
    assert heard(wrapped, "fr") == heard(wrapped.replace("\n", "\r\n"), "fr") == expected


PIECES = [*"«»“”„\"'‘’—-:,.!?() \n", "\n\n", "\r\n", "— ", "Tom", "TOM. — ", "\nAda: ", "\n[12:01] Ada: ", " dit-elle"]
PIECES += [
    " said Tom",
    " he said",
    ", dit le loup",
    "» ",
    "<sup>1</sup>",
    "Je viens",
    "<p>",
    "&quot;",
    "[1]",
    "mor-\nceau",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(["fr", "en"]))
def test_spans_are_in_order_and_never_overlap(text, lang):
    found = quotes.find(text, split(text, lang), lang)
    edges = [edge for quote in found for edge in (quote.start, *itertools.chain(*quote.spoken), quote.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    assert all(text[start:end] == text[start:end].strip() != "" for quote in found for start, end in quote.spoken)
    mentions = speakers.with_speakers(text, found, [], lang)
    assert all(first.start < first.end <= second.start for first, second in itertools.pairwise(mentions))
    assert len(speakers.attribute(text, found, mentions, range(len(mentions)), lang)) == len(found)


def test_the_chain_gives_what_trying_every_choice_gives(monkeypatch):
    monkeypatch.setattr(speakers, "CANDIDATES", 3)
    random = np.random.default_rng(0)
    who = np.array([[-1, 0, 1], [-1, 1, 2], [-1, 0, 2], [-1, 2, 1]])
    scores, links = random.normal(size=(4, 3)), np.tril(random.normal(size=(4, 2)), -1)
    expected = np.zeros((4, 3))
    for choice in itertools.product(range(3), repeat=4):
        said = who[range(4), choice]
        repeats = [links[t, lag - 1] for lag in (1, 2) for t in range(lag, 4) if said[t] == said[t - lag]]
        expected[range(4), choice] += np.exp(scores[range(4), choice].sum() + sum(repeats))
    chain = speakers.Chain(who, scores, links)
    assert chain.pairs.sum(axis=1) == pytest.approx(expected / expected[0].sum())
    assert chain.log_total == pytest.approx(np.log(expected[0].sum()))


def test_nobody_is_given_both_sides_of_an_exchange():
    turns = [
        Turn([i], 0, 0, None, links=(["repeats"], ["is back"]), cues={0: ["near"], 1: [], 2: []}) for i in range(6)
    ]
    assert speakers.choose(turns, {"near": 2.0, "repeats": -20.0, "is back": 5.0})[1:] == [None] * 5


def test_fitting_learns_that_turns_alternate(needs_lab):
    from emo_helpers.annotator.characters.speaker_cues import cued
    from emo_helpers.lab.characters import turn_taking

    text, people = marked('"Go," said {Tom}.\n\n"No," said {Ada}.\n\n' + '"Yes."\n\n"No."\n\n' * 3)
    turns = cued(Dialogue(text, quotes.find(text, split(text, "en"), "en"), list(people), [0, 1], "en"))
    weights = turn_taking.fit([turn_taking.Example(turn, frozenset({i % 2})) for i, turn in enumerate(turns)])
    assert weights["same as before last, next then next"] > 0 > weights["same as last, next"]
    assert speakers.choose(turns, weights) == [0, 1] * 4
