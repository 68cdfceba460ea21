"""Words that a masked language model finds fitting in their sentence."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..engine import Draws, Edits, Fit, Strings, Tokens
from ..engine import flags as f
from ..engine.compiled import Array
from ..errors import TextAugError, unknown
from ..lexicon import Checkpoint, Vectors, VectorSubstitutes, Word, WordLists, WordNet, WordNetSubstitutes
from ..lexicon.language import Language, folded, get_language
from ..lexicon.masked import Slot, predictions, vocabulary
from .checks import check_integer
from .words import WordEditor

ENGLISH_MODEL = "distilbert/distilbert-base-uncased"
MULTILINGUAL_MODEL = "google-bert/bert-base-multilingual-cased"
ACTIONS = "replace", "insert"
SOURCES = "model", "wordnet", "vectors"
MASKED_AT_ONCE = 0.25  # of a row's words; with more, too little is left to read
BEHIND_BEST, BEHIND_ORIGINAL = 2.0, 4.0  # how far a candidate's log-probability may fall short
OFFERED = 20  # candidates from WordNet or vectors for the model to rank


class ContextualWords(WordEditor):
    """Replace or insert whole words with a masked language model.

    Args:
        model: A Hub name or a folder; by default DistilBERT for English and multilingual BERT otherwise.
        action: "replace" or "insert".
        top_k: Draw among this many of the best candidates.
        candidates: Take them from the "model" itself, or have it rank those of "wordnet" or "vectors".
            Giving `wordnet` or `vectors` implies it.
        raw: Allow the model's stop words, names and opposites. Negations stay out.
        wordnet: A `WordNet` or its folder, to take candidates from.
        vectors: What `Vectors.load` takes, to take candidates from.
        lists: Your own stop words, banned words, opposites and lemmas.

    Example:
        >>> ta.ContextualWords(lang="en")("The doctor bought a new car for the long trip.")
        'The doctor bought a new vehicle for the long trip.'
    """

    model: Checkpoint | str | None = None
    action: str = "replace"
    top_k: int = 5
    candidates: str = "model"
    wordnet: WordNet | str | None = None
    vectors: Vectors | str | None = None
    raw: bool = False
    lists: WordLists | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.action not in ACTIONS:
            raise unknown("action", self.action, ACTIONS)
        if self.candidates not in SOURCES:
            raise unknown("source of candidates", self.candidates, SOURCES)
        if self.model is None and self.lang is None:
            raise TextAugError(
                "ContextualWords brings in words, so it needs lang (such as lang='sv') or a model."
            )
        model = self.model or (ENGLISH_MODEL if self.lang == "en" else MULTILINGUAL_MODEL)
        self._set(model=Checkpoint.load(model), top_k=check_integer("top_k", self.top_k, 1, 1000))

        given = {name for name in SOURCES[1:] if getattr(self, name) is not None or self.candidates == name}
        if len(given) + (self.action == "insert") > 1:
            raise TextAugError("Candidates come from wordnet or from vectors, and only for action='replace'.")
        if given and self.lang is None and not (self.wordnet or self.vectors):
            raise TextAugError(
                f"candidates={self.candidates!r} needs lang, or {self.candidates}= of your own."
            )
        if "wordnet" in given:
            self._set(candidates="wordnet", wordnet=WordNet.load(self.wordnet))
            self._offers([])  # refuses a language that the word net is not in
        elif given:
            source = Vectors.default(self.lang or "") if self.vectors is None else self.vectors
            self._set(candidates="vectors", vectors=Vectors.load(source, lang=self.lang))

    def choose(self, tokens: Tokens, draws: Draws) -> Edits:
        language, inserting = get_language(self.lang, self.lists), self.action == "insert"
        offers: dict[Word, list[str]] = {}
        if inserting:
            eligible = self.placed(tokens, tokens.gaps(), gaps=True) & tokens.in_editable_rows()
        else:
            eligible = self.eligible(tokens)
            words = _words(tokens, np.flatnonzero(eligible))
            if self.candidates == "model":
                eligible[eligible] = [
                    self.raw or not (language.is_fixed(folded(w.text)) or language.is_name(w)) for w in words
                ]
            else:
                offers = dict(zip(words, self._offers(words), strict=True))
                eligible[eligible] = [bool(offers[word]) for word in words]
        picks = np.sort(draws.pick(tokens.first, eligible, self.rate, tokens.word_counts))
        slots, words = _slots(tokens, picks, inserting), _words(tokens, picks)
        if offers:
            found = self._ranked(tokens.batch.texts(), slots, [[word.text, *offers[word]] for word in words])
        else:
            found = self._predicted(tokens, picks, slots, language)

        counts = np.array([len(options) for options in found], np.int64)
        turns = draws.turns(tokens.row[picks], picks - tokens.first[tokens.row[picks]], counts)
        texts = Strings.of(options[turn] for options, turn in zip(found, turns, strict=True) if options)
        picks = picks[counts > 0]
        return Edits.of(picks, picks + (not inserting), texts, fit=Fit.EXACT if inserting else Fit.WORD)

    def _offers(self, words: Sequence[Word]) -> list[list[str]]:
        shared = {"lang": self.lang, "top_k": OFFERED, "raw": self.raw, "lists": self.lists}
        if self.wordnet:
            return WordNetSubstitutes(wordnet=WordNet.load(self.wordnet), all_senses=True, **shared)(words)  # type: ignore[arg-type]
        return VectorSubstitutes(vectors=Vectors.load(self.vectors), **shared)(words)  # type: ignore[arg-type]

    def _predicted(
        self, tokens: Tokens, picks: Array, slots: list[Slot], language: Language
    ) -> list[list[str]]:
        """The model's own best words for each slot."""
        found: list[list[str]] = [[] for _ in slots]
        model, inserting = self._checkpoint, self.action == "insert"
        # An inserted word is held against both of its neighbours, a replacing one against the old word.
        here, before = _words(tokens, picks), _words(tokens, picks - inserting)
        for number, logits in predictions(model, tokens.batch.texts(), slots):
            words, ids = vocabulary(model, language, self.raw)
            scores, word = logits[0, ids], here[number]
            rivals = {folded(word.text), folded(before[number].text)} - {""}
            best = np.argpartition(-scores, min(len(ids) - 1, self.top_k + 30))[: self.top_k + 30]
            kept: dict[str, float] = {}
            for place in sorted(best.tolist(), key=lambda place: (-scores[place], place)):
                text = words[place].lower() if word.initial and not inserting else words[place]
                if folded(text) not in rivals and (self.raw or self._suits(text, rivals, language)):
                    kept.setdefault(text, scores[place])
                    if len(kept) == self.top_k:
                        break
            found[number] = self._near_best(kept)
        return found

    @staticmethod
    def _suits(text: str, rivals: set[str], language: Language) -> bool:
        lower = folded(text)
        return (
            not language.is_name(Word(text))
            and (not rivals or any(language.same_script(lower, rival) for rival in rivals))
            and not any(language.is_no_substitute(rival, lower) for rival in rivals)
        )

    def _ranked(self, texts: list[str], slots: list[Slot], offers: list[list[str]]) -> list[list[str]]:
        """Of each slot's offers, after the first, which is its own word, those that the model finds fitting."""
        # A word of several pieces needs as many masks, so a slot is asked once for each width.
        asked: dict[tuple[int, int], list[tuple[str, list[int]]]] = defaultdict(list)
        for number, words in enumerate(offers):
            for word, ids in zip(words, self._checkpoint.pieces(words), strict=True):
                if ids:
                    asked[number, len(ids)].append((word, ids))
        questions = list(asked)
        wide = [slots[n]._replace(width=width, turn=slots[n].turn * 1000 + width) for n, width in questions]
        scores: list[dict[str, float]] = [{} for _ in slots]
        for question, logits in predictions(self._checkpoint, texts, wide):
            shifted = logits - logits.max(axis=1, keepdims=True)
            chances = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
            for word, ids in asked[questions[question]]:
                scores[questions[question][0]][word] = float(chances[np.arange(len(ids)), ids].mean())
        found = []
        for (own, *others), scored in zip(offers, scores, strict=True):
            least = scored.get(own, -np.inf) - BEHIND_ORIGINAL
            found.append(self._near_best({w: scored[w] for w in others if scored.get(w, -np.inf) > least}))
        return found

    def _near_best(self, scores: dict[str, float]) -> list[str]:
        best = sorted(scores, key=lambda word: -scores[word])[: self.top_k]
        return [word for word in best if scores[word] >= scores[best[0]] - BEHIND_BEST]

    @property
    def _checkpoint(self) -> Checkpoint:
        return Checkpoint.load(self.model or "")


