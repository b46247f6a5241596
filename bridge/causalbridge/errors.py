"""The errors that causalbridge raises. Each message names the cause and the mend."""

from collections.abc import Hashable, Iterable


class BridgeError(Exception):
    """The base of every error that causalbridge raises."""


class GraphError(BridgeError, ValueError):
    """The nodes and edges do not make a graph of the stated kind."""


class QueryError(BridgeError, ValueError):
    """The arguments do not make a question that has an answer."""


class FormatError(BridgeError, ValueError):
    """A file or text cannot be read or written."""


class DataError(BridgeError, ValueError):
    """A table of data cannot serve the job."""


class LossError(BridgeError, ValueError):
    """A conversion would drop something."""


class LimitError(BridgeError, ValueError):
    """The job is past a stated limit of size or nesting."""


class NotIdentifiable(BridgeError, ValueError):
    """The graph does not determine the effect that was asked for."""


class BackendError(BridgeError, RuntimeError):
    """A backend is unknown or missing, lacks the query, crashed or timed out."""


class WrongAnswer(BackendError):
    """A backend's answer failed its check. The message holds the witness."""


def did_you_mean(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest of the `known` names, or else lists the first few."""
    from difflib import get_close_matches

    by_spelling = {str(each).casefold(): each for each in known}
    nearest = get_close_matches(str(name).casefold(), by_spelling, n=1)
    if nearest:
        return f"Did you mean {by_spelling[nearest[0]]!r}?"
    listed = [repr(each) for each in list(by_spelling.values())[:10]]
    more = ", ..." if len(by_spelling) > len(listed) else ""
    return f"Choose from: {', '.join(listed)}{more}." if listed else "There are none."


def require_choice(what: str, value: object, choices: Iterable[object]) -> None:
    """Raise `QueryError` unless `value` is one of `choices`."""
    choices = list(choices)
    if not isinstance(value, Hashable) or value not in choices:
        raise QueryError(f"Unknown {what} {value!r}. {did_you_mean(value, choices)}")
