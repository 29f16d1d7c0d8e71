"""Characters, from mentions marked in the text itself, so that no network is needed.

`[Léa|f]` is a mention with its gender (f, m) or number (p); a pronoun or a description is told by its words.
`{peur|fear|2}` is a unit whose experiencer is mention 2, counting from 0, or `w` for the writer, or nobody.
"""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.annotator import splitting
from emo_helpers.annotator.characters import mentions, nouns
from emo_helpers.annotator.characters.cast import MAX_ALIASES, Cast
from emo_helpers.annotator.characters.identifying import identify
from emo_helpers.annotator.characters.mending import mended
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.pronouns import PRONOUNS, plain
from emo_helpers.document import Document, Experiencer, Feeling, Sentence, Unit
from emo_helpers.errors import EmoError

GENDERS = {"f": "feminine", "m": "masculine"}


def parsed(marked, lang):
    text, found, marks = "", [], []
    for number, piece in enumerate(re.split(r"(\[.*?\]|\{.*?\})", marked)):
        words, *fields = piece[1:-1].split("|") if number % 2 else [piece]
        span = len(text), len(text := text + words)
        if number % 2 and piece[0] == "{":
            marks.append((span, *fields))
        elif number % 2:
            is_name = words.split()[-1][0].isupper() and words.split()[0].lower() not in nouns.DETERMINERS[lang]
            kind = "pronoun" if plain(words) in PRONOUNS[lang] else "name" if is_name else "description"
            found.append(Mention(*span, kind, GENDERS.get("".join(fields)), fields == ["p"]))
    units, people = [], {}
    for span, emotion, who, *flags in marks:
        key = found[int(who)][:2] if who.isdigit() else who
        felt = people.setdefault(key, []) if key else []
        felt += [] if "denied" in flags or emotion in felt else [emotion]
        number, mode = list(people).index(key) if key else None, "displayed" if "!" in flags else "labeled"
        units.append(Unit(*span, text[slice(*span)], mode, [emotion], number, "denied" in flags))
    experiencers = [
        Experiencer(None, None, "writer", felt, []) if key == "w" else Experiencer(*key, text[slice(*key)], felt, [])
        for key, felt in people.items()
    ]
    sentences = []
    for start, end in splitting.split(text, lang):
        writer = [mark[1] for mark in marks if mark[2] == "w" and start <= mark[0][0] < end] if lang == "en" else None
        sentences.append(Sentence(start, end, text[start:end], False, [], [], [], {}, writer))
    return Document(None, lang, text, sentences, units, experiencers), found


def read(marked, lang="fr", cast=None):
    return identify(*parsed(marked, lang), cast)


def words_of(document):
    return {one.name: [document.text[slice(*span)] for span in one.mentions] for one in document.characters}


def feelings_of(document):
    named = (one for one in document.characters if one.feelings)
    return {one.name: [(each.sentence, each.emotion) for each in one.feelings] for one in named}


def test_the_manuals_example():
    found = read("[Léa|f] rentre. « [J']ai {peur|fear|1} », dit-[elle]. [Elle] n'est pas {fâchée|anger|3|denied}.")
    found = json.loads(json.dumps(as_dict := found.to_dict()))
    assert found == as_dict
    assert found["characters"] == [
        {
            "name": "Léa",
            "aliases": ["Léa"],
            "mentions": [[0, 3], [14, 16], [31, 35], [37, 41]],
            "feelings": [{"sentence": 1, "emotion": "fear"}],
        }
    ]
    assert found["quotes"] == [{"start": 12, "end": 25, "speaker": 0}]
    assert [who["character"] for who in found["experiencers"]] == [0, 0]


