"""Which recipe and which encoder suit the task, the language and the number of rows."""

from ....schema.targets import Classes, PerWord
from ...inputs.examples import Examples
from ..settings import Settings
from . import encoders
from .sentences import SentenceRecipe
from .words import WordRecipe
from .workload import is_large

_FEWEST_TWINS = 1000  # rows; a masked model takes hundreds of steps to see what parts twins


def _reads_whole_texts(rows: Examples) -> bool:
    """Whether a vector for what a row's text means is enough to label it. Twins mean much the same."""
    if len(rows.schema.texts) > 1 or rows.schema.relation or isinstance(rows.schema.target, PerWord):
        return False
    return len(rows) < _FEWEST_TWINS or rows.twins is None


def spreads_labels(rows: Examples) -> bool:
    """Whether unlabelled rows get their labels from their neighbours."""
    return _reads_whole_texts(rows) and isinstance(rows.schema.target, Classes)


def choose(rows: Examples, more_texts: list[str], settings: Settings) -> SentenceRecipe | WordRecipe:
    """`more_texts` will be trained on too. Raises `MissingResource` where no encoder can be had."""
    lang = encoders.language_of(rows, settings)
    family, whole = encoders.family_for(lang), _reads_whole_texts(rows)
    lengths = (family.sentences[0] if whole else family.words).lengths(rows.sentences + more_texts)
    if not whole:
        return WordRecipe.chosen(family.small if is_large(lengths) else family.words, rows, lengths)
    if is_large(lengths):
        return SentenceRecipe.chosen([family.small], rows, lengths)
    english = encoders.ENGLISH.sentences if lang is None else ()  # then the rows decide the language too
    return SentenceRecipe.chosen(family.sentences + english, rows, lengths)
