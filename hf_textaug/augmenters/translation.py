"""Paraphrasing by translating to another language and back."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from numbers import Real
from typing import NamedTuple

import numpy as np
import regex

from ..engine import Draws, Edits, Fit, Strings, Tokens
from ..engine import flags as f
from ..errors import TextAugError
from ..inference.translator import Translator
from ..lexicon import Checkpoint, language_code, negations
from .checks import as_tuple
from .contextual import row_positions
from .editor import Editor

MARIAN = "Helsinki-NLP/opus-mt-{}-{}"
_TOKEN = regex.compile(r"\w+(?:['’.,-]\w+)*|\S")


class _Sentence(NamedTuple):
    """A sentence as stretches that may be rewritten, with a part that must be kept between each two."""

    row: int
    stretches: list[str]
    kept: list[str]

    @property
    def text(self) -> str:
        return "".join(part for pair in zip(self.stretches, [*self.kept, ""], strict=True) for part in pair)


class BackTranslate(Editor):
    """Translate each sentence there and back. One whose entities and protected words are not all found
    again, in their order, stays as it was.

    Args:
        via: The other language: by default German for English, and English for the rest.
        forward, backward: Sequence-to-sequence models; by default the Marian pair for `lang` and `via`.
        prefixes: What to put before the text for each model, such as "translate English to German: ".
        codes: A multilingual model's names for `lang` and `via`, such as ("swe_Latn", "eng_Latn").
        temperature: How freely the first translation is sampled. At 0, all copies are the same.

    Example:
        >>> aug = ta.BackTranslate(lang="sv")
        >>> aug.forward
        'Helsinki-NLP/opus-mt-sv-en'
        >>> aug("Läkaren köpte en ny bil.")  # doctest: +SKIP
    """

    via: str | None = None
    forward: Checkpoint | str | None = None
    backward: Checkpoint | str | None = None
    prefixes: tuple[str, ...] = ("", "")
    codes: tuple[str, ...] | None = None
    temperature: float = 0.7

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.temperature, Real) or not 0 <= self.temperature <= 10:
            raise TextAugError(f"temperature must be a number from 0 to 10, not {self.temperature!r}.")
        self._set(prefixes=as_tuple(self.prefixes), codes=self.codes and as_tuple(self.codes))
        for name, pair in ("prefixes", self.prefixes), ("codes", self.codes or ("", "")):
            if len(pair) != 2 or not all(isinstance(item, str) for item in pair):
                raise TextAugError(f"{name} takes two strings, one for each direction, not {pair!r}.")
        if self.forward and self.backward:
            pair = self.forward, self.backward
        elif self.lang and not (self.forward or self.backward):
            via = language_code(self.via or ("de" if self.lang == "en" else "en"))
            pair = MARIAN.format(self.lang, via), MARIAN.format(via, self.lang)
        else:
            raise TextAugError(
                "BackTranslate needs lang (such as lang='sv'), or both forward= and backward=."
            )
        self._set(forward=Checkpoint.load(pair[0]), backward=Checkpoint.load(pair[1]))

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        fixed = tokens.having(tokens.locked | f.ANCHOR | f.ENTITY)
        # Each run of fixed tokens, and each row's END, closes a stretch that may be empty.
        after = np.roll(fixed, 1)
        his = np.flatnonzero((fixed | tokens.having(f.END)) & ~(fixed & after))
        los = np.flatnonzero((after | np.roll(tokens.having(f.END), 1)) & ~(fixed & after))
        sentences = list(_sentences(tokens, los, his))

        rewritten = self._round_trip(sentences, draws)
        old, new = _joined(sentences, [s.stretches for s in sentences]), _joined(sentences, rewritten)
        edited = {}
        for row, stretches in new.items():
            for number, (before, text) in enumerate(
                zip(old[row], stretches, strict=True), bisect_left(los, tokens.first[row])
            ):
                if _TOKEN.findall(before) != _TOKEN.findall(text):
                    edited[number] = _spaced(text, tokens, los[number])
        which = np.fromiter(edited, np.int64)
        return Edits.of(los[which], his[which], Strings.of(edited.values()), fit=Fit.CONTEXT)

    def _round_trip(self, sentences: list[_Sentence], draws: Draws) -> list[list[str]]:
        there = Translator(Checkpoint.load(self.forward or ""), self.prefixes[0], self.codes)
        back = Translator(
            Checkpoint.load(self.backward or ""), self.prefixes[1], self.codes and self.codes[::-1]
        )
        wordy = [any(map(str.isalpha, "".join(sentence.stretches))) for sentence in sentences]
        texts = [
            " ".join(s.text.split()) if has_words else ""
            for s, has_words in zip(sentences, wordy, strict=True)
        ]
        row_seeds = (draws.uniform(0) * 2**53).astype(np.int64).tolist()
        seeds = [row_seeds[sentence.row] + len(text) for sentence, text in zip(sentences, texts, strict=True)]
        outputs = back(there(texts, seeds, self.temperature), seeds)
        return [
            (self._is_faithful(text, output) and realigned(sentence, output)) or sentence.stretches
            for sentence, text, output in zip(sentences, texts, outputs, strict=True)
        ]

    def _is_faithful(self, text: str, output: str) -> bool:
        """A model that lost a clause or began to repeat itself changed the length; nor may it add a "not"."""
        listed = frozenset() if "negations" in self.unprotect else negations(self.lang)
        counts = {sum(word in listed for word in _TOKEN.findall(t.lower())) for t in (text, output)}
        return bool(output) and len(text) / 2 <= len(output) <= 2 * len(text) + 5 and len(counts) == 1


def _sentences(tokens: Tokens, los: np.ndarray, his: np.ndarray) -> Iterator[_Sentence]:
    starts, ends = row_positions(tokens)
    by_row = np.searchsorted(los, tokens.first).tolist()
    for row, text in enumerate(tokens.batch.texts()):
        if not tokens.word_counts[row]:
            continue
        stretches: list[str] = []
        kept: list[str] = []
        done = 0
        for lo, hi in zip(
            los[by_row[row] : by_row[row + 1]], his[by_row[row] : by_row[row + 1]], strict=True
        ):
            if lo > tokens.first[row]:
                kept.append(text[done : ends[lo - 1]])
                done = ends[lo - 1]
            for t in range(max(lo, tokens.first[row] + 1), hi + 1):
                if _is_break(
                    text[max(0, ends[t - 1] - 3) : ends[t - 1]],
                    text[ends[t - 1] : starts[t]],
                    text[starts[t] : starts[t] + 1],
                ):
                    yield _Sentence(row, [*stretches, text[done : starts[t]]], kept)
                    stretches, kept, done = [], [], starts[t]
            stretches.append(text[done : starts[hi]])
            done = starts[hi]
        yield _Sentence(row, stretches, kept)


def _is_break(before: str, gap: str, after: str) -> bool:
    """Translation models are trained on single sentences, and know no line breaks or tabs."""
    ended = regex.search(r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']?$", before) and not after.islower()
    return bool(after and gap and (ended or gap != " "))


def realigned(sentence: _Sentence, output: str) -> list[str] | None:
    """The stretches of `output` around the sentence's kept parts, or None unless all are there in order."""
    source, cuts, place = sentence.text, [0], 0
    for stretch, part in zip(sentence.stretches, sentence.kept, strict=False):
        place += len(stretch)
        pieces = r"\s*".join(map(regex.escape, regex.findall(r"\w+|\S", part)))
        pattern = regex.compile(rf"(?<!\w){pieces}(?!\w)", regex.IGNORECASE)
        # Of two equal words, the span is the one that stands at the same place among them.
        before, after = list(pattern.finditer(source)), list(pattern.finditer(output))
        rank = sum(match.start() < place for match in before)
        if not pieces or len(before) != len(after) or rank == len(after) or after[rank].start() < cuts[-1]:
            return None
        cuts += after[rank].span()
        place += len(part)
    cuts.append(len(output))
    stretches = [output[start:end] for start, end in list(pairwise(cuts))[::2]]
    if any(
        bool(old.strip()) > bool(new)
        for old, new in zip(sentence.stretches[1:-1], stretches[1:-1], strict=True)
    ):
        return None  # two kept parts would run together
    stretches[0] = source[: len(sentence.stretches[0]) - len(sentence.stretches[0].lstrip())] + stretches[0]
    stretches[-1] += sentence.stretches[-1][len(sentence.stretches[-1].rstrip()) :]
    return stretches


def _joined(sentences: list[_Sentence], stretches: list[list[str]]) -> dict[int, list[str]]:
    """Each row's stretches: one that ends a sentence goes on into the next."""
    rows: dict[int, list[str]] = {}
    for sentence, (first, *rest) in zip(sentences, stretches, strict=True):
        row = rows.setdefault(sentence.row, [""])
        row[-1:] = row[-1] + first, *rest
    return rows


def _spaced(text: str, tokens: Tokens, lo: int) -> str:
    flags = tokens.flags[lo - 1]
    if tokens.batch.tokenized:
        spaced = "".join(f"{token} " for token in _TOKEN.findall(text))
        return spaced if flags & f.END else f" {spaced}"
    if flags & (f.URL | f.EMAIL) and tokens.flags[lo] & f.SPACED and text[:1].strip():
        return f" {text}"  # punctuation would join the address
    return text