@pytest.mark.parametrize(
    ("lang", "groups"),
    [
        ("fr", "Mme Perrin, Perrin|m, Madame Perrin"),
        ("fr", "Léon|m, LÉON, LEON"),
        ("fr", "Emmanuel Roux|m, M. Roux, Roux|m"),
        ("fr", "Léa Martin|f, Léa|f; Mme Martin; Tom Martin|m"),
        ("fr", "Claude Roux; Mme Roux"),
        ("fr", "Papa Ours; Maman Ours; Petit Ours|m"),
        ("en", "Elizabeth Bennet|f, Elizabeth|f; Mrs. Bennet; Mr. Bennet; Jane Bennet|f; Miss Bennet"),
        ("en", "Elizabeth Bennet|f; Mrs. Bennet; Mr. Bennet"),
        ("en", "Mary Lennox|f, Miss Mary, Mistress Mary, Mary|f; Mr. Craven; Dr. Craven; Master Craven"),
        ("en", "Silas Marner|m, Silas|m, Marner|m, Mr. Marner"),
        ("en", "Mr. Darcy, Darcy|m; Miss Darcy"),
        ("en", "Sherlock Holmes|m, Holmes|m, Mr. Holmes; Dr. Watson, Watson|m"),
    ],
)
def test_aliases_merge_and_relatives_do_not(lang, groups):
    groups = [group.split(", ") for group in groups.split("; ")]
    verb = {"fr": "entre", "en": "came in"}[lang]
    found = read(" ".join(f"[{name}] {verb}." for group in groups for name in group), lang)
    assert sorted(words_of(found).values()) == sorted([name.split("|")[0] for name in group] for group in groups)


@pytest.mark.parametrize(
    ("lang", "marked", "expected"),
    [
        (
            "fr",
            "[Mme Perrin], [la directrice], entre. [Tom|m] se tait. [La directrice] sourit.",
            {"Mme Perrin": ["Mme Perrin", "la directrice", "La directrice"], "Tom": ["Tom"]},
        ),
        (
            "fr",
            "[Un loup] rôde. [Pierre|m] voit [le loup]. [Le vieux loup] a faim. [Un autre loup] dort.",
            {
                "le loup": ["Un loup", "le loup", "Le vieux loup"],
                "Pierre": ["Pierre"],
                "Un autre loup": ["Un autre loup"],
            },
        ),
        ("fr", "[Le loup] a faim. Alors [Loup] mange.", {"Loup": ["Le loup", "Loup"]}),
        (
            "fr",
            "Voici [une fille] qui s'appelle [Zoé|f]. [Elle] chante.",
            {"Zoé": ["une fille", "Zoé", "Elle"]},
        ),
        (
            "fr",
            "[Léa|f] entre. [La directrice] crie. [Elle] tape du pied.",
            {"Léa": ["Léa"], "La directrice": ["La directrice", "Elle"]},
        ),
        ("fr", "[Léa|f] pleure. [La fillette] a froid.", {"Léa": ["Léa", "La fillette"]}),
        (
            "fr",
            "[Léa|f], [la voisine] et [Tom|m] sortent.",
            {"Léa": ["Léa"], "la voisine": ["la voisine"], "Tom": ["Tom"]},
        ),
        (
            "fr",
            "[Léa|f] voit [Tom|m]. [Il] tremble. [Elle] sourit.",
            {"Léa": ["Léa", "Elle"], "Tom": ["Tom", "Il"]},
        ),
        (
            "en",
            "[Emma Wood|f] loved [her father]. [Mr. Wood] slept. [Mrs. Wood] wrote to [her father].",
            {"Emma Wood": ["Emma Wood", "her"], "Mr. Wood": ["her father", "Mr. Wood"]}
            | {"Mrs. Wood": ["Mrs. Wood", "her"], "her father": ["her father"]},
        ),
        ("fr", "[Mme Roux] pleure. [La fillette] a froid.", {"Mme Roux": ["Mme Roux"], "La fillette": ["La fillette"]}),
        ("fr", "Quand [elle] rentre, [Léa|f] pleure.", {"Léa": ["elle", "Léa"]}),
        ("fr", "[Mme Roux] entre. [Il] pleure.", {"Mme Roux": ["Mme Roux"]}),
        ("fr", "[Elle] pleure. [Quelqu'un] entre.", {}),
        ("fr", "Je m'appelle [Léa|f]. J'ai dix ans.", {"Léa": ["Je", "m'", "Léa", "J'"]}),
        ("en", "I met [Tom|m]. He gave me his hat.", {"Tom": ["Tom", "He", "his"], "writer": ["I", "me"]}),
        (
            "en",
            "[Tom|m]'s [mother|f] came in. She sat down.",
            {"Tom's mother": ["mother", "She"], "Tom": ["Tom"]},
        ),
        (
            "en",
            "We met the painter [Ann Lee|f]. [The old painter] smiled.",
            {"Ann Lee": ["the painter", "Ann Lee", "The old painter"]},
        ),
    ],
)
def test_descriptions_and_pronouns_are_traced(lang, marked, expected):
    assert words_of(read(marked, lang)) == expected


