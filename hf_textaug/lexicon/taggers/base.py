"""What every tagger does, and how a user gets one."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...cache.store import Store, source_key
from ...errors import MissingResource, TextAugError
from ...resources import Resource
from ..frequency import language_code
from .treebank import train_perceptron

WAYS = (
    "Give tagger=: a spaCy pipeline, a token classifier on the Hub, 'nltk' for English, or"
    " Tagger.from_treebank('train.conllu') with a treebank from universaldependencies.org."
    " A column of tags beside a tokens column serves too."
)


class Tagger(Resource):
    """A part-of-speech tagger. Get one with `load`, `default` or `from_treebank`.

    Example:
        >>> ta.Tagger.default("en").tag([["Small", "dogs", "barked"]])
        [['ADJ', 'NOUN', 'VERB']]
    """

    contextual = True  # False where a word has the same tag in every sentence

    @abstractmethod
    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """A Universal tag for each word of each sentence.

        Args:
            sentences: Each sentence as a list of its words and punctuation.

        Example:
            >>> ta.Tagger.default("en").tag([["Mary", "smiled", "."], ["quickly"]])
            [['PROPN', 'VERB', 'PUNCT'], ['ADV']]
        """

    @staticmethod
    def load(source: Any) -> "Tagger":
        """The tagger that `source` names or holds.

        Args:
            source: "textblob" or "nltk" for English; a spaCy pipeline, its name or its folder; a token
                classifier's Hub name or folder; or a CoNLL-U file to train on.

        Example:
            >>> ta.Tagger.load("textblob").tag([["a", "red", "house"]])
            [['DET', 'ADJ', 'NOUN']]
        """
        if isinstance(source, Tagger):
            return source
        for kind in Tagger.__subclasses__():
            tagger = kind._open(source)
            if tagger is not None:
                return tagger
        if not isinstance(source, str | Path):
            raise TextAugError(
                f"A {type(source).__name__} cannot be loaded as a tagger; a name or path can. {WAYS}"
            )
        raise MissingResource(
            f"There is no tagger at {str(source)!r}, and no spaCy pipeline of that name. {WAYS}"
        )

    @classmethod
    def _open(cls, source: Any) -> "Tagger | None":
        """The tagger for `source`, if that is of this class's kind. `load` asks each class in turn."""
        return None

    @classmethod
    def default(cls, lang: str) -> "Tagger":
        """The tagger that needs no set-up.

        Args:
            lang: A language code. Only English has a default.

        Example:
            >>> ta.Tagger.default("en") == ta.Tagger.load("textblob")
            True
        """
        if language_code(lang) != "en":
            raise MissingResource(f"There is no default tagger for lang={lang!r}. {WAYS}")
        return Tagger.load("textblob")

    @staticmethod
    def from_treebank(*files: str | Path, epochs: int = 5, seed: int = 0) -> "Tagger":
        """NLTK's averaged perceptron, trained once on the UPOS column of CoNLL-U files.

        Args:
            files: The CoNLL-U files, compressed or not.
            epochs: How many times to go through them.
            seed: Decides the order of the sentences.

        Example:
            >>> import pathlib, tempfile
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     file = pathlib.Path(folder, "train.conllu")
            ...     _ = file.write_text("1\\tHunden\\thund\\tNOUN\\n2\\tsover\\tsova\\tVERB\\n")
            ...     tagger = ta.Tagger.from_treebank(file)
            >>> tagger.tag([["Katten", "leker"]])
            [['NOUN', 'VERB']]
        """
        paths = [Path(file).expanduser() for file in files]
        if not paths or epochs < 1:
            raise TextAugError("from_treebank needs at least one CoNLL-U file and one epoch.")
        absent = [path for path in paths if not path.is_file()]
        if absent:
            raise MissingResource(f"There is no treebank file at {absent[0]}. {WAYS}")
        key = [source_key(path) for path in paths], epochs, seed
        return Tagger.load(Store.cached("tagger", key, lambda: train_perceptron(paths, epochs, seed)))
