"""Keeping only the variants that still mean what their originals did."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import regex

from ..engine import Batch, Draws
from ..engine.compiled import Array
from ..errors import TextAugError, unknown
from ..inference.encoder import POOLINGS, classify
from ..lexicon import Checkpoint, encode
from ..lexicon.vectors.makers import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from ..lexicon.vectors.neighbours import unit
from ..schema.markers import MARKER, unfold_markers
from ..schema.sentences import sentences
from ..schema.sources import tables
from .base import MAX_COPIES, Augmenter
from .checks import check_integer

THRESHOLD = 0.9  # the EDDA paper's
MAX_REDRAWS = 100


@dataclass(frozen=True)
class Deviation:
    """How far variants have moved from their originals."""

    cosines: Array  # one for each variant
    threshold: float

    @property
    def count(self) -> int:
        """The variants below the threshold."""
        return int((self.cosines < self.threshold).sum())

    @property
    def share(self) -> float:
        return self.count / max(1, len(self.cosines))


def semantic_deviation(
    originals: Sequence[str | None],
    variants: Sequence[str | None],
    *,
    threshold: float = THRESHOLD,
    model: Checkpoint | str = MULTILINGUAL_ENCODER,
    layer: int | None = None,
    pooling: str = "mean",
) -> Deviation:
    """The cosine of each pair's encoder features. Entity markers are left out.

    Args:
        originals: The texts as they were.
        variants: One for each original.
        threshold: The cosine below which a variant counts as having strayed.
        model, layer, pooling: The encoder and its features.

    Returns:
        The `cosines`, with the `count` and the `share` of those below the threshold.

    Example:
        >>> ta.semantic_deviation(["It rains.", "It rains."], ["It rains.", "Prices rose."]).count
        1
    """
    if isinstance(originals, str) or len(originals) != len(variants):
        raise TextAugError("semantic_deviation takes two lists of texts, with one original for each variant.")
    pairs = np.array(
        [[regex.sub(MARKER, "", text or "") for text in side] for side in (originals, variants)], object
    )
    changed = pairs[0] != pairs[1]
    cosines = np.ones(len(changed))
    if changed.any():
        # In float32, so that a variant near the threshold falls on the same side in every batch.
        features = encode(pairs[:, changed].ravel().tolist(), model, layer=layer, pooling=pooling, exact=True)
        cosines[changed] = np.einsum("ij,ij->i", *np.split(unit(features), 2))
    return Deviation(cosines, threshold)


class SimilarityFilter(Augmenter):
    """Draw again while a variant strays too far from its original; in the end, keep the original.

    Args:
        threshold: The least cosine of the two texts' encoder features. By default 0.9, or no such test
            where `keep` or `classifier` is given.
        redraws: How many more variants a row may try.
        model, layer, pooling: The encoder and its features. By default a small sentence encoder's mean.
        keep: A function of an original and its variant, true if the variant may stay.
        classifier: A text classifier that must give both the same label: a Hub name, a folder, or a
            function from a list of texts to their labels.

    Example:
        >>> ta.SimilarityFilter(ta.RandomDelete(), keep=lambda old, new: "small" in new)("a very small dog")
        'a small dog'
    """

    augmenter: Augmenter = field(kw_only=False)
    threshold: float | None = None
    redraws: int = 3
    model: Checkpoint | str | None = None
    layer: int | None = None
    pooling: str = "mean"
    keep: Callable[[str, str], bool] | None = None
    classifier: Checkpoint | str | Callable[[list[str]], Sequence[Any]] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.augmenter, Augmenter):
            raise TextAugError(
                f"SimilarityFilter wraps an augmenter, such as RandomSwap(), not {self.augmenter!r}."
            )
        super().__post_init__()
        if self.threshold is None and (self.model or not (self.keep or self.classifier)):
            self._set(threshold=THRESHOLD)
        if self.threshold is not None:
            if not isinstance(self.threshold, Real) or not -1 <= self.threshold <= 1:
                raise TextAugError(f"threshold is a cosine, from -1 to 1, not {self.threshold!r}.")
            self._set(threshold=float(self.threshold), model=self._encoder)
        if self.pooling not in POOLINGS:
            raise unknown("pooling", self.pooling, POOLINGS)
        if not (self.keep is None or callable(self.keep)):
            raise TextAugError(f"keep takes a function of an original and its variant, not {self.keep!r}.")
        if not (self.classifier is None or callable(self.classifier)):
            self._set(classifier=Checkpoint.load(self.classifier))
        self._set(redraws=check_integer("redraws", self.redraws, high=MAX_REDRAWS))

    def run(self, batch: Batch, draws: Draws) -> Batch:
        # With no seed or p of its own, the filter's first draw is what the augmenter gives by itself.
        return super().run(batch, draws) if self.seed or self.p < 1 else self.rewrite(batch, draws)

    def rewrite(self, batch: Batch, draws: Draws) -> Batch:
        result, originals = batch, unfold_markers(batch).texts()
        for attempt in range(1 + self.redraws):
            drawn = self.augmenter.run(batch, draws.fork(attempt) if attempt else draws)
            variants = unfold_markers(drawn).texts()
            changed = [row for row in np.flatnonzero(draws.active) if variants[row] != originals[row]]
            verdicts = np.zeros(batch.size, np.int8)
            passed = self._passes([originals[row] for row in changed], [variants[row] for row in changed])
            verdicts[changed] = np.where(passed, 1, -1)
            result, draws = drawn.where(verdicts > 0, result), draws.only(verdicts < 0)
            if not draws.active.any():
                break
        return result

    def measure(self, data: Any, copies: int = 1) -> Deviation:
        """The deviation of the wrapped augmenter's variants of `data`, before any filtering."""
        augmenter = self.augmenter.on(**self.roles.declared()).ready_for(data)
        originals, variants = [], []
        for table in tables(data):
            schema = augmenter.schema_for(table.schema)
            for copy in range(check_integer("copies", copies, 1, MAX_COPIES)):
                originals += sentences(schema, table)
                variants += sentences(schema, augmenter.apply(table, copy=copy + 1))
        return self._deviation(originals, variants)

    def _passes(self, originals: list[str], variants: list[str]) -> Array:
        passed = np.ones(len(originals), bool)
        if self.keep:
            passed &= np.fromiter(map(self.keep, originals, variants), bool)
        if self.classifier and originals:
            passed &= np.fromiter(map(_same_label, self._labels(originals), self._labels(variants)), bool)
        if self.threshold is not None:
            passed &= self._deviation(originals, variants).cosines >= self.threshold
        return passed

    def _labels(self, texts: list[str]) -> Sequence[Any]:
        if not callable(self.classifier):
            return classify(texts, self.classifier or "")
        if len(labels := self.classifier(texts)) != len(texts):
            raise TextAugError(
                f"The classifier gave {len(labels)} labels for {len(texts)} texts. Give each one."
            )
        return labels

    def _deviation(self, originals: list[str], variants: list[str]) -> Deviation:
        threshold = THRESHOLD if self.threshold is None else self.threshold
        return semantic_deviation(
            originals,
            variants,
            threshold=threshold,
            model=self._encoder,
            layer=self.layer,
            pooling=self.pooling,
        )

    @property
    def _encoder(self) -> Checkpoint:
        english = {getattr(step, "lang", None) for step in self.walk()} - {None} == {"en"}
        return Checkpoint.load(self.model or (ENGLISH_ENCODER if english else MULTILINGUAL_ENCODER))


def _same_label(one: Any, other: Any) -> bool:
    """A transformers pipeline gives a score with each label, and that always differs."""
    return one["label"] == other["label"] if isinstance(one, dict) else np.array_equal(one, other)
