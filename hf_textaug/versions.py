"""Every version number of the package. CONTRIBUTING.md says when each goes up."""

from functools import cache
from pathlib import Path

from .storage import digest

RELEASE = "0.2.0"

# Behaviour. A number goes up when the same settings and seed give another result.
EDITS = 2  # the variants of a row
LEXICON = 3  # the candidates for a word
TRAINING = 4  # the model that a run trains

# Formats of saved files. A number goes up with a migration from the one before.
SCHEMA_FORMAT = 1
PIPELINE_FORMAT = 2
CLASSIFIER_FORMAT = 2
SVM_FORMAT = 2
EMBEDDING_FORMAT = 1
CHECKPOINT_FORMAT = 2
STUDY_FORMAT = 2
TUNING_FORMAT = 1
STORE_FORMAT = 1

WORD_LISTS = Path(__file__).parent / "lexicon" / "lists"


def fingerprint() -> str:
    """Changes with any behaviour and any word list. Every cache of results has it in its key."""
    return digest(EDITS, LEXICON, TRAINING, _lists_digest(WORD_LISTS))


@cache
def _lists_digest(folder: Path) -> str:
    return digest([path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.txt"))])
