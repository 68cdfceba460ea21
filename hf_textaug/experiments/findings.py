"""What a study found."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

from .runs import Run
from .statistics import HELPS, HURTS, UNCLEAR, Estimate, judged

BASELINE = "none"
REFERENCE = "frozen"
_STANDINGS = {HELPS: "better", HURTS: "worse", UNCLEAR: "no clear difference"}


@dataclass(frozen=True)
class Comparison:
    """A method against the baseline, at one fraction or, with None, averaged over all of them."""

    method: str
    fraction: float | None
    difference: Estimate

    @property
    def verdict(self) -> str | None:
        return self.difference.verdict


@dataclass(frozen=True)
class SetUp:
    """A model with its method, at the largest fraction. `difference` is from the reference."""

    model: str
    method: str
    runs: list[Run]
    difference: Estimate | None = None

    @property
    def name(self) -> str:
        if self.model == REFERENCE:
            return "frozen embeddings with a linear model"
        return (
            self.model
            if self.method == BASELINE or self.model == self.method
            else f"{self.model} with {self.method}"
        )

    @property
    def score(self) -> float:
        return fmean(run.score for run in self.runs)

    @property
    def standing(self) -> str:
        if self.difference is None:
            return "the reference" if self.model == REFERENCE else ""
        return _STANDINGS.get(self.difference.verdict or "", "one seed gives no verdict")


@dataclass(frozen=True, repr=False)
class Findings:
    """The runs, and what they show. Scores go from 0 to 1."""

    runs: list[Run]
    model: str
    protocol: str
    lang: str | None
    test_rows: int
    shared_rows: list[int]  # test rows whose text is also among the training rows
    code: dict[str, str]  # the Python that applies each method
    examples: dict[str, list[list[str]]]  # for each method, some texts with a variant of each
    shared_dev_rows: list[int] = field(default_factory=list)  # given dev rows that training or test has too
    rivals: dict[str, list[Run]] = field(default_factory=dict)  # other models' runs, at the largest fraction
    commands: dict[str, str] = field(default_factory=dict)  # for each model, the one that trains its set-up

    @cached_property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(run.method for run in self.runs))

    @cached_property
    def fractions(self) -> list[float]:
        return sorted({run.fraction for run in self.runs})

    @cached_property
    def seeds(self) -> list[int]:
        return sorted({run.seed for run in self.runs})

    @property
    def metric(self) -> str:
        return self.runs[0].metric

    def select(self, method: str, fraction: float | None = None) -> list[Run]:
        return [run for run in self.runs if run.method == method and fraction in (None, run.fraction)]

    def _by_seed(self, method: str, fraction: float | None) -> list[float]:
        runs = self.select(method, fraction)
        return [fmean(run.score for run in runs if run.seed == seed) for seed in self.seeds]

    def score(self, method: str, fraction: float | None = None) -> Estimate:
        return Estimate.of(self._by_seed(method, fraction))

    def _compare(self, fractions: list[Any]) -> list[Comparison]:
        differences = {
            (method, fraction): Estimate.of(
                [
                    a - b
                    for a, b in zip(*(self._by_seed(m, fraction) for m in (method, BASELINE)), strict=True)
                ]
            )
            for fraction in fractions
            for method in self.methods
            if method != BASELINE
        }
        return [Comparison(*key, found) for key, found in judged(differences, self.test_rows).items()]

    @cached_property
    def overall(self) -> list[Comparison]:
        """Each method against the baseline. A seed's fractions are nested, so they count as one trial."""
        return self._compare([None])

    @cached_property
    def by_fraction(self) -> list[Comparison]:
        return self._compare(self.fractions)

    @property
    def verdicts(self) -> dict[str, str | None]:
        return {comparison.method: comparison.verdict for comparison in self.overall}

    @cached_property
    def recommended(self) -> str | None:
        """The method with the best mean dev score: the baseline in a tie, and None without dev rows."""
        dev = {m: [run.dev for run in self.select(m) if run.dev is not None] for m in self.methods}
        return max(dev, key=lambda m: (fmean(dev[m]), m == BASELINE)) if all(dev.values()) else None

    @cached_property
    def set_ups(self) -> list[SetUp]:
        """Each model with its best method, the reference first."""
        method = self.recommended or BASELINE
        runs = {**self.rivals, self.model: self.select(method, self.fractions[-1])}
        reference = {run.seed: run.score for run in runs.get(REFERENCE, ())}
        differences = {
            model: Estimate.of([run.score - reference[run.seed] for run in own])
            for model, own in runs.items()
            if reference and model != REFERENCE
        }
        found = judged(differences, self.test_rows)
        return [SetUp(model, own[0].method, own, found.get(model)) for model, own in runs.items()]

    @cached_property
    def best(self) -> SetUp | None:
        """The set-up with the best dev scores, over the seeds that all have; None without rivals or dev rows."""
        seeds = set.intersection(*({run.seed for run in each.runs} for each in self.set_ups))
        if not self.rivals or self.recommended is None:
            return None
        return max(
            self.set_ups, key=lambda each: fmean(run.dev or 0 for run in each.runs if run.seed in seeds)
        )

    @property
    def advice(self) -> str | None:
        if self.best is None:
            return None
        rows = f"{'all ' if self.fractions[-1] == 1 else ''}{self.best.runs[0].rows:,} rows"
        return f"Train {self.best.name}: from {rows} it scores {100 * self.best.score:.1f} ({self.metric})."

    def class_changes(self, method: str) -> dict[str, float]:
        """The change in each class's mean F1, at the largest fraction."""
        after, before = (self.select(name, self.fractions[-1]) for name in (method, BASELINE))
        return {
            name: fmean(run.per_class[name] for run in after) - fmean(run.per_class[name] for run in before)
            for name in before[0].per_class
        }

    def _model_lines(self) -> list[str]:
        if not self.rivals:
            return []
        lines = []
        if self.best:
            command = self.commands.get(self.best.model)
            lines = [str(self.advice), *([f"  {command}"] if command else []), ""]
        lines.append("Models, of which the dev rows choose the best")
        width = max(len(each.name) for each in self.set_ups)
        for each in self.set_ups:
            difference = each.difference.in_points() if each.difference else ""
            lines.append(f"  {each.name:{width}}  {100 * each.score:5.1f}  {difference:24}{each.standing}")
        return [*lines, ""]

    def __repr__(self) -> str:
        width = max(map(len, self.methods))
        lines = self._model_lines()
        lines.append(
            f"{self.metric} of {self.model} on {self.test_rows:,} test rows, {len(self.seeds)} seed(s)"
        )
        groups: list[tuple[str, float | None]] = [
            (f"{100 * fraction:g}% of the rows", fraction) for fraction in self.fractions
        ]
        if len(groups) > 1:
            groups.append(("All fractions", None))
        for title, fraction in groups:
            lines += ["", title, f"  {BASELINE:{width}}  {100 * self.score(BASELINE, fraction).mean:5.1f}"]
            lines += [
                f"  {c.method:{width}}  {100 * self.score(c.method, fraction).mean:5.1f}  "
                f"{c.difference.in_points():24}{c.verdict or 'one seed gives no verdict'}"
                for c in self.by_fraction + self.overall
                if c.fraction == fraction
            ]
        if self.recommended:
            lines += ["", f"Recommended, by dev scores: {self.recommended}"]
        if self.shared_rows:
            lines.append(
                f"{len(self.shared_rows):,} test row(s) also occur in training, which flatters all scores."
            )
        if self.shared_dev_rows:
            lines.append(f"{len(self.shared_dev_rows):,} dev row(s) also occur in training or test.")
        return "\n".join(lines)
