"""Read past what is not wording: markup, chat stamps, footnote marks and line-end hyphens. Offsets can be led back."""

import html
import re
from array import array
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

# Invisible characters that stand for what was taken out. The splitter heeds them, and every tokenizer drops them.
STAMP = "\u2063"  # the time and sender of a chat message
NOTE = "\u2064"  # a footnote mark, or the "[…]" of a cut quotation
BREAK = "\u2062"  # a hyphen and the line end after it

SPACE = r"[^\S\r\n]"
LETTER = r"[^\W\d_]"

_BLOCK_TAG = (
    "p|div|h[1-6]|[uod]l|li|d[td]|table|t[rdh]|thead|tbody|caption|blockquote|pre|hr|section|article|aside|header"
    "|footer|main|nav|figure|figcaption|center|title|head|body|html|meta|link|!doctype(?: html)?"
)
# Not <s>, which people type as a model's special token more often than to strike words out.
_INLINE_TAG = "[abiuq]|em|strong|span|font|small|big|su[bp]|mark|code|tt|cite|abbr|del|ins|strike|time|img|wbr|o:p"
_ATTRIBUTES = r"(?:\s++[\w:-]{1,40}+\s*+=[^<>]{0,2000}+)?\s*+/?"
_MARKUP = re.compile(
    rf"""(?=[<&\x1b\x03])(?:
      (?P<footnote><sup{_ATTRIBUTES}>(?:<a{_ATTRIBUTES}>)?\[?\d{{1,3}}\]?(?:</a>)?</sup>)
    | (?:<|&lt;)/?(?:(?P<block>(?-x:{_BLOCK_TAG}))|(?P<line>br)|{_INLINE_TAG})(?:{_ATTRIBUTES}>|\s?/?&gt;)
    | <style{_ATTRIBUTES}>[^<]{{0,20000}}+</style>
    | <!--[^<>]{{0,2000}}+(?<=--)>
    | &(?:amp;)?(?P<entity>[a-z][a-z0-9]{{1,30}}+|\#\d{{1,7}}+|\#x[0-9a-f]{{1,6}}+);
    | \x1b(?:\[[0-?]{{0,40}}+[@-~]|\][^\x07\x1b]{{0,2000}}+(?:\x07|\x1b\\)|\(B)  # a terminal's colours and links
    | \x03\d\d?(?:,\d\d?)?  # IRC's colours
    )""",
    re.VERBOSE | re.IGNORECASE,
)

_DATE = r"\d{1,4}[/.-](?:\d\d?|[A-Z][a-z]{2})[/.-]\d{2,4}"
_TIME = rf"\d\d?[:h]\d\d(?::\d\d)?(?:{SPACE}?(?i:[ap]\.?{SPACE}?m\b\.?))?"
_DAY = rf"(?:{_DATE},?(?:\ à|\ at)?|(?i:today\ at|yesterday\ at|aujourd['’]hui\ à|hier\ à))"
_WHEN = rf"(?:{_DAY}[\ T]{_TIME}|{_TIME},\ {_DATE})"
_NICK = r"<(?!(?:s|mask|unk|pad|script)>)[ @+%~&]?[^\s<>/]{1,30}+>"
# Words in lower case after the first would be a clause, as in "Quelle horreur : il pleut".
_NAME = rf"[^\s:]{{1,32}}+(?:{SPACE}(?:d[eu]|la|[^\s:a-zà-ÿ][^\s:]{{0,31}}+)){{0,6}}"
_SENDER = rf"(?:{_NICK}|{_NAME}{SPACE}?:(?!\S))"
_CONTACT = r"[^\s:]{1,32}+(?:\ [^\s:]{1,32}+){0,3}:(?!\S)"  # as a phone names people: "ma petite sœur:"
_ABOVE = rf"{_NAME}\r?\n(?=[^\s\[\d])"  # a sender on the line above the message
_STAMP = rf"""[\ufeff\u200e]?(?:
      (?:\[{_WHEN}\]|{_WHEN}(?:\ [-–])?){SPACE}++(?:{_SENDER}|{_CONTACT}|{_ABOVE})?  # WhatsApp, logs
    | [\[(]{_TIME}[\])]{SPACE}*+(?:{_SENDER}|{_ABOVE})?  # IRC, Teams, Discord's compact view
    | {_TIME}{SPACE}++(?:From|De)\ [^\n:]{{1,100}}+:(?:\r?\n(?=\t)|(?!\S))  # Zoom
    | {_TIME}(?:{SPACE}++(?:[-–]\ )?(?:{_NICK}|{_NAME}:(?!\S))|\t[^\t\n]{{1,40}}+\t)  # tabs are LINE's
    | {_NAME}\ [\[(](?:{_WHEN}|{_TIME})[\])]{SPACE}*+(?::(?!\S)|\r?\n(?=\S))  # Telegram, Google Chat
    | {_NICK}(?=\ )
    | {_NAME}(?:\ —\ (?:{_DAY}\ )?{_TIME}|\ [-–]\ {_DAY}\ {_TIME}|\ \ {_TIME})
      {SPACE}*+\r?\n(?=\S)  # Discord and Slack, above the message
    ){SPACE}*+"""
