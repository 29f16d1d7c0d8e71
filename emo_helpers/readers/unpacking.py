"""Bytes to text, and zip archives to their parts, within the size limit."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo
from zlib import error as ZlibError

from charset_normalizer import CharsetMatch, CharsetMatches, from_bytes

from emo_helpers.errors import EmoError

MAX_BYTES = 100_000_000

_DAMAGE = (BadZipFile, ZlibError, ParseError, LookupError, EOFError, RuntimeError, OSError, ValueError, TypeError)
_REFUSED = ["cp850", "mac_roman"]  # those of DOS and old Macs: told from Windows-1252 too unsurely to be read
_MEDIA = re.compile(r"(?i)\.(png|jpe?g|gif|bmp|tiff?|[ew]mf|svg|webp|wav|mp[34]|[ot]tf)$")  # never read
_GARBLED = re.compile("Ã[©¨ª§®´¢]|â€™")


def decode(data: bytes, legacy: str = "cp1252") -> str:
    """Decode UTF-8, UTF-16 with its byte-order mark, or else the `legacy` encoding."""
    # Short dialogue and emoji can look like noise, so no reading is rejected for its looks alone.
    encodings = ["utf_8", "utf_16", legacy, *_REFUSED]
    readings = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    found = next((one for name in encodings[:3] for one in readings if name in one.could_be_from_charset), None)
    if found is None or "\0" in (text := str(found)) or (found.encoding[:3] != "utf" and _outdone(found, readings)):
        raise EmoError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    if found.encoding[:3] != "utf" and _GARBLED.search(text):
        raise EmoError("it is UTF-8 only in part: it was cut, or pieced together from two encodings. Save it as UTF-8.")
    return text


def _outdone(found: CharsetMatch, readings: CharsetMatches) -> bool:
    return any(one.chaos < found.chaos and one.coherence > found.coherence + 0.1 for one in readings)


class Archive(ZipFile):
    """A zipped document."""

    def check(self, members: Iterable[ZipInfo]) -> None:
        """Refuse members that would expand past the limit together."""
        size = sum(member.file_size for member in members)
        if size > MAX_BYTES:
            raise EmoError(f"it expands to {size // 10**6:,} MB; the limit is {MAX_BYTES // 10**6} MB. Divide it.")

    def part(self, name: str) -> bytes:
        """Return a member, expanded no further than the size that it declares."""
        member = self.getinfo(name)
        self.check([member])
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile("its compression is not that of a document")
        with self.open(member) as file:
            return file.read(member.file_size + 1)

    def xml(self, name: str) -> Element:
        """Parse a member. One that is absent is empty."""
        return fromstring(self.part(name)) if name in self.namelist() else Element("absent")


@contextmanager
def archive(data: bytes, suffix: str) -> Iterator[Archive]:
    """Open a zipped document whose text is within the limit. Damage met while it is open is put in plain words."""
    try:
        with Archive(BytesIO(data)) as opened:
            opened.check(one for one in opened.infolist() if not _MEDIA.search(one.filename))
            yield opened
    except _DAMAGE as error:
        raise EmoError(f"this is not a readable {suffix} file ({error}). Save it again, with no password.") from error
