"""Augmenters that edit a share of the words."""

import random
from functools import cache, cached_property

import numpy as np

from ..engine import Draws, Edits, Strings, Tokens
from ..engine import flags as f
from ..engine.compiled import Array
from ..engine.memo import Query, WordMemo
from ..errors import TextAugError, unknown
from ..lexicon import UNIVERSAL, Tagger, universal
from .checks import as_tuple, check_share
from .editor import Editor

# A tag's number is its place here; 0 stands for none.
TAGS = (None, *UNIVERSAL)
_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}
PLACES = ("anywhere", "between", "outside", "entities")


class WordEditor(Editor, abstract=True):
    """An editor with a rate, which can be held to some parts of speech or one part of the row.

    Args:
        rate: The share of a row's words to edit; at least one, where the rate is above 0.
        pos: Only words with these Universal tags, such as ["NOUN", "ADJ"].
        tagger: What `Tagger.load` takes; by default the language's own.
        where: "between" the first and last entity, "outside" them, in the "entities", or "anywhere".
    """

    rate: float = 0.1
    pos: tuple[str, ...] | None = None
    tagger: Tagger | str | None = None
    where: str = "anywhere"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_rate()
        if self.pos is not None:
            self._set(pos=tuple(str(tag).upper() for tag in as_tuple(self.pos)))
        unknown_tags = set(self.pos or ()) - set(UNIVERSAL)
        if unknown_tags:
            raise unknown("part of speech", min(unknown_tags), UNIVERSAL)
        if self.where not in PLACES:
            raise unknown("value of where", self.where, PLACES)
        if self.where == "entities" and "entities" not in self.unprotect:
            self._set(unprotect=(*self.unprotect, "entities"))
        if self.tagger is not None:
            self._set(tagger=Tagger.load(self.tagger))

    def _check_rate(self) -> None:
        self._set(rate=check_share("rate", self.rate))

    def eligible(self, tokens: Tokens, tags: Array | None = None) -> Array:
        """A mask of the words that the settings allow to be edited."""
        mask = self.placed(tokens, tokens.editable())
        if self.pos is not None:
            mask &= self._allowed[self.tags(tokens, mask) if tags is None else tags]
        return mask

    def placed(self, tokens: Tokens, mask: Array, gaps: bool = False) -> Array:
        """Those of these tokens, or of the gaps before them, that lie in `where`."""
        if self.where == "anywhere":
            return mask
        within = tokens.having(f.IN_ENTITY if gaps else f.ENTITY)
        if self.where == "entities":
            return mask & within
        left, right = tokens.outer
        index = np.arange(len(mask))
        inner = (left[tokens.row] < index) & (index < right[tokens.row])
        return mask & ~within & (inner if self.where == "between" else ~inner)

    def tags(self, tokens: Tokens, wanted: Array) -> Array:
        """The number in `TAGS` of at least the wanted tokens."""
        batch, numbers = tokens.batch, np.zeros(len(wanted), np.uint8)
        if batch.notes.word_tags is not None:
            encoded = batch.notes.word_tags.dictionary_encode()
            tag_numbers = np.array([*map(_number, encoded.dictionary.to_pylist()), 0], np.uint8)
            column = np.append(encoded.indices.to_numpy(), -1)  # the last is for words of no origin
            numbers[wanted] = tag_numbers[column[batch.origin[tokens.start[wanted]]]]
        elif self.active_tagger.contextual:
            sentences, visible = tokens.sentences()
            tagged = self.active_tagger.tag([words for words in sentences if words])
            numbers[visible] = [_NUMBERS.get(tag, 0) for tags in tagged for tag in tags]
        else:
            numbers[:] = _tag_memo(self.active_tagger).all(tokens, wanted)
        return numbers

    @cached_property
    def active_tagger(self) -> Tagger:
        if isinstance(self.tagger, Tagger):
            return self.tagger
        if self.lang is None:
            raise TextAugError(
                "Parts of speech need a tagger. Give lang=, tagger=, or a column with .on(pos_tags=...)."
            )
        return Tagger.default(self.lang)

    @cached_property
    def _allowed(self) -> Array:
        return np.array([tag in (self.pos or ()) for tag in TAGS])


class WordAugmenter(WordEditor, abstract=True):
    """The base for an augmenter of your own, written for one row at a time in `edit`.

    Args:
        rate: The share of a row's words to edit; at least one, where the rate is above 0.
        pos: Only words with these Universal tags, such as ["NOUN", "ADJ"].
        where: "between" the first and last entity, "outside" them, in the "entities", or "anywhere".

    Example:
        >>> class Shout(ta.WordAugmenter):
        ...     def edit(self, words, chosen, rng):
        ...         return {place: words[place].upper() for place in chosen}
        >>> Shout(rate=0.2)("The doctor bought a new car for the long trip.")
        'THE doctor bought a new CAR for the long trip.'
    """

    def edit(self, words: list[str], chosen: list[int], rng: random.Random) -> dict[int, str]:
        """New text for some of the `chosen` positions in `words`; "" deletes.

        Args:
            words: The row's words and punctuation.
            chosen: The positions that may be changed.
            rng: The row's own generator. Draw from it alone, so that the seed decides the result.

        Example:
            >>> class Stretch(ta.WordAugmenter):
            ...     def edit(self, words, chosen, rng):
            ...         return {n: words[n] + words[n][-1] * rng.randint(1, 3) for n in chosen}
            >>> Stretch(rate=1)("so slow")
            'soooo slowww'
        """
        raise NotImplementedError

    def can_edit(self, word: str) -> bool:
        """Whether `word` is worth choosing.

        Args:
            word: A word that nothing protects, as it is written.

        Example:
            >>> class Clip(ta.WordAugmenter):
            ...     def can_edit(self, word):
            ...         return len(word) > 6
            ...
            ...     def edit(self, words, chosen, rng):
            ...         return {place: words[place][:4] for place in chosen}
            >>> Clip()("Ask for more information")
            'Ask for more info'
        """
        return True

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        eligible = self.eligible(tokens)
        eligible[eligible] = list(map(self.can_edit, tokens.texts(np.flatnonzero(eligible))))
        picks = np.sort(draws.pick(tokens.first, eligible, self.rate, tokens.word_counts))
        sentences, visible = tokens.sentences()
        begins, by_row = np.searchsorted(visible, tokens.first), np.searchsorted(picks, tokens.first)
        places, seeds = np.searchsorted(visible, picks), draws.uniform(0)
        edited: dict[int, str] = {}
        for row in np.flatnonzero(np.diff(by_row)):
            chosen = (places[by_row[row] : by_row[row + 1]] - begins[row]).tolist()
            changes = self.edit(sentences[row], list(chosen), random.Random(float(seeds[row])))
            for place, text in changes.items():
                if place not in chosen:
                    raise TextAugError(
                        f"{type(self).__name__}.edit changed word {place}; it may change {chosen}."
                    )
                edited[visible[begins[row] + place]] = " ".join(text.split())
        lo = np.fromiter(edited, np.int64)
        return Edits.of(lo, lo + 1, Strings.of(edited.values()))


def _number(tag: str) -> int:
    return _NUMBERS.get(universal(tag), 0)


@cache
def _tag_memo(tagger: Tagger) -> WordMemo:
    def work(queries: list[Query]) -> Array:
        # The comma tells the tagger that a capital is not just the start of a sentence.
        tagged = tagger.tag([[word] if opening else [",", word] for word, _, opening in queries])
        return np.array([_NUMBERS.get(tags[-1], 0) for tags in tagged], np.int64)

    return WordMemo(work)
