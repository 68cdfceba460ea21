"""How a model's score holds up when its input is perturbed."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..augmenters import Augmenter, Compose, Typos
from ..models import Classifier, Examples, without_paths
from ..policy import MethodParser
from ..schema.targets import Number
from .statistics import Estimate

_RESAMPLES, _EXAMPLES = 200, 3
_NORMAL = 1.96  # standard errors in a 95% interval
_MOST_ROWS = 5000  # the interval's resamples take no more, and are scaled to the true number


class Flip(NamedTuple):
    """A row that the model got right, and its variant that it got wrong."""

    text: str
    variant: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Outcome:
    """The score under one method. `change` is from the clean score, with its 95% interval over the rows."""

    score: float
    change: Estimate
    edited: int
    flipped: int
    examples: list[Flip]


@dataclass(frozen=True, repr=False)
class Robustness:
    """Print it for a table. `under` has an `Outcome` for each method's name."""

    metric: str
    clean: float
    under: dict[str, Outcome]

    def __repr__(self) -> str:
        width = max(map(len, ["clean", *self.under]))
        lines = [f"{'clean':{width}}  {100 * self.clean:5.1f}  {self.metric}"]
        for name, found in self.under.items():
            counts = f"{found.edited:,} rows edited, {found.flipped:,} became wrong"
            lines.append(f"{name:{width}}  {100 * found.score:5.1f}  {found.change.in_points():24}{counts}")
        for name, found in self.under.items():
            if found.examples:
                lines += ["", name]
            for flip in found.examples:
                lines += [f"  {flip.text!r}: {flip.before!r}", f"  {flip.variant!r}: {flip.after!r}"]
        return "\n".join(lines)


def robustness(
    classifier: Classifier | str,
    rows: Any,
    methods: Any = None,
    *,
    lang: str | None = None,
    metric: str | None = None,
    seed: int = 0,
    **roles: Any,
) -> Robustness:
    """Score a model on labelled rows as they are, and on one variant of each from every method.

    Args:
        classifier: A trained model, its folder or its name on the Hub.
        rows: Labelled rows that it was not trained on.
        methods: Names of text methods, augmenters, or a dict that names each. By default "typos",
            "change-case" and, for rows with entities, "mention-replace".
        lang: The text's language code; by default the one that the model was trained with.
        metric: By default the one that training used.
        seed: Another seed gives other variants.
        **roles: Which column is which, as for `Classifier.predict`.

    Returns:
        The `clean` score, and `under` each method its score, its change and some predictions that it flipped.

    Example:
        >>> rows = ta.read("examples/reviews.csv")
        >>> model = ta.models.fit(rows, settings=ta.models.Settings(vectors="none")).classifier
        >>> ta.robustness(model, rows, ["typos"]).under["typos"].edited
        24
    """
    model = classifier if isinstance(classifier, Classifier) else Classifier.load(classifier)
    clean = model.examples(rows, **roles).accepted()
    model.check(clean)
    score = model.target.metrics[metric := model.target.metric(metric or model.metric)]
    lang = lang or model.run.get("settings", {}).get("lang")
    perturbations = _perturbations(methods, clean, lang, seed)
    before, under = model.decoded(clean), {}
    for name, augmenter in perturbations.items():
        variants = Examples(augmenter.apply(clean.table, copy=1), clean.schema)
        after = model.decoded(variants)
        change = _change(score, (before, clean.targets), (after, variants.targets))
        flipped = [
            Flip(
                clean.sentences[row],
                variants.sentences[row],
                *map(model.target.spelled, (before[row], after[row])),
            )
            for row in range(len(clean))
            if _is_right(model, before[row], clean.targets[row])
            > _is_right(model, after[row], variants.targets[row])
        ]
        shortest = sorted(flipped, key=lambda flip: len(flip.text))[:_EXAMPLES]
        edited = sum(old != new for old, new in zip(clean.sentences, variants.sentences, strict=True))
        under[name] = Outcome(score(after, variants.targets).score, change, edited, len(flipped), shortest)
    return Robustness(metric, score(before, clean.targets).score, under)


def _perturbations(methods: Any, rows: Examples, lang: str | None, seed: int) -> dict[str, Augmenter]:
    if methods is None:
        entities = rows.schema.relation or rows.schema.required_target().finds_entities
        methods = ["typos", "change-case", *["mention-replace"] * entities]
    if not isinstance(methods, dict):
        listed = methods.split(",") if isinstance(methods, str) else methods
        methods = {
            without_paths(each): each for each in (listed if isinstance(listed, list | tuple) else [listed])
        }
    found = {}
    for name, method in methods.items():
        # Text in another case does not spare its names.
        settings = {
            "lang": lang,
            "seed": seed,
            "unprotect": ("entities",) if method == "change-case" else None,
        }
        parser = MethodParser(
            rows.table, lambda: rows.schema, {}, settings, no_embeddings="which only training has"
        )
        text = (parser.parse(method).text or Compose([])).on(**rows.schema.roles.declared())
        # A slip changes no label, and does not spare the word that decides it, so it is given no cues.
        slips = any(isinstance(step, Typos) for step in text.walk())
        found[name] = text.fitted(rows.table, rows.schema, cues=not slips)
    return found


def _is_right(model: Classifier, predicted: Any, true: Any) -> bool:
    """A number is right within half a standard deviation of the training rows'."""
    if isinstance(model.target, Number):
        return abs(predicted - true) <= model.target.scale / 2
    return sorted(predicted) == sorted(true) if model.task in ("multi-label", "spans") else predicted == true


def _change(score: Any, *sides: tuple[list[Any], list[Any]]) -> Estimate:
    """The second side's score less the first's, with the spread that resampling the rows gives it."""

    def difference(rows: Any) -> float:
        first, second = (score(*([values[row] for row in rows] for values in side)).score for side in sides)
        return second - first

    count = len(sides[0][0])
    taken = min(count, _MOST_ROWS)
    draws = [difference(rows) for rows in np.random.default_rng(0).integers(count, size=(_RESAMPLES, taken))]
    mean, reach = difference(range(count)), _NORMAL * float(np.std(draws)) * (taken / count) ** 0.5
    return Estimate(mean, mean - reach, mean + reach)
