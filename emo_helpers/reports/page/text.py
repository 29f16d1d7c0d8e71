"""One text's part of a page: its summary, its arc, its cast, its chapters and its highlighted words."""

from collections.abc import Collection
from html import escape

from emo_helpers.document import Document
from emo_helpers.reports import complexity, display, who
from emo_helpers.reports.highlighting import shown_name
from emo_helpers.reports.page import arc, markup, reading
from emo_helpers.reports.page.finder import Finder
from emo_helpers.reports.wording import Wording

MAIN_CAST = 10  # the others are folded
MOST_ALIASES = 4
MOST_UNFEELING = 30


class Text:
    """Measures a document once, for its own part and for its row in a comparison."""

    def __init__(self, document: Document, key: str, say: Wording) -> None:
        self._document, self._say = document, say
        self.profile, self.finder = complexity.profile(document), Finder(document, key, say)
        self._arc = arc.Arc(self.profile, self.finder) if len(self.profile.arc) > 1 else None
        felt = who.feelings(document)
        self.cast = {name: felt[name] for name in self.profile.characters}
        self._unfeeling = [shown_name(name, say) for name in felt if name not in self.cast]

    def share(self, name: str, subject: str = "") -> str:
        """Return one of the profile's shares, with a link to the sentences that it counts."""
        return self.finder.share(self.profile.counts[name], self.finder.counted[name], subject, title(name, self._say))

    def emotions(self, subject: str = "", most: int | None = None) -> str:
        return self.finder.chips(self.finder.felt(range(len(self._document.sentences))), subject, most)

    def character(self, name: str, subject: str = "") -> str:
        """Return a name, as a link to all the sentences in which that character feels something."""
        shown, numbers = shown_name(name, self._say), sorted({one.sentence for one in self.cast[name]})
        return self.finder.link(f"<bdi>{escape(shown)}</bdi>", numbers, subject, shown)

    def html(self) -> str:
        """Return the whole part. Call it after any other link is made."""
        say, key, profile = self._say, self.finder.key, self.profile
        if not profile.sentences:
            return markup.note(say("empty"))
        sections = {
            "summary": self._summary(),
            "cast": self._cast(),
            "arc": markup.note(say("about_arc")) + self._arc.of_text() if self._arc and profile.density else "",
            "chapters": self._chapters(),
            "passages": self._passages(),
        }
        names = [name for name, html in sections.items() if html]
        links = " ".join(f'<a href="#{key}-{name}">{say(name)}</a>' for name in [*names[1:], "whole"])
        return (
            f'{display.warning(self._document, say)}<nav aria-label="{say("contents")}">{links}</nav>\n'
            + "".join(f'<h3 id="{key}-{name}">{say(name)}</h3>\n{sections[name]}\n' for name in names)
            + f'<details class="whole" id="{key}-whole" open><summary><h3>{say("whole")}</h3></summary>\n'
            + f"{''.join(reading.blocks(self._document, self.finder))}</details>\n"
        )

    def _summary(self) -> str:
        say, counts = self._say, self.profile.counts
        html = f'<p class="note on-screen">{say("links")}</p><p>{self.emotions() or say("nothing")}</p>'
        for names in (("density", "positive", "negative", "complex"), display.LINES):
            cards = [f"<div><dt>{title(name, say)}<dd>{self.share(name)}</div>" for name in names if counts[name][1]]
            html += f'<dl class="measures">{"".join(cards)}</dl>' * bool(cards)
        return html + markup.note(about_shares([name for name in counts if counts[name][1]], say))

    def _cast(self) -> str:
        say = self._say
        known = {one.name: one for one in self._document.characters}
        header = [say("character"), say("emotions"), *[say("arc")] * bool(self._arc)]
        rows = []
        for name, felt in self.cast.items():
            shown, about = shown_name(name, say), ""
            if name in known and known[name].mentions:
                aliases = ", ".join([alias for alias in known[name].aliases if alias != name][:MOST_ALIASES])
                mentions = say.count(len(known[name].mentions), "mention")
                about = markup.note(say("aliases", mentions=mentions, names=aliases) if aliases else mentions)
            own = [self._arc.of_character(shown, felt)] if self._arc else []
            rows.append(markup.row([self.character(name) + about, self.finder.chips(felt, shown), *own]))
        if not rows:
            html = f"<p>{say('nobody')}</p>"
        else:
            notes = [say("about_cast"), *[say("about_own_arc")] * bool(self._arc)]
            notes += [say("about_writer")] * ("writer" in self.cast)
            notes += [say("untraced")] * (not self._document.identified)
            html = markup.note(" ".join(notes)) + markup.table("cast", header, rows[:MAIN_CAST], 36)
        if others := rows[MAIN_CAST:]:
            html += f"<details><summary>{say('others', number=say.number(len(others)))}</summary>"
            html += f"{markup.table('cast', header, others, 36)}</details>"
        names = self._unfeeling[:MOST_UNFEELING] + ["…"] * (len(self._unfeeling) > MOST_UNFEELING)
        return html + markup.note(say("unfeeling", names=", ".join(names))) if names else html

    def _chapters(self) -> str:
        say, finder, chapters = self._say, self.finder, self.profile.chapters
        if len(chapters) < 2:
            return ""
        places = [""] * len(chapters) if arc.numerals(chapters) else arc.labels(chapters)
        rows = []
        for place, one in zip(places, chapters, strict=True):
            numbers, name = finder.numbers(one.start, one.end), one.title or say("outside")
            finder.linked.add(numbers.start)
            link = f'<a href="#{finder.id(numbers.start)}">{escape(f"{place}. " * bool(place) + name)}</a>'
            share = finder.share(one.counts["density"], finder.emotional(numbers), name)
            rows.append(markup.row([link, share, finder.chips(finder.felt(numbers), name, 3)]))
        return markup.table("chapters", [say("chapter"), say("density"), say("main_emotions")], rows, 30)

    def _passages(self) -> str:
        say, finder = self._say, self.finder
        items = []
        for one in self.profile.passages:
            number = finder.numbers(one.start, one.end).start
            finder.linked.add(number)
            tag = say("tag_mode", emotion=say.label(one.category), mode=say.label(one.mode))
            link = f'<a href="#{finder.id(number)}">{say("see", number=number + 1)}</a>'
            items.append(f"<li>{escape(one.text)}{markup.LOOK.tag.format(escape(tag))} {link}</li>")
        return f'{markup.note(say("about_passages"))}<ul class="passages">{"".join(items)}</ul>' if items else ""


def title(name: str, say: Wording) -> str:
    """Name a share."""
    return say("mode", mode=say.label(name)) if name in display.LINES else say(name)


def about_shares(names: Collection[str], say: Wording) -> str:
    """Explain those of some shares that are not of all sentences."""
    return " ".join(say(f"about_{name}") for name in ("labeled", "complex") if name in names)
