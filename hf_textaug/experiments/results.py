"""A study's findings as files."""

from dataclasses import asdict, fields
from pathlib import Path

import pyarrow as pa

from .. import versions
from ..io import write
from ..serialization import Format, damaged
from ..storage import atomic_write
from .findings import Findings
from .report import page
from .runs import Run

FILES = ("results.csv", "study.json", "report.html", "models.csv")
_COLUMNS = ("method", "fraction", "seed", "steps", "score")
_FORMAT = Format(
    versions.STUDY_FORMAT,
    {field.name: object for field in fields(Findings)},
    migrations={1: lambda saved: saved | {"rivals": {}, "commands": {}}},
)


class Study(Findings):
    """What `study` found. Print it for the tables.

    Attributes:
        runs: One for each method, fraction and seed.
        verdicts: For each method "helps", "hurts" or "no clear effect"; None with one seed.
        recommended: The method with the best dev scores.
        set_ups: Each model with its best method, its `score` and its `difference` from the reference.
        best: The one of them with the best dev scores. `commands[best.model]` trains it.

    Example:
        >>> quick = {"vectors": "none", "epochs": 1, "workers": 1, "progress": False}
        >>> found = ta.study("examples/reviews.csv", methods=["aeda"], models=[], seeds=1, output="found", **quick)
        >>> ta.Study.load("found").methods
        ['none', 'aeda']
    """

    def save(self, folder: str | Path) -> None:
        """Write results.csv, models.csv, study.json and report.html into `folder`."""
        table, stored, report, models = (Path(folder, name) for name in FILES)
        _FORMAT.write(stored, asdict(self))  # first, since it marks the folder as a study's
        with atomic_write(report) as draft:
            draft.write_text(page(self), encoding="utf-8")
        write(
            pa.table({name: [getattr(run, name) for run in self.runs] for name in _COLUMNS}),
            table,
            overwrite=True,
        )
        runs = [
            {"model": each.model} | {name: getattr(run, name) for name in _COLUMNS}
            for each in self.set_ups
            for run in each.runs
        ]
        write(pa.Table.from_pylist(runs), models, overwrite=True)

    @classmethod
    def load(cls, folder: str | Path) -> "Study":
        """The study that was saved in `folder`."""
        file = Path(folder, FILES[1])
        saved = _FORMAT.read(file)
        try:
            saved["rivals"] = {model: [Run(**run) for run in runs] for model, runs in saved["rivals"].items()}
            return cls([Run(**run) for run in saved.pop("runs")], **saved)
        except (TypeError, AttributeError) as error:
            raise damaged(file) from error
