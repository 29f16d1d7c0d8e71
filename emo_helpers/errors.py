"""Errors whose message is meant for the user."""


class EmoError(Exception):
    """Something the user can put right; the message says how."""


class UnavailableError(EmoError):
    """A corpus, lexicon or encoder is neither on disk nor online."""
