"""Bytes to text."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import chardet

from fusionline.core.errors import InputError

VARIABLE = "FUSIONLINE_ENCODING"
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# A table has too few words to tell code pages apart: given them all, chardet takes 'T (°C)' for Chinese.
WESTERN = "cp1252"
HOW_TO_STATE = (
    "State the encoding with --encoding (in Python, encoding= or the environment variable "
    f"{VARIABLE}), such as cp1250 for Polish, cp1251 for Russian or gbk for Chinese"
)
_DOS_END = b"\x1a"
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_WORD_BEYOND_ASCII = re.compile(r"[^\s,;|]{0,20}[^\x00-\x7f][^\s,;|]{0,20}")


def encoding_of(data: bytes) -> str | None:
    """One of `UNICODE`, or else a guess at the code page. None if this is not text."""
    return chardet.detect(
        data.rstrip(_DOS_END),
        max_bytes=len(data) + 1,
        include_encodings=[*UNICODE, WESTERN],
        compat_names=False,
    )["encoding"]


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str | None]:
    """The text, and a note if its encoding was a guess.

    `VARIABLE` leaves Unicode alone, since one command also reads the study and our own files.
    """
    guess = None
    if encoding is None:
        encoding = encoding_of(data)
        if encoding not in UNICODE:
            guess = None if os.environ.get(VARIABLE) else encoding
            encoding = os.environ.get(VARIABLE) or guess
    if encoding is None:
        raise InputError(f"this does not look like text. {HOW_TO_STATE}.")
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"'{encoding}' is not an encoding. {HOW_TO_STATE}.") from None
    except UnicodeError:
        raise InputError(f"this is not text in {encoding}. {HOW_TO_STATE}, or save it as UTF-8.") from None
    return text, _note_on_guess(text) if guess else None


def _note_on_guess(text: str) -> str | None:
    first = _BEYOND_ASCII.search(text)
    word = first and _WORD_BEYOND_ASCII.search(text, max(first.start() - 20, 0))
    if word is None:
        return None
    return f"its encoding is guessed to be Windows-1252, which gives '{word[0]}'. Is that wrong? {HOW_TO_STATE}"


@contextmanager
def stated(encoding: str | None) -> Iterator[None]:
    """Sets `VARIABLE` for a while. Worker processes inherit it."""
    before = os.environ.get(VARIABLE, "")
    os.environ[VARIABLE] = encoding or before
    try:
        yield
    finally:
        os.environ[VARIABLE] = before