def test_one_persons_mother_is_one_character_and_anothers_is_not():
    story = "[Léa|f] cherche [sa mère]. « [Ma mère] est partie », dit [Léa|f]. [Maman] revient enfin."
    assert words_of(read(story))["sa mère"] == ["sa mère", "Ma mère", "Maman"]
    two = words_of(read("« [Ma mère] dort », dit [Léa|f].\n\n« [Ma mère] chante », dit [Tom|m]."))
    assert two["Ma mère"] == two["Ma mère (Tom)"] == ["Ma mère"]


def test_a_newcomers_trade_is_not_given_to_the_one_person_known():
    found = read("[Tom|m] court. [Il] tombe. [Il] a mal à [son] genou. [Il] pleure. [Le facteur] arrive. [Il] sourit.")
    assert list(words_of(found)) == ["Tom", "Le facteur"]


def test_maman_is_who_answers():
    found = read("— Viens, [maman] ! crie [Léa|f].\n— Me voilà, répond [Mme Roux].\n[Léa|f] embrasse [sa mère].")
    assert words_of(found)["Mme Roux"] == ["maman", "Me", "Mme Roux", "sa mère"]


def test_je_is_the_speaker_and_tu_the_one_spoken_to():
    found = read("— Je te cherche, dit [Léa|f].\n— Tu me déranges, répond [Tom|m].")
    assert words_of(found) == {"Léa": ["Je", "Léa", "Tu"], "Tom": ["te", "me", "Tom"]}


def test_the_writers_units_in_speech_go_to_the_speaker():
    found = read("Quelle {joie|joy|w} ce matin. « {Horreur|fear|w} ! » crie [Léa|f]. « {Zut|anger||!} ! » dit [Tom|m].")
    assert feelings_of(found) == {"writer": [(0, "joy")], "Léa": [(1, "fear")], "Tom": [(2, "anger")]}
    pointed = [found.experiencers[unit.experiencer] for unit in found.units]
    assert [(who.text, who.emotions) for who in pointed] == [("writer", ["joy"]), ("Léa", ["fear"]), ("Tom", ["anger"])]


def test_in_english_the_writer_loses_what_is_said_in_speech():
    found = read('"I am so {afraid|fear|w}," said [Ann|f]. [Tom|m] {laughed|joy|1}.', "en")
    assert [(who.text, who.emotions) for who in found.experiencers] == [("Tom", ["joy"]), ("I", ["fear"])]
    assert [unit.experiencer for unit in found.units] == [1, 0]
    assert [sentence.writer for sentence in found.sentences] == [[], []]
    assert feelings_of(found) == {"Ann": [(0, "fear")], "Tom": [(1, "joy")]}


def test_an_unknown_speakers_emotion_is_nobodys():
    found = read("La porte claque.\n\n— Quelle {horreur|fear|w} !\n\nLe vent tombe.")
    assert found.quotes[0].speaker is found.units[0].experiencer is None
    assert found.experiencers == found.characters == []


