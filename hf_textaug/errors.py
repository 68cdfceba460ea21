"""The errors that a user can act on. The command line prints them without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any


class TextAugError(ValueError):
    """Bad input or a bad setting. The message names the cause and the fix.

    Example:
        >>> try:
        ...     ta.Typos(rate=2)
        ... except ta.TextAugError as error:
        ...     print(error)
        rate must be a number from 0 to 1, not 2.
    """


class MissingResource(TextAugError, LookupError):
    """A model, word list or other resource that is needed and cannot be had."""


class RowError(TextAugError):
    """A fault in one row. Whoever knows where the batch began can shift `row`."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(row, problem)
        self.row, self.problem = row, problem

    def __str__(self) -> str:
        return f"Row {self.row}: {self.problem}"


def unknown(what: str, name: str, choices: Iterable[str]) -> TextAugError:
    """The error for a name that is not among `choices`, with a guess at the one that was meant."""
    choices = list(choices)
    guess = "".join(f" Did you mean {match!r}?" for match in get_close_matches(str(name), choices, n=1))
    return TextAugError(f"Unknown {what} {name!r}.{guess} Choose from: {', '.join(choices)}.")


@contextmanager
def rows_from(first: int, subset: Any = None) -> Iterator[None]:
    """Number the rows in any `RowError` from `first`, given that it counts within `subset` of them."""
    try:
        yield
    except RowError as error:
        raise RowError(
            first + int(error.row if subset is None else subset[error.row]), error.problem
        ) from None
