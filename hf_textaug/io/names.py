"""The column names that the readers and writers know."""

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


def column_name(cell: str) -> str:
    """`Text` and ` text ` are the column `text`. Names that mean nothing to us keep their case."""
    name = cell.strip()
    return name.lower() if name.lower() in KNOWN else name
