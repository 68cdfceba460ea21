"""Sentences that a model writes anew, with their entities and protected words found again in the result."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from numbers import Real
from typing import NamedTuple

import numpy as np
import regex

from ..engine import Batch, Draws, Edits, Fit, Strings, Tokens
from ..engine import flags as f
from ..errors import TextAugError
from ..lexicon import negations
from .contextual import row_positions
from .editor import Editor

_TOKEN = regex.compile(r"\w+(?:['’.,-]\w+)*|\S")


class Sentence(NamedTuple):
    """A sentence as stretches that may be rewritten, with a part that must be kept between each two."""

    row: int
    stretches: list[str]
    kept: list[str]

    @property
    def text(self) -> str:
        return "".join(part for pair in zip(self.stretches, [*self.kept, ""], strict=True) for part in pair)


class Rewriter(Editor, abstract=True):
    """An editor that has a model write each sentence anew, in `rewrites`."""

    temperature: float = 0.7

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.temperature, Real) or not 0 <= self.temperature <= 10:
            raise TextAugError(f"temperature must be a number from 0 to 10, not {self.temperature!r}.")

    def rewrites(self, sentences: list[Sentence], batch: Batch, seeds: list[int]) -> list[str]:
        """Each sentence anew, or "" for none."""
        raise NotImplementedError

    def fixed(self, tokens: Tokens) -> int:
        """The flags of the words that must be found again."""
        return tokens.locked

    def report(self, kept: int, asked: int) -> None:
        """It is told how many of a batch's rewrites were sound."""

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        fixed = tokens.having(self.fixed(tokens) | f.ANCHOR | f.ENTITY)
        # Each run of fixed tokens, and each row's END, closes a stretch that may be empty.
        after = np.roll(fixed, 1)
        his = np.flatnonzero((fixed | tokens.having(f.END)) & ~(fixed & after))
        los = np.flatnonzero((after | np.roll(tokens.having(f.END), 1)) & ~(fixed & after))
        sentences = list(_sentences(tokens, los, his))

        rewritten = self._rewritten(sentences, tokens.batch, draws)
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

    def _rewritten(self, sentences: list[Sentence], batch: Batch, draws: Draws) -> list[list[str]]:
        """Each sentence's new stretches, or its old ones where the rewrite is unsound."""
        wordy = [
            place for place, each in enumerate(sentences) if any(map(str.isalpha, "".join(each.stretches)))
        ]
        texts = [" ".join(sentences[place].text.split()) for place in wordy]
        row_seeds = (draws.uniform(0) * 2**53).astype(np.int64).tolist()
        seeds = [
            row_seeds[sentences[place].row] + len(text) for place, text in zip(wordy, texts, strict=True)
        ]
        outputs = self.rewrites([sentences[place] for place in wordy], batch, seeds) if wordy else []
        rewritten, kept = [sentence.stretches for sentence in sentences], 0
        for place, text, output in zip(wordy, texts, outputs, strict=True):
            if (
                output != text
                and self._is_faithful(text, output)
                and (found := realigned(sentences[place], output))
            ):
                rewritten[place], kept = found, kept + 1
        if wordy:
            self.report(kept, len(wordy))
        return rewritten

    def _is_faithful(self, text: str, output: str) -> bool:
        """A model that lost a clause or began to repeat itself changed the length; nor may it add a "not"."""
        listed = frozenset() if "negations" in self.unprotect else negations(self.lang)
        counts = {sum(word in listed for word in _TOKEN.findall(t.lower())) for t in (text, output)}
        return bool(output) and len(text) / 2 <= len(output) <= 2 * len(text) + 5 and len(counts) == 1


def _sentences(tokens: Tokens, los: np.ndarray, his: np.ndarray) -> Iterator[Sentence]:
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
                    yield Sentence(row, [*stretches, text[done : starts[t]]], kept)
                    stretches, kept, done = [], [], starts[t]
            stretches.append(text[done : starts[hi]])
            done = starts[hi]
        yield Sentence(row, stretches, kept)


def _is_break(before: str, gap: str, after: str) -> bool:
    """Translation models are trained on single sentences, and know no line breaks or tabs."""
    ended = regex.search(r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']?$", before) and not after.islower()
    return bool(after and gap and (ended or gap != " "))


def realigned(sentence: Sentence, output: str) -> list[str] | None:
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


def _joined(sentences: list[Sentence], stretches: list[list[str]]) -> dict[int, list[str]]:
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
