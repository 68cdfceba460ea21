"""A stronger model, whose predictions a smaller one learns from."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from ...cache import KeyValueCache
from ...cache.store import source_key
from ...errors import MissingResource, TextAugError
from ...inference.checkpoint import Checkpoint
from ...inference.device import fast_autocast
from ...schema import Schema
from ...schema.targets import Number, PerWord
from ...storage import digest
from ..classifier import Classifier
from ..folders import holds_model
from ..inputs.examples import Examples
from .processes import Processes
from .unlabelled import plain_rows, with_labels

_CHUNK = 512  # rows between two writes to the cache


def is_trained(source: str | Path) -> bool:
    """Whether this is a classifier, and not an encoder that has yet to learn the labels."""
    if holds_model(Path(source)):
        return True
    try:
        architectures = Checkpoint(source).config().architectures or ()
    except MissingResource as error:
        raise MissingResource(f'{error} A teacher is "auto", a classifier or an encoder.') from error
    return any(name.endswith("Classification") for name in architectures)


@dataclass(frozen=True)
class Teacher:
    """The classifier in `folder`, seen through the labels of a student with the schema `student`."""

    folder: Path
    student: Schema
    progress: bool = False
    alone: bool = True  # otherwise a launcher's processes share the rows

    def __post_init__(self) -> None:
        def kind(schema: Schema) -> str:
            target = schema.required_target()
            subject = "a pair" if len(schema.texts) > 1 else "one text"
            return f"{'tags' if isinstance(target, PerWord) else target.task} for {subject}"

        own = self.classifier.schema
        if kind(own) != kind(self.student) or (own.relation and not self.student.relation):
            raise TextAugError(
                f"The teacher gives {kind(own)}{' with two entities' if own.relation else ''}, and these rows "
                f'have {kind(self.student)}. Choose another teacher, or "auto".'
            )
        _ = self._outputs

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier.load(self.folder)

    @cached_property
    def digest(self) -> str:
        return digest(source_key(self.folder))

    @cached_property
    def _outputs(self) -> list[int]:
        """The teacher's output for each of the student's. It may know more labels, but not fewer."""
        target, known = self.student.required_target(), self.classifier.target.names
        if isinstance(target, Number):
            return [0]
        if missing := [name for name in target.names if name not in known]:
            shown = ", ".join(map(repr, known[:8])) + (", ..." if len(known) > 8 else "")
            raise TextAugError(
                f"The teacher lacks the label {missing[0]!r}; its own are {shown}. Spell the rows' labels as it "
                'does, or choose the teacher "auto".'
            )
        return list(map(known.index, target.names))

    def logits(self, rows: Examples) -> list[np.ndarray]:
        """For rows of any layout. They are kept on disk, so that no row is labelled twice."""
        plain = plain_rows(rows, self.student)
        keys = [json.dumps(row) for row in plain.table.to_pylist()]
        places = {key: place for place, key in enumerate(keys)}
        processes = Processes.joined(self.alone)
        hidden = None if self.progress and not processes.rank else True  # None: unless on a terminal
        with tqdm(
            desc="Teacher", total=len(places) // processes.count, unit="row", disable=hidden, leave=False
        ) as bar:

            def compute(chunk: list[str]) -> list[bytes]:
                some = Examples(plain.table.take([places[key] for key in chunk]), plain.schema)
                with fast_autocast():
                    found = self.classifier.predictor.logits(some)
                bar.update(len(chunk))
                return [row.astype(np.float32).tobytes() for row in found]

            by_length = sorted(places, key=len)  # so that a chunk needs little padding

            def labelled(numbers: range) -> list[bytes]:
                own = [by_length[number] for number in numbers]
                found = KeyValueCache("soft-labels", self.digest).get_or_compute(own, compute, _CHUNK)
                return [found[key] for key in own]

            stored = dict(zip(by_length, processes.shared(labelled, len(by_length)), strict=True))
        width = len(self.classifier.labels)
        shape = (-1, width) if isinstance(self.student.target, PerWord) else (width,)
        return [np.frombuffer(stored[key], np.float32).reshape(shape)[..., self._outputs] for key in keys]

    def labelled(self, rows: Examples) -> Examples:
        """The rows as plain rows, with the teacher's predictions as their labels."""
        values = list(map(self.student.required_target().decode, self.logits(rows)))
        return with_labels(plain_rows(rows, self.student), values, self.student)
