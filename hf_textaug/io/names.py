"""The column names that the readers and writers know, and those of splits."""

import re

SENTENCES = ("sentence", "text")  # the one text of a row
TEXTS = (
    *SENTENCES,
    *("context", "question", "text_pair", "premise", "hypothesis"),
    *("sentence1", "sentence2", "question1", "question2", "text_a", "text_b"),
)
TOKENS = ("tokens", "token", "words", "tokenized_text")
KNOWN = (*TEXTS, "label", "labels", "relation", "category", "tokens", "ner_tags", "entities", "answers", "id")
# A first row with one of these is a header, though they settle no column's role.
USUAL = frozenset(
    """utterance utterances intent review reviews sentiment class target tweet comment content body title headline
    message query phrase word words token tag tags pos topic type rating score polarity emotion description
    answer input output texts sentences name mening etikett klass kategori satz klasse kategorie
    texte étiquette catégorie classe texto frase etiqueta categoría categoria clase testo etichetta tekst
    teksti luokka текст метка класс metin etiket""".split()  # noqa: SIM905
)
_SPLITS = {"train": "train", "dev": "validation", "valid": "validation", "val": "validation", "test": "test"}
SPLIT = re.compile(r"(train(?=ing|\b|_|\d)|(?<![a-z])(?:test|dev|val(?:id)?)(?=ation|ing|\b|_|\d))")


def split_of(name: str) -> str | None:
    """The split that a file or a key is called after, if any."""
    match = SPLIT.search(name.lower())
    return _SPLITS[match[1]] if match else None


def column_name(cell: str) -> str:
    """`Text` and ` text ` are the column `text`. Names that mean nothing to us keep their case."""
    name = cell.strip()
    return name.lower() if name.lower() in KNOWN else name
