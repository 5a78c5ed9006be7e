"""The errors that users see."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches

MOST_LISTED = 16


class InputError(ValueError):
    """The user's input is wrong, or outside what a model covers. The message names the cause."""


class Infeasible(InputError):
    """These values cannot be run together, though others in the same ranges may. In a search, that run fails."""


class InputWarning(UserWarning):
    """The input was usable, but something in it had to be interpreted or left out."""


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists the first few."""
    by_folded = {option.casefold(): option for option in known}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    options = list(by_folded.values())
    if len(options) > MOST_LISTED:
        return f"The usual ones are: {', '.join(options[:MOST_LISTED])}. The docs list the rest."
    return f"Choose from: {', '.join(options)}." if options else "Remove it."