_RAISED = r"(?:[¹²³⁰⁴-⁹]++|[⁽(\[][¹²³⁰⁴-⁹]++[⁾)\]])"
_NOTE = rf"""
      {SPACE}?(?:
        [\[(]\ ?(?:…|\.\ ?\.\ ?\.)\ ?[\])]
      | \[(?:(?:\^|(?i:n|nb|note)\ )?\d{{1,3}}(?:[,–-]\ ?\d{{1,3}}){{0,9}}|citation\ needed|réf\.\ nécessaire)\])
    | (?:(?<={LETTER}{{3}})|(?<=[.,;:!?…»”")]))(?:{SPACE}?{_RAISED}(?:[,˒]?{_RAISED})*+|[†‡]|\(\d\d?\)|\[[a-h]\])
    | (?<=[.!?])\[[ivx]{{1,5}}\]  # Word's endnotes
    | (?<=[a-zà-ÿ]{{4}}\.)\d\d?(?=\s[A-ZÀ-Þ]|\Z)  # a raised number, copied out of a PDF
    """
_APPARATUS = re.compile(
    rf"""^(?P<stamp>{_STAMP})
    | (?=[-\s\[(⁽\d¹²³⁰⁴-⁹†‡‐¬\xad])(?:(?P<note>{_NOTE})
    | (?:(?<={LETTER})|(?<=[\u0300-\u036f]))(?:[-‐]|(?P<soft>[¬\xad])){SPACE}*+\r?\n{SPACE}*+(?={LETTER}))""",
    re.VERBOSE | re.MULTILINE,
)
_SENT_BY = re.compile(
    rf"""(?:[\s\ufeff\u200e\u202a\[\]()<@%~,–-]|&(?:lt;)?|\+(?!\d)|{_WHEN}|{_TIME}(?:{SPACE}++(?:From|De)\ )?)*+
    (?P<name>[^\s:>].{{0,60}}?)
    (?=\s*+(?:[:>\t]|&gt;|$|(?:[\[(—–-]\ ?)?(?:{_DAY}|{_TIME}))|\t|\ (?:to|à)\ .*:)""",
    re.VERBOSE | re.MULTILINE,
)


@dataclass(frozen=True)
class Cleaned:
    """A text as it is read, and the edits that made it."""

    text: str
    rounds: list[np.ndarray]  # each (edit, 4): its start and end after that round of edits, and before

    def in_original(self, spans: np.ndarray) -> np.ndarray:
        """Lead (span, 2) offsets back to the original. A replacement stands for all that it replaced."""
        for edits in reversed(self.rounds):
            characters = spans - [0, 1]  # the first and the last
            nearest = edits[np.searchsorted(edits[:, 0], characters, side="right") - 1]
            replaced = np.stack([nearest[:, 0, 2], nearest[:, 1, 3]], axis=1)
            spans = np.where(characters < nearest[..., 1], replaced, spans - nearest[..., 1] + nearest[..., 3])
        return spans


def clean(text: str) -> Cleaned:
    """Return the wording of a text. Every pattern is bounded or possessive, so time is linear."""
    rounds = []
    for pattern, replacement in ((_MARKUP, _without_markup), (_APPARATUS, _mark)):
        if pattern.search(text):
            text, edits = _edited(text, pattern, replacement)
            rounds.append(edits)
    return Cleaned(text, rounds)


def sender(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Return where a chat message's stamp names its sender, if it does."""
    found = _SENT_BY.match(text, start, end)
    return found.span("name") if found else None


def _edited(text: str, pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str]) -> tuple[str, np.ndarray]:
    edits = array("q", [0, 0, 0, 0])

    def recorded(found: re.Match[str]) -> str:
        new, start = replacement(found), found.start() + edits[-3] - edits[-1]
        edits.extend((start, start + len(new), *found.span()))
        return new

    return pattern.sub(recorded, text), np.array(edits).reshape(-1, 4)


def _without_markup(found: re.Match[str]) -> str:
    if name := found["entity"]:
        meant = html.unescape(f"&{name};")
        return meant if len(meant) <= 2 else found.group()
    return NOTE if found["footnote"] else "\n\n" if found["block"] else "\n" if found["line"] else ""


def _mark(found: re.Match[str]) -> str:
    if found["stamp"]:
        return STAMP
    if found["note"]:
        return NOTE + " " * found.string[found.end() : found.end() + 1].isalnum()
    return "\xad" + BREAK if found["soft"] else BREAK
