import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.annotator.splitting import split

# Model-written. A bar marks each boundary, and is not part of the text.
CASES = {
    "titles": "Le Dr. Roux salue M. Petit.| Mme Roux attend.",
    "initials": "Il lit J. R. R. Tolkien et P. Gripari.| Sa sœur dessine.",
    "a letter at the end": "Le kiwi a de la vitamine C.| Il pousse en Italie.",
    "era inside": "Rome naît en 753 av. J.-C. selon la légende.| Nul ne le sait.",
    "era at the end": "César meurt en 44 av. J.-C.| Son neveu lui succède.",
    "etc": "Prends du pain, du lait, etc. et reviens.| Il y a des clous, des vis, etc.| Range tout.",
    "units": "La tour fait 30 m.| On la voit de loin, cf. p. 12.",
    "numbers": "Il a couru 3.5 km en 2019.| 40 amis le suivaient.",
    "addresses": "Écris à jean.Dupont@exemple.fr ou va sur www.exemple.Fr demain.| Merci.",
    "dialogue lines": "— Qui est là\n|— Moi…\n|- Entre !",
    "dialogue run together": "Il frappe.| – Qui est là ?| – Moi !| La porte s'ouvre.",
    "speech tags": "— Attends ! cria Zoé.| « Pourquoi ? » répond-il.| Il court.",
    "closing quotes": 'Elle dit : « Je pars. »| Il répond : "Reste."| Elle hésite.',
    "title in quotes": "Ils chantent « Où es-tu ? » en chœur.| Tout le monde rit.",
    "ellipses": "Il y avait… rien du tout…| Le vent tomba.",
    "emoji": "Trop beau !!! 😀| Tu viens ?!| Allez 🎉 !",
    "informal": "je suis rentré tard.| ma mère dormait",
    "wrapped lines": "La petite troupe avançait lentement sur la route poudreuse menant\nRue des Lilas, où la foule attendait depuis le matin.| Il\nfaisait chaud.",  # noqa: E501
    "headings": "Un titre\n\n|Un chapitre\n|Le jour se lève sur la vallée endormie.",
    "lists": "Il faut :\n|1. Des œufs\n|2. Du lait",
    "brackets": "Il a gagné (quelle joie !) et il rentre.| (Il pleut.)| Tant pis.",
    "missing spaces": "Il pleut.|Elle sort!|Quel temps.",
    "footnotes": "Ils doutent.²| Elle insiste.[14]| Il cède […] sans bruit.| Tant mieux.",
    "an aside between dashes": "L'invité était — quel malheur ! — Gaspard en personne.| Il entra.",
    "an aside in brackets": "Elle a invité (quelle idée !) Gaspard.| Il entra.",
    "short wrapped lines": "La vieille dame fut\nravie de revoir\nGaspard, puis sourit quand\nLina entra.",
    "a hyphen in wrapped lines": "Le car s'arrê-\nta devant\nLina.| Elle monta.",
    "companies": "Orme Inc. (Québec) et Pin Co. Ltd. (« PC ») fusionnent avec If Corp.| Les salariés doutent.",
    "a play": "GASPARD, inquiet. — Qui frappe ?| Répondez !\n\n|LA VOISINE (à part).--Moi.",
    "a play with labels above": "ACTE I\n\n|LINA\nEntre.\n\n|GASPARD.\n\nNon.\n\n|LINA\nSi.",
    "a cry is no label": "STOP.| Il faut partir.",
    "a chat without times": "Lina: tu viens\n|gaspard: non\n|Lina: dommage",
    "a message of two lines": "[21:15] Lina: tu viens\n|ou pas\n|[21:16] Tom: non",
    "emphasis": "Il lit _les Fables._| Elle dort.",
    "accented capitals": "Il est tombé.| À côté, É. Zola écrit.| Ça va.",
}
TYPOGRAPHY = {
    "as written": lambda text: text,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "no-break spaces": lambda text: text.replace(" !", "\u00a0!").replace(" ?", "\u202f?").replace(" »", "\u00a0»"),
    "no spaces": lambda text: text.replace(" !", "!").replace(" ?", "?").replace(" »", "»").replace("« ", "«"),
    "dots and apostrophes": lambda text: text.replace("…", "...").replace("'", "’"),
    "windows": lambda text: text.replace("\n", "\r\n"),
    "soft hyphens": lambda text: text.replace("ou", "o\u00adu"),
}


@pytest.mark.parametrize("kind", CASES)
def test_boundaries_under_any_typography(kind):
    for name, typeset in TYPOGRAPHY.items():
        marked = typeset(CASES[kind])
        text = marked.replace("|", "")
        assert [text[start:end] for start, end in split(text)] == [part.strip() for part in marked.split("|")], name


@given(st.lists(st.sampled_from([*"aÉM.!?…«»\"'—-( )\n\r1\u0301😀", "etc", "Il"])).map("".join))
def test_sentences_are_in_order_and_lose_nothing_but_spaces(text):
    spans = list(split(text))
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    assert "".join("".join(text[start:end].split()) for start, end in spans) == "".join(text.split())


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Okafor met Prof. Lind at 3 p.m. on Friday.", "They talked."],
        ['"Get out!" Ben shouted.', '"Why?"', "Nobody knew."],
        ['"Is it late?" Mrs. Ames quietly inquired.', '"Go!"', "Nobody answered.", '"Now!"', "Ben added a log."],
        ['"What now?" asked\nBen.', '"Who knows?"\nAnn sighed.'],
        ["The guest was -- how awful! -- Ben himself.", "He works for Elm Inc. (Leeds) now."],
        ["She wept.", "@nina laughed.", "$5 was all it took."],
        ["I felt ... when the kite fell.", "It was new."],
        ["She joined the U.S. Navy.", "He stayed in the U.K.", "They wrote often."],
    ],
)
def test_english_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in split(text, "en")] == sentences