def _words(tokens: Tokens, which: Array) -> list[Word]:
    opening = tokens.flags[which] & f.OPENING == f.OPENING
    shown = tokens.flags[which] & f.ANCHOR == 0
    texts = iter(tokens.texts(which[shown]))
    return [
        Word(next(texts) if seen else "", None, first)
        for seen, first in zip(shown, opening.tolist(), strict=True)
    ]


def row_positions(tokens: Tokens) -> tuple[Array, Array]:
    """Where each token begins and ends in its row of `batch.texts()`."""
    starts, ends = tokens.positions()
    bases = np.append(0, starts[tokens.first[1:] - 1])[tokens.row]
    return starts - bases, ends - bases


def _slots(tokens: Tokens, picks: Array, gaps: bool) -> list[Slot]:
    starts, ends = row_positions(tokens)
    rows = tokens.row[picks]
    at_once = np.maximum(1, (MASKED_AT_ONCE * tokens.word_counts[rows]).astype(np.int64))
    # Neighbours take different turns, so that each is predicted with the other in sight.
    turns = (np.arange(len(picks)) - np.searchsorted(rows, rows)) % -(-np.bincount(rows)[rows] // at_once)
    columns = rows, starts[picks], (starts if gaps else ends)[picks], np.ones_like(rows), turns
    return list(map(Slot._make, np.column_stack(columns).tolist()))