def test_an_english_emotion_needs_no_unit():
    document, found = parsed("It rained. [Ann|f] and [Tom|m] wept. [Bob|m] left.", "en")
    people = [Experiencer(11, 22, "Ann and Tom", ["sadness"], []), Experiencer(29, 32, "Bob", ["no emotion"], [])]
    assert feelings_of(identify(replace(document, experiencers=people), found)) == dict.fromkeys(
        ["Ann", "Tom"], [(1, "sadness")]
    )


@pytest.mark.parametrize(
    ("experiencer", "text", "name"),
    [
        ("loup", "Soudain le loup tremble.", "le loup"),
        ("Médor", "Soudain Médor tremble.", "Médor"),
        ("J", "J'ai peur.", "writer"),
        ("Mon cœur", "Mon cœur tremble.", "writer"),
        ("le cœur", "Soudain le cœur tremble.", None),
        ("Elle", "Elle tremble.", None),
    ],
)
def test_an_experiencer_that_was_not_tagged(experiencer, text, name):
    start = text.index(experiencer)
    who = Experiencer(start, start + len(experiencer), experiencer, ["fear"], [])
    found = identify(replace(parsed(text, "fr")[0], experiencers=[who]), [])
    assert feelings_of(found) == ({name: [(0, "fear")]} if name else {})
    assert found.experiencers[0].text == experiencer + "'" * (experiencer == "J")


def test_the_list_starts_with_who_matters_and_leaves_out_passers_by():
    jobs = "boulanger marin soldat facteur berger meunier peintre maçon cocher pêcheur forgeron"
    crowd = re.sub(r"\w+", r"[Un \g<0>] passe.", jobs)
    found = read(f"{crowd} [Un tailleur] {{pleure|sadness|11}}. [Léa|f] rit. [Elle] danse. [Elle] sort.")
    assert [one.name for one in found.characters[:2]] == ["Léa", "Un tailleur"]
    assert len(found.characters) == 8


def test_a_books_list_leaves_out_places_and_one_off_descriptions():
    regulars = "".join(f"[{initial}ina|f] rit. " for initial in "DGLMNRTV")
    found = read("[Le bus] {gémit|sadness|0} à [Caen]. [Paul|m] descend. " + regulars * 70)
    assert [one.name for one in found.characters[8:]] == ["Paul"]
    assert found.experiencers[0].character is None


@pytest.mark.parametrize(
    ("scene", "count"),
    [("[Anne|f] rentre. [Mme Roux] a froid. ", 1), ("[Anne|f] embrasse [Mme Roux]. ", 2)],
)
def test_a_title_and_a_first_name_that_never_meet_are_one_person(scene, count):
    assert len(read("[Anne Roux|f] vit ici. " + scene * 25).characters) == count


def test_a_cast_imposes_names_even_on_words_that_were_not_tagged():
    cast = {"Mme Perrin": ["la directrice"], "Pierre": [], "Léa": ["je"], "Absent": []}
    found = read("La  directrice crie. [Elle] jette une pierre. Pierre fuit. [Perrin] rit. Je pleure.", cast=cast)
    assert words_of(found) == {"Mme Perrin": ["La  directrice", "Elle", "Perrin"], "Pierre": ["Pierre"], "Léa": ["Je"]}
    assert words_of(read("[Lizzy|f] sat. [Elizabeth|f] rose.", "en", {"Eliza": ["Lizzy", "Elizabeth"]})).keys() == {
        "Eliza"
    }
    assert len(read("[Mme Roux] entre. [Roux] sort.", cast={"Mme Roux": [], "Roux": []}).characters) == 2


@pytest.mark.parametrize(
    ("cast", "message"),
    [
        (["Léa"], "list of aliases"),
        ({"Léa": None}, "must be a list"),
        ({"Léa": [3]}, "one word or more"),
        ({" ": []}, "one word or more"),
        ({"Léa": ["elle"]}, "pronoun"),
        ({"je": []}, "not a name"),
        ({"Léa": ["la fille"], "Zoé": ["La fille"]}, "both 'Léa' and 'Zoé'"),
        ({"Léa": ["a" * 201]}, "too long"),
        ({"Léa": [f"a{i}" for i in range(MAX_ALIASES)]}, "may hold"),
    ],
)
def test_a_malformed_cast_is_refused(cast, message):
    with pytest.raises(EmoError, match=message):
        Cast.of(cast)


