"""The column names that the readers and writers know."""

SENTENCES = ("sentence", "text")  # the one text of a row
TEXTS = (
    *SENTENCES,
    *("context", "question", "text_pair", "premise", "hypothesis"),
    *("sentence1", "sentence2", "question1", "question2", "text_a", "text_b"),
)
TOKENS = ("tokens", "token", "words")
KNOWN = (*TEXTS, "label", "labels", "relation", "category", "tokens", "ner_tags", "entities", "answers", "id")


def column_name(cell: str) -> str:
    """`Text` and ` text ` are the column `text`. Names that mean nothing to us keep their case."""
    name = cell.strip()
    return name.lower() if name.lower() in KNOWN else name
