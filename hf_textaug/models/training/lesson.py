"""What a run learns from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from datasets import Dataset

from ...augmenters import Compose
from ...data.augment import augment
from ...policy import Method
from ...schema import Schema
from ...schema.guess.names import LINEAGE
from ...schema.sources import as_table
from ...storage import digest
from ..inputs.examples import Examples
from .settings import Settings
from .teacher import Teacher

# A teacher labels variants until it has this many rows in all, and at most so many of each row.
TAUGHT_ROWS, TAUGHT_COPIES = 8000, 10


@dataclass(frozen=True)
class Lesson:
    """The rows, and how they are to be varied and learnt.

    Args:
        unlabelled: Plain rows, for a learner that finds their labels itself.
        extra: Plain rows whose labels are not the user's: a model's predictions, or the labels' own names.
        teacher: Its logits for every row are learnt beside the labels.
    """

    train: Dataset
    schema: Schema
    dev: Examples | None
    method: Method
    settings: Settings
    seed: int
    unlabelled: Examples | None = None
    extra: tuple[Examples, ...] = ()
    teacher: Teacher | None = None

    @cached_property
    def rows(self) -> Examples:
        return Examples(as_table(self.train), self.schema)

    def rows_and_copies(self) -> Examples:
        """The papers' protocol: the rows, and copies of them that are made once."""
        if not self.method:
            return self.rows
        # An augmenter given as an object varies with the run's seed too, and its old pool may hold dev rows.
        steps = [] if self.method.text is None else [self.method.text]
        augmenter = (
            Compose(steps, seed=self.seed).on(**self.schema.roles.declared()).fitted(self.train, self.schema)
        )
        rows = self.train.remove_columns([name for name in LINEAGE if name in self.train.column_names])
        copied = augment(rows, augmenter, copies=self.settings.copies, only_labels=self.settings.only_labels)
        return Examples(as_table(copied), self.schema)

    def variants_of(self, rows: Examples) -> Callable[[int, int], Examples]:
        """Gives the variant of each of `rows` for an epoch and a copy. Pools are filled from those rows."""
        assert self.method.text is not None
        text = self.method.text if rows is self.rows else self.method.text.unbound()
        augmenter = text.fitted(rows.table, rows.schema)

        def variants(epoch: int, copy: int) -> Examples:
            # Each seed has its own epochs, so that an augmenter given as an object varies between runs too.
            return Examples(
                augmenter.apply(rows.table, copy=copy, epoch=self.seed * 1000 + epoch), rows.schema
            )

        return variants

    def taught_by(self, teacher: Teacher, pool: Examples) -> "Lesson":
        """With the unlabelled rows, and variants of all the rows, under the teacher's labels."""
        extra = [teacher.labelled(pool)] if len(pool) else []
        if self.method.text is not None:
            sources = [self.rows, *extra]
            count = sum(map(len, sources))
            copies = min((TAUGHT_ROWS - count) // count, TAUGHT_COPIES)
            for variants in map(self.variants_of, sources):
                extra += [teacher.labelled(variants(0, copy + 2)) for copy in range(copies)]
        return replace(self, extra=tuple(extra), teacher=teacher)

    def digest(self) -> str:
        content = [rows and [rows.sentences, rows.targets] for rows in (self.rows, self.dev, *self.extra)]
        return digest(self.settings.digest, self.method.digest, self.seed, content)