def test_cropping_keeps_the_characters_inside():
    whole = read("[Tom|m] dort. « [J']ai {peur|fear|1} », dit [Léa|f].")
    part = replace(whole, sentences=whole.sentences[1:]).cropped(10, len(whole.text))
    assert words_of(part) == {"Léa": ["J'", "Léa"]}
    assert part.quotes[0].start == part.quotes[0].speaker == part.experiencers[0].character == 0


@pytest.mark.parametrize(
    ("lang", "tagged_as", "expected"),
    [
        ("en", "Then [the] [old] [captain] hit [his] [mother].", "the old captain|d, his mother|d"),
        ("en", "Then [Mr]. [Davis] told [her] [Tom] was out.", "Mr. Davis|n, her|p, Tom|n"),
        ("en", "Then [Buck and Spitz] met [little Kim] [and] [Mr. Lee coolly].", "Buck|n, Spitz|n, Kim|n, Mr. Lee|n"),
        (
            "en",
            "Then [his sister Ann] got [you a tall, thin nurse].",
            "his sister|d, Ann|n, you|p, a tall, thin nurse|d",
        ),
        (
            "en",
            "[I'm] [even] fond of the [keeper] and [the young American].",
            "I|p, the keeper|d, the young American|d",
        ),
        ("fr", "Alors [M. de la Tour] salue [M. le maire] et [le].", "M. de la Tour|n, M. le maire|d, le|p"),
        ("fr", "Alors Mme de [Réan] gronde M. [Roux] et madame [Sophie].", "Mme de Réan|n, M. Roux|n, madame Sophie|n"),
        ("fr", "Alors [M. de T***] salue [M. de G***].", "M. de T***|n, M. de G***|n"),
        ("en", "They miss [Tom] and Miss [Ann].", "Tom|n, Miss Ann|n"),
        ("fr", "[CHAPITRE II]. [Parfois] [R] crie « [mon Dieu] ». [Quelquefois Paul] rit.", "Paul|n"),
        ("fr", "Alors [j'ai] vu [la mère de Paul] et [tous les enfants].", "j'|p, la mère|d, Paul|n, les enfants|d"),
    ],
)
def test_ill_cut_mentions_are_mended(lang, tagged_as, expected):
    document, found = parsed(tagged_as, lang)
    found = [one._replace(kind="description") if one.kind == "name" else one for one in found]
    mentions = mended(document.text, found, lang)
    assert ", ".join(f"{document.text[one.start : one.end]}|{one.kind[0]}" for one in mentions) == expected


def test_a_common_noun_tagged_as_a_name_is_a_description():
    document, found = parsed("[Paul] voit le [peintre], [le Français], le petit [Julien] et [mon Paul].", "fr")
    found = [one._replace(kind="name") for one in found[:-1]] + found[-1:]
    kinds = [(document.text[one.start : one.end], one.kind[0]) for one in mended(document.text, found, "fr")]
    assert kinds[1:] == [("le peintre", "d"), ("le Français", "d"), ("Julien", "n"), ("mon", "p"), ("Paul", "n")]


def test_the_day_of_a_diary_is_no_name_but_a_man_called_so_is():
    assert list(words_of(read("[Mardi], 29 novembre. [Vendredi|m] rame."))) == ["Vendredi"]


@pytest.mark.parametrize(("opening", "is_merged"), [("[Loïc|m] dort.", True), ("Il pleut sur le [Rhône|m].", False)])
def test_a_description_is_not_given_to_a_name_that_is_used_like_a_places(opening, is_merged):
    found = read(f"{opening} [Le garçon] rêve. [Le garçon] sourit.")
    assert ("le garçon" not in map(str.lower, words_of(found))) == is_merged


