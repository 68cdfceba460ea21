"""WordNet, compiled once from its database files. NLTK's reader is slow to start and cannot be forked."""

import re
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...cache.store import ARRAYS, Content, Store, source_key
from ...errors import MissingResource, TextAugError
from ...resources import Stored
from .. import nltk_data

FILES = {"NOUN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
LETTERS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
DEBIAN_FOLDER = "/usr/share/wordnet"
# WordNet's own rules for taking an inflection off, as ending>replacement.
ENDINGS = {
    "NOUN": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    "VERB": "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "ADJ": "er> est> er>e est>e",
    "ADV": "",
}


class Synset(NamedTuple):
    words: list[str]  # with spaces, and with capitals where WordNet has them
    broader: list[str]  # its hypernyms, or the adjective that it is a shade of
    marked: bool  # slang, an obscenity, a slur, a trade name or otherwise restricted in use


class WordNet(Stored):
    """NLTK's WordNet, downloaded where it is absent, or the one in `folder`.

    Args:
        folder: A word net in Princeton's database format: the folder that holds index.noun.

    Example:
        >>> ta.WordNet().synonyms("sofa")
        ['couch', 'lounge']
    """

    kind = "wordnet"

    def __init__(self, folder: str | Path | None = None) -> None:
        source: Path | zipfile.Path
        if folder is None:
            fix = "Or install Debian's wordnet-base, or give WordNet(folder). SimilarWords needs no WordNet."
            source = nltk_data.find("corpora/wordnet", fix, also=(DEBIAN_FOLDER,))
        else:
            source = Path(folder).expanduser()
        if isinstance(source, Path) and (source / ARRAYS).is_file():
            self._store = self._from_files(source)._store
        elif (source / "index.noun").is_file():
            self._store = Store.cached(
                self.kind, source_key(nltk_data.on_disk(source)), lambda: _compile(source)
            )
        else:
            raise MissingResource(f"{source} is not a WordNet folder. Give the one that holds index.noun.")
        self.digest, self._default = self._store.digest, "en" if folder is None else None
        self._call = "WordNet()" if folder is None else f"WordNet({str(folder)!r})"

    @classmethod
    def load(cls, source: "WordNet | str | Path | None" = None) -> "WordNet":
        """The word net that `source` stands for.

        Args:
            source: A word net, its folder, or None for NLTK's.

        Example:
            >>> ta.WordNet.load()
            WordNet()
        """
        return source if isinstance(source, WordNet) else cls(source)

    @classmethod
    def default(cls, lang: str) -> "WordNet":
        """NLTK's WordNet.

        Args:
            lang: Not used: the only default is English.

        Example:
            >>> ta.WordNet.default("en")
            WordNet()
        """
        return cls()

    def senses(self, lemma: str, tag: str) -> dict[str, int]:
        """The synsets of a lemma, commonest first, each with its count in WordNet's sense-tagged texts.

        Args:
            lemma: An uninflected word.
            tag: "NOUN", "VERB", "ADJ" or "ADV".

        Example:
            >>> len(ta.WordNet().senses("car", "NOUN"))
            5
        """
        entry = self._store.data["senses"].get(LETTERS[tag] + lemma.lower(), "")
        return {name: int(count or 0) for name, _, count in (sense.partition(":") for sense in entry.split())}

    def synset(self, name: str) -> Synset:
        """The words of one sense, the senses above it, and whether its use is restricted.

        Args:
            name: One of the keys that `senses` gives.

        Example:
            >>> wordnet = ta.WordNet()
            >>> [wordnet.synset(name).words for name in wordnet.senses("sofa", "NOUN")]
            [['sofa', 'couch', 'lounge']]
        """
        words, broader, marked = self._store.data["synsets"][name].split("|")
        return Synset(words.split(";"), broader.split(), bool(marked))

    def are_close(self, lemma: str, other: str, tag: str) -> bool:
        """Whether two lemmas share a sense or a broader one, or one has a sense just above the other's.

        Args:
            lemma: An uninflected word.
            other: Another.
            tag: "NOUN", "VERB", "ADJ" or "ADV".

        Example:
            >>> ta.WordNet().are_close("car", "truck", "NOUN")
            True
        """
        ours, theirs = (
            {near for name in self.senses(word, tag) for near in (name, *self.synset(name).broader)}
            for word in (lemma, other)
        )
        return not ours.isdisjoint(theirs)

    def lemmas(self, word: str, tag: str) -> list[str]:
        """The entries that `word` can be a form of, itself included.

        Args:
            word: A word in any form.
            tag: "NOUN", "VERB", "ADJ" or "ADV".

        Example:
            >>> ta.WordNet().lemmas("geese", "NOUN")
            ['goose']
        """
        word = word.lower()
        rules = (rule.split(">") for rule in ENDINGS[tag].split())
        irregular = self._store.data["irregular"].get(LETTERS[tag] + word, "").split()
        forms = irregular or [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
        return [form for form in dict.fromkeys([word, *forms]) if self.senses(form, tag)]

    def synonyms(self, word: str, tag: str | None = None) -> list[str]:
        """Every other word of every sense, unfiltered and uninflected, in WordNet's order.

        Args:
            word: A word in any form.
            tag: "NOUN", "VERB", "ADJ" or "ADV"; None for all four.

        Example:
            >>> ta.WordNet().synonyms("sofas", "NOUN")
            ['sofa', 'couch', 'lounge']
        """
        found = [
            synonym
            for part in FILES
            if tag in (None, part)
            for lemma in self.lemmas(word, part)
            for name in self.senses(lemma, part)
            for synonym in self.synset(name).words
        ]
        return [synonym for synonym in dict.fromkeys(found) if synonym.lower() != word.lower()]

    @staticmethod
    def _is_valid(data: dict[str, Any], arrays: dict[str, np.ndarray]) -> bool:
        synsets = data["synsets"]
        named = [*data["senses"].values(), *(entry.split("|")[1] for entry in synsets.values())]
        return (
            data.keys() == {"senses", "synsets", "irregular"}
            and all(entry.count("|") == 2 for entry in synsets.values())
            and all(re.sub(r":\d+$", "", name) in synsets for entry in named for name in entry.split())
            and all(isinstance(entry, str) for entry in data["irregular"].values())
        )


def _compile(folder: Path | zipfile.Path) -> Content:
    """Entries are short strings, taken apart on use: JSON reads those five times faster than nested lists."""

    def rows(name: str) -> list[list[str]]:
        lines = (folder / name).read_text(encoding="utf-8").splitlines() if (folder / name).is_file() else []
        return [line.partition("|")[0].split() for line in lines if line[:1].strip()]

    senses: dict[str, str] = {}
    synsets: dict[str, str] = {}
    irregular: dict[str, str] = {}
    counts = defaultdict(list)
    try:
        for key, _, times in rows("cntlist.rev"):
            lemma, _, kind = key.partition("%")
            counts["nvara"[int(kind[0]) - 1] + lemma].append(int(times))
        for tag, name in FILES.items():
            letter = LETTERS[tag]
            for lemma, _, size, *rest in rows(f"index.{name}"):
                # Senses are listed by falling count, which is safer than the stale numbers in cntlist.rev.
                offsets = [letter + offset for offset in rest[-int(size) :]]
                for place, count in enumerate(
                    sorted(counts.get(letter + lemma, ()), reverse=True)[: len(offsets)]
                ):
                    offsets[place] += f":{count}"
                senses[letter + lemma.replace("_", " ")] = " ".join(offsets)
            synsets |= {letter + row[0]: _synset(row, letter) for row in rows(f"data.{name}")}
            irregular |= {letter + form: " ".join(lemmas) for form, *lemmas in rows(f"{name}.exc")}
    except (ValueError, IndexError) as error:
        raise TextAugError(
            f"The files in {folder} are not in WordNet's format ({error}). Get them again."
        ) from error
    if not {entry[0] for entry in senses} <= {name[0] for name in synsets}:
        raise MissingResource(f"{folder} lacks some of WordNet's data.* files. Get the whole folder again.")
    return {"senses": senses, "synsets": synsets, "irregular": irregular}, {}


def _synset(row: list[str], letter: str) -> str:
    start = 5 + 2 * int(row[3], 16)
    end = start + 4 * int(row[start - 1])
    words = ";".join(word.partition("(")[0] for word in row[4 : start - 1 : 2]).replace("_", " ")
    symbols, targets = row[start:end:4], row[start + 1 : end : 4]
    upward = "&" if row[2] == "s" else "@"
    broader = " ".join(
        letter + target for symbol, target in zip(symbols, targets, strict=True) if symbol == upward
    )
    return "|".join([words, broader, "!" if ";u" in symbols else ""])
