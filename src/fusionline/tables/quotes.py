"""Quotation marks that do not quote a cell."""

import re

from fusionline.core.errors import InputError
from fusionline.tables.cells import parse_number

_SAMPLE_CHARACTERS = 50_000
_WRAPPED_LINE = re.compile(r'"((?:[^"]|"")*)"')
_LINE = re.compile(r"[^\r\n]+")


def unwrapped_lines(text: str) -> str:
    """A spreadsheet that opened a file as one column saves each whole line in quotes."""
    if not text.startswith('"'):
        return text
    sample = _LINE.findall(text[:_SAMPLE_CHARACTERS])[: -1 if len(text) > _SAMPLE_CHARACTERS else None]
    if not all(map(_WRAPPED_LINE.fullmatch, sample)) or all(parse_number(line[1:-1]) for line in sample):
        return text
    if not any(all(separator in line for line in sample) for separator in "\t;|,"):
        return text
    return _LINE.sub(
        lambda line: line[0][1:-1].replace('""', '"') if _WRAPPED_LINE.fullmatch(line[0]) else line[0], text
    )


def with_dittos_quoted(text: str, separator: str) -> str:
    """A bare ditto mark would open a cell that swallows the rows below it."""
    edge = rf"[{re.escape(separator)}\r\n]"
    if not re.search(rf'"(?:(?<={edge}")|(?<={edge} "))(?= ?{edge}|\Z)', text):
        return text
    lines = text.split("\n")
    counts = [line.count(separator) for line in lines[:200] if separator in line]
    usual, is_within_quotes = max(counts, key=counts.count, default=0), False
    for at, line in enumerate(lines):
        if '"' not in line:
            continue
        cells = line.split(separator)
        is_bare = [cell.strip() == '"' for cell in cells]
        below = lines[at + 1] if at + 1 < len(lines) else ""
        opens_a_note = (
            is_bare[-1] and below.strip() and below.count(separator) < usual and '"' in "".join(lines[at + 1 : at + 4])
        )
        if sum(is_bare) == line.count('"') and len(cells) == usual + 1 and not (is_within_quotes or opens_a_note):
            lines[at] = line.replace('"', '""""')
        elif line.count('"') % 2:
            is_within_quotes = not is_within_quotes and any(cell.lstrip().startswith('"') for cell in cells)
    return "\n".join(lines)


def require_closed_quotes(text: str, separator: str) -> None:
    if text.count('"') % 2 and (opened := re.search(rf'(?:^|{re.escape(separator)})"[^"]*\Z', text, re.MULTILINE)):
        line = text.count("\n", 0, opened.start()) + 1
        raise InputError(f"line {line} opens a quotation mark that never closes.")