def test_a_noun_tagged_once_is_found_again():
    found = read("Un vieux loup rôde. [Le loup] a faim. Puis le loup dort.")
    assert words_of(found) == {"le loup": ["Un vieux loup", "Le loup", "le loup"]}


def test_the_narrator_takes_the_name_that_others_call():
    found = read('I ran in. "Sit down, [Jim|m]," said [Ann|f].\n\n"No," I said.\n\nI stayed up.', "en")
    assert words_of(found) == {"Jim": ["I", "Jim", "I", "I"], "Ann": ["Ann"]}


def tagged(text, scores):
    spans = [word.span() for word in re.finditer(r"\w+|\S", text)]
    return mentions.find(text, np.array(scores, float), [(np.array([i]), span) for i, span in enumerate(spans)])


def test_mentions_are_whole_words():
    off, person, name = [0] * 6, [1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 1, 0]
    found = tagged("J'aime Jean-Luc, dit-elle", [person, off, off, name, off, off, off, off, off, person])
    assert found == [Mention(0, 2, "pronoun"), Mention(7, 15, "name", "masculine"), Mention(21, 25, "pronoun")]


@given(st.data())
def test_any_tags_give_ordered_mentions_of_whole_words(data):
    words = data.draw(st.lists(st.sampled_from(re.split("( )", "j' l' elle -t- - , Léa mère 's 😀 la")), min_size=1))
    text = "a " + "".join(words)
    row = st.lists(st.sampled_from([0, 1]), min_size=6, max_size=6)
    found = tagged(text, [data.draw(row) for _ in re.findall(r"\w+|\S", text)])
    edges = [edge for mention in found for edge in mention[:2]]
    assert edges == sorted(edges) and all(one.start < one.end and text[one.start].isalnum() for one in found)
    assert not any(text[edge - 1 : edge + 1].isalpha() for edge in edges if 0 < edge < len(text))


PIECES = {
    "fr": "[Léa|f];[Tom|m];[M. Roux];[Mme Roux];[sa mère];[ma mère];[Maman];[le loup];[un homme];[l'homme];[il];[elle]"
    ";[lui];[qui];[ils];[les enfants|p];[nous];je;tu;m'appelle;est;de;et;dit;«;»;\n—;\nLÉA :",
    "en": "[Ann|f];[Tom|m];[Mr. Lee];[Ann Lee|f];[her mother];[my son];[Dad];[the fox];[a man];[the man];he;her;[who]"
    ';[they];[we];I;you;am;is;of;and;said;called;\'s;";\n";\nTOM:',
}
UNITS = "{oh|fear|w};{oh|joy|0};{oh|anger||!};{oh|fear|w|denied};,;.;!"


@pytest.mark.parametrize("lang", PIECES)
@given(st.data())
def test_offsets_and_indices_hold_for_any_text(lang, data):
    pieces = data.draw(st.lists(st.sampled_from(f"{PIECES[lang]};{UNITS}".split(";")), min_size=12, max_size=60))
    found = read(" ".join(["[Bob]", *pieces]), lang, data.draw(st.sampled_from([None, {"Zoé": ["ma mère", "Tom"]}])))
    spans = [span for one in found.characters for span in one.mentions]
    assert len(set(spans)) == len(spans) and all(0 <= start < end <= len(found.text) for start, end in spans)
    names = [plain(one.name) for one in found.characters]
    assert len(set(names)) == len(names) and not set(names) & set(PRONOUNS[lang])
    assert all(one.mentions == sorted(one.mentions) for one in found.characters)
    assert all(quote.speaker in (None, *range(len(names))) for quote in found.quotes)
    assert all(who.start is None or who.text == found.text[who.start : who.end] for who in found.experiencers)
    for unit in found.units:
        who = None if unit.experiencer is None else found.experiencers[unit.experiencer]
        if who and not unit.denied:
            assert unit.categories[0] in who.emotions
            sentence = max(i for i, one in enumerate(found.sentences) if one.start <= unit.start)
            feeling = Feeling(sentence, unit.categories[0])
            assert who.character is None or feeling in found.characters[who.character].feelings
