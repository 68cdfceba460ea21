"""Which recipe and which encoder suit the task, the language and the number of rows."""

from ....schema import Schema
from ....schema.targets import Classes, PerWord
from ...inputs.examples import Examples
from ..settings import Settings
from . import encoders
from .sentences import SentenceRecipe
from .words import WordRecipe
from .workload import is_large


def _reads_whole_texts(schema: Schema) -> bool:
    """Whether one vector for a row's text is enough to label it."""
    return len(schema.texts) == 1 and not schema.relation and not isinstance(schema.target, PerWord)


def spreads_labels(schema: Schema) -> bool:
    """Whether unlabelled rows get their labels from their neighbours."""
    return _reads_whole_texts(schema) and isinstance(schema.target, Classes)


def choose(rows: Examples, more_texts: list[str], settings: Settings) -> SentenceRecipe | WordRecipe:
    """`more_texts` will be trained on too. Raises `MissingResource` where no encoder can be had."""
    lang = encoders.language_of(rows, settings)
    family, whole = encoders.family_for(lang), _reads_whole_texts(rows.schema)
    lengths = (family.sentences[0] if whole else family.words).lengths(rows.sentences + more_texts)
    if not whole:
        return WordRecipe.chosen(family.small if is_large(lengths) else family.words, rows, lengths)
    if is_large(lengths):
        return SentenceRecipe.chosen([family.small], rows, lengths)
    english = encoders.ENGLISH.sentences if lang is None else ()  # then the rows decide the language too
    return SentenceRecipe.chosen(family.sentences + english, rows, lengths)
