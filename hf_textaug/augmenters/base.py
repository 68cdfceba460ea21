"""What every augmenter is: frozen settings, a way to rewrite a batch, and a schema to apply it by."""

import copy as copying
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, dataclass_transform

import pyarrow as pa

from .. import serialization, versions
from ..engine import Batch, Draws
from ..errors import TextAugError, rows_from
from ..schema import Roles, Rows, Schema
from ..schema.calls import Call
from ..schema.markers import excerpt
from ..schema.sources import bounded, tables
from ..storage import digest
from . import saving
from .checks import check_integer, check_share
from .cue_counts import CueCollector
from .cues import Cues

MAX_DEPTH = 16
MAX_COPIES = 1000


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(field,))
class _Settings:
    """Each subclass becomes a frozen dataclass with keyword-only fields."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, kw_only=True, repr=False, eq=False)

    def _set(self, **values: Any) -> None:
        """Give settings their final form in `__post_init__`, or what was learnt in `fit`."""
        self.__dict__.update(values)


class Augmenter(_Settings):
    """The base of all augmenters. A subclass declares its settings as fields and implements `rewrite`.

    Args:
        p: The chance that a row is edited at all.
        seed: With the row, the copy number and the epoch, it decides every draw.

    Attributes:
        roles: What was declared about the columns, with `on`.
        schema: What the columns meant in the rows that it was fitted on, or None.
        cues: The words and parts that decided those rows' labels, or None.

    Example:
        >>> ta.RandomSwap()("a very small dog")
        'small very a dog'
    """

    p: float = 1.0
    seed: int = 0

    registry: ClassVar[dict[str, type["Augmenter"]]] = {}
    roles = Roles()
    schema = None  # type: Schema | None
    cues = None  # type: Cues | None

    def __init_subclass__(cls, abstract: bool = False) -> None:
        super().__init_subclass__()
        taken = Augmenter.registry.get(cls.__name__)
        if taken and taken.__module__ != cls.__module__ and taken.__module__.startswith(__package__):
            raise TextAugError(f"{cls.__name__} is a built-in augmenter. Give your class another name.")
        if not abstract:
            Augmenter.registry[cls.__name__] = cls

    def __post_init__(self) -> None:
        self._set(p=check_share("p", self.p), seed=check_integer("seed", self.seed, low=-(2**63), high=2**64))
        if self._depth() > MAX_DEPTH:
            raise TextAugError(f"Pipelines nest at most {MAX_DEPTH} deep. List the steps in one Compose.")
        if len({part.roles.relabel for part in self.parts()}) > 1:
            raise TextAugError(
                "relabel holds for every edit of a pipeline, but these steps differ in it. Put .on(relabel=...) on "
                "the whole pipeline, or augment with each step by itself."
            )
        for part in self.parts():  # a pipeline has one schema, wherever it was declared
            declared = part.roles.declared()
            if any(self.roles.declared().get(role, value) != value for role, value in declared.items()):
                raise TextAugError(
                    "The steps name different columns with .on(). Name them once, as in "
                    ".on(text=[first, second]), or map each column by itself."
                )
            self._set(roles=self.roles.updated(**declared), schema=self.schema or part.schema)
            self._set(cues=self.cues or part.cues)

    def rewrite(self, batch: Batch, draws: Draws) -> Batch:
        """The batch with its active rows edited."""
        raise NotImplementedError

    def run(self, batch: Batch, draws: Draws) -> Batch:
        """`rewrite`, under this augmenter's own `seed` and `p`. One augmenter calls another through this."""
        draws = draws.fork(self._salt)
        return self.rewrite(batch, draws if self.p == 1 else draws.only(draws.uniform(-1) < self.p))

    @cached_property
    def _salt(self) -> int:
        return int(digest(type(self).__name__, self.seed)[:15], 16)

    # Calling

    def __call__(self, data: Any, *from_map: Any, copy: int = 0, epoch: int = 0) -> Any:
        """A variant of a string, a list of strings, a row, a batch or a table, in the same form.

        Args:
            data: What to edit.
            *from_map: What `map` adds. With `with_indices=True`, errors give a row's true number. With
                `with_split=True`, only the training split is edited.
            copy: Another number gives another variant.
            epoch: The same, for fresh variants in each pass over the rows.

        Example:
            >>> ta.RandomDelete()({"text": "a very small dog", "label": 1})
            {'text': 'a very dog', 'label': 1}
        """
        if type(copy) is not int or type(epoch) is not int or not 0 <= copy | epoch < 2**32:
            copy, epoch = check_integer("copy", copy, high=2**32), check_integer("epoch", epoch, high=2**32)
        try:
            return self._call(copy, epoch).on(data, from_map)
        except UnicodeEncodeError as error:
            raise TextAugError(
                f"{excerpt(error.object)} holds half of a surrogate pair, as a cut-off emoji leaves. Remove it."
            ) from None

    def _call(self, copy: int, epoch: int) -> Call:
        run = self.run if self.cues is None else self._run_with_cues
        return Call(run, self.schema_for, self.roles, copy, epoch, self._keeps_articles)

    def _run_with_cues(self, batch: Batch, draws: Draws) -> Batch:
        return self.run(batch._replace(cues=self.cues), draws)

    @cached_property
    def _keeps_articles(self) -> bool:
        return any(
            getattr(step, "lang", None) == "en" and getattr(step, "grammar", True) for step in self.walk()
        )

    def variants(self, text: Any, count: int, *, epoch: int = 0) -> list[Any]:
        """Copies 1 to `count` of a text or a row, the same that `augment` makes.

        Example:
            >>> ta.RandomDelete().variants("a very small dog", 2)
            ['a small dog', 'very small dog']
        """
        count = check_integer("count", count, high=MAX_COPIES)
        return [self(text, copy=number + 1, epoch=epoch) for number in range(count)]

    def apply(self, table: pa.Table, *, copy: int = 0, epoch: int = 0) -> pa.Table:
        """A variant of each row of an Arrow table."""
        return self._call(copy, epoch).on_table(table)

    # Columns

    def on(self, **roles: Any) -> Self:
        """A copy that is told which column is which. Whatever is left out is found by name and type.

        Args:
            **roles: `text` (one column or several), `tokens`, `tags`, `spans`, `per_token`, `turns`, `label`,
                `task`, `id`, `pos_tags`, `passthrough`, `edits`, `relabel`, `features`, `class_names` and
                `tokenizer`.

        Example:
            >>> ta.RandomSwap().on(text=["title", "body"])({"title": "big storm", "body": "roads closed"})
            {'title': 'storm big', 'body': 'closed roads'}
        """
        bound = copying.deepcopy(self)
        bound._set(roles=self.roles.updated(**roles))
        return bound

    def unbound(self) -> Self:
        """A copy that has forgotten which column is which, for rows in another layout."""
        free = copying.deepcopy(self)
        for step in free.walk():
            roles = Roles(tokenizer=step.roles.tokenizer, relabel=step.roles.relabel)
            step._set(roles=roles, schema=None, _last_schema=None)
        return free

    def schema_for(self, columns: pa.Schema) -> Schema:
        """The schema by which it edits a table with these columns. No value has a say, so no batch has."""
        last = self.__dict__.get("_last_schema")
        if last is None or not columns.equals(last[0], check_metadata=True):
            last = self.__dict__["_last_schema"] = columns, self._schema_of(columns, self.schema)
        return last[1]

    def _schema_of(self, data: Any, known: Schema | None) -> Schema:
        roles = {"relabel": None, **self.roles.declared()}  # no earlier schema may bring it back
        return known.applied_to(data, **roles) if known else Schema.infer(data, **roles)

    # Fitting

    def parts(self) -> list["Augmenter"]:
        """The augmenters among this one's settings."""
        values = (v if isinstance(v, tuple) else (v,) for v in self.settings().values())
        return [value for group in values for value in group if isinstance(value, Augmenter)]

    def walk(self) -> Iterator["Augmenter"]:
        """This augmenter and all those within it."""
        yield self
        for part in self.parts():
            yield from part.walk()

    def _depth(self) -> int:
        return 1 + max((part._depth() for part in self.parts()), default=0)

    @property
    def uses_cues(self) -> bool:
        """Whether this step itself has any use for label cues."""
        return False

    def collector(self) -> Any:
        """For an augmenter with a pool: an object whose `add(batch, active)` and `finish()` fill it."""

    @property
    def needs_fit(self) -> bool:
        return any(part.needs_fit for part in self.parts())

    def fit(self, data: Any, schema: Schema | None = None, *, cues: bool = True) -> Self:
        """Learn the columns, the label cues and the pools. It changes this augmenter, and returns it.

        Args:
            data: A data set; of a `DatasetDict`, only `train` is read.
            schema: That of `data`, if it is known already.
            cues: With False, it learns none.

        Example:
            >>> ta.MentionReplace().fit(ta.read("examples/relations.jsonl")).schema.task
            'relation'
        """
        self._set(schema=self._schema_of(data, schema), _last_schema=None)
        self._set(cues=self._cues_of(data) if cues else None)
        if collectors := [collector for step in self.walk() if (collector := step.collector())]:
            self._feed(collectors, tables(data))
        for collector in collectors:
            collector.finish()
        return self

    def _cues_of(self, data: Any) -> Cues | None:
        if not (self.schema and self.schema.label and any(step.uses_cues for step in self.walk())):
            return None
        collector = CueCollector(numeric=self.schema.task == "number")
        self._feed([collector], bounded(data))
        return collector.cues()

    def _feed(self, collectors: list[Any], parts: Iterable[pa.Table]) -> None:
        done = 0
        for table in parts:
            with rows_from(done):
                for batch, active in Rows(self.schema_for(table.schema), table).editable():
                    for collector in collectors:
                        collector.add(batch._replace(cues=self.cues), active)
            done += len(table)

    def fitted(self, data: Any, schema: Schema | None = None, *, cues: bool = True) -> Self:
        """A copy that is fitted on these rows and no others; see `fit`."""
        return copying.deepcopy(self).fit(data, schema, cues=cues)

    def ready_for(self, data: Any) -> Self:
        """A copy that knows the schema of `data` and its cues, and is fitted on it if it has no pools yet."""
        if self.needs_fit:
            return self.fitted(data)
        ready = copying.copy(self)
        ready._set(schema=self._schema_of(data, self.schema))
        if self.schema is None:  # one that was fitted keeps what it has learnt
            ready._set(cues=ready._cues_of(data))
        return ready

    # Identity and saving

    def settings(self) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    def with_settings(self, **changes: Any) -> Self:
        """A copy with other settings, and the same roles, schema and cues."""
        changed = replace(self, **changes)
        changed._set(roles=self.roles, schema=self.schema, cues=self.cues)
        return changed

    def __getstate__(self) -> dict[str, Any]:
        # `datasets` hashes this: so it has the versions, and nothing that is filled in on use.
        return {
            **self.settings(),
            "roles": self.roles,
            "schema": self.schema,
            "cues": self.cues,
            "_made_by": versions.fingerprint(),
        }

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        self.__dict__.update(state)

    @property
    def digest(self) -> str:
        """Differs whenever the output might."""
        return digest(versions.fingerprint(), saving.describe(self))

    def __repr__(self) -> str:
        shown = (s for s in fields(self) if s.repr and getattr(self, s.name) != s.default)
        arguments = []
        for setting in sorted(shown, key=lambda s: (s.kw_only is True, s.name in ("p", "seed"))):
            value = _literal(getattr(self, setting.name))
            arguments.append(f"{setting.name}={value}" if setting.kw_only else value)
        call = f"{type(self).__name__}({', '.join(arguments)})"
        roles = [f"{role}={_literal(value)}" for role, value in self.roles.declared().items()]
        return f"{call}.on({', '.join(roles)})" if roles else call

    def save_pretrained(self, folder: str | Path) -> None:
        """Write the settings, schema, pools and resources as JSON and safetensors, with a card.

        Args:
            folder: It is made if need be. Other files in it stay.

        Example:
            >>> ta.Typos(rate=0.2).save_pretrained("typos")
            >>> ta.Augmenter.from_pretrained("typos")
            Typos(rate=0.2)
        """
        saving.save(self, Path(folder))

    @classmethod
    def from_pretrained(cls, source: str | Path, **hub_options: Any) -> Self:
        """Load what `save_pretrained` wrote. No code is run.

        Args:
            source: A folder or a Hub repository.
            **hub_options: `subfolder`, and those of `snapshot_download`, such as `revision` and `token`.
        """
        loaded, learnt = saving.load(source, Augmenter.registry, **hub_options)
        if not isinstance(loaded, cls):
            raise TextAugError(f"{source} holds a {type(loaded).__name__}. Use Augmenter.from_pretrained.")
        loaded._set(**learnt)
        return loaded

    def push_to_hub(self, repo_id: str, *, private: bool | None = None, token: str | None = None) -> str:
        """Upload what `save_pretrained` writes, and return the commit's address.

        Args:
            repo_id: Such as "me/my-pipeline".
            private: Whether a new repository is private. With True, a public one is refused.
            token: By default that of `hf auth login`.
        """
        return serialization.push(self.save_pretrained, repo_id, private, token).commit_url


def _literal(value: Any) -> str:
    return repr(list(value) if isinstance(value, tuple) else value)
