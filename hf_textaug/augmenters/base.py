"""What every augmenter is: frozen settings, a way to rewrite a batch, and many ways to be called."""

import copy as copying
from collections.abc import Iterator, Mapping
from dataclasses import Field, dataclass, field, fields
from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, Self, dataclass_transform

import pyarrow as pa

from ..engine import Batch, Draws, Notes, Strings
from ..errors import TextAugError, rows_from
from ..schema import Layout, Roles, Rows
from ..schema.layout import class_names
from ..schema.markers import excerpt, fold_markers, unfold_markers
from ..schema.records import update_records
from ..schema.rows import Labels, check_lengths
from ..schema.sources import BATCH_ROWS, tables
from ..storage import digest
from . import saving

# Raise this whenever a seed's output changes, so that caches of the old output are not reused.
BEHAVIOUR_VERSION = 1
MAX_DEPTH = 16
MAX_COPIES = 1000
_NO_NOTES = Notes()


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(field,))
class _Settings:
    """Each subclass becomes a frozen dataclass with keyword-only fields."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, kw_only=True, repr=False, eq=False)

    def _set(self, **values: Any) -> None:
        """Give settings their final form, in `__post_init__`."""
        self.__dict__.update(values)


class Augmenter(_Settings):
    """The base of all augmenters. A subclass declares its settings as fields and implements `rewrite`.

    Args:
        p: The chance that a row is edited at all.
        seed: With the row, the copy number and the epoch, it decides every draw.
    """

    p: float = 1.0
    seed: int = 0

    registry: ClassVar[dict[str, type["Augmenter"]]] = {}
    roles = Roles()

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
        for part in self.parts():  # a pipeline has one layout, wherever it was declared
            declared = part.roles.declared()
            if any(self.roles.declared().get(role, value) != value for role, value in declared.items()):
                raise TextAugError("The steps name different columns with .on(). Map each column by itself.")
            self._set(roles=self.roles.updated(**declared))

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

    def __call__(self, data: Any, indices: Any = None, *, copy: int = 0, epoch: int = 0) -> Any:
        """A variant of a string, a list of strings, a row, a batch or a table, in the same form.

        `indices`, which `map(with_indices=True)` passes, only numbers the rows in errors.
        """
        if type(copy) is not int or type(epoch) is not int or not 0 <= copy | epoch < 2**32:
            copy, epoch = check_integer("copy", copy, high=2**32), check_integer("epoch", epoch, high=2**32)
        try:
            return self._call(data, indices, copy, epoch)
        except UnicodeEncodeError as error:
            raise TextAugError(
                f"{excerpt(error.object)} holds half of a surrogate pair, as a cut-off emoji leaves. Remove it."
            ) from None

    def _call(self, data: Any, indices: Any, copy: int, epoch: int) -> Any:
        if isinstance(data, str) and not self.roles.tokenizer:
            return self._one(data, copy, epoch)
        if data is None or isinstance(data, str):
            return self([data], copy=copy, epoch=epoch)[0]
        if type(data).__name__ in ("Column", "Series", "ndarray"):
            data = [text if text == text else None for text in data]  # NaN is a missing text
        if isinstance(data, list | tuple) and all(isinstance(text, str | None) for text in data):
            table = pa.table({"text": pa.array(data, pa.large_string())})
            layout = Layout(table.schema, Roles(tokenizer=self.roles.tokenizer))
            return self._columns(table, copy, epoch, layout)["text"].to_pylist()
        with rows_from((indices[0] if isinstance(indices, list) else indices) or 0):
            if isinstance(data, pa.Table):
                return self.apply(data, copy=copy, epoch=epoch)
            return update_records(data, self.roles, lambda table: self._columns(table, copy, epoch))

    def variants(self, text: Any, count: int, *, epoch: int = 0) -> list[Any]:
        """Copies 1 to `count`, the same that `augment` makes."""
        return [
            self(text, copy=n + 1, epoch=epoch) for n in range(check_integer("count", count, high=MAX_COPIES))
        ]

    def apply(self, table: pa.Table, *, copy: int = 0, epoch: int = 0) -> pa.Table:
        """A variant of each row of an Arrow table."""
        for name, values in self._columns(table, copy, epoch).items():
            if (index := table.schema.get_field_index(name)) < 0:
                table = table.append_column(name, values)
            else:
                table = table.set_column(index, table.field(index).with_type(values.type), values)
        return table

    def _one(self, text: str, copy: int, epoch: int, notes: Notes = _NO_NOTES) -> str:
        """The short way for a single string, which has no annotation in another column."""
        strings = Strings.of((text,))
        check_lengths(strings)
        batch, marked = Batch(*strings, notes=notes), "<" in text
        edited = self.run(fold_markers(batch) if marked else batch, Draws.of(*strings, copy, epoch))
        return (unfold_markers(edited) if marked else edited).data.tobytes().decode()

    def _columns(
        self, table: pa.Table, copy: int, epoch: int, layout: Layout | None = None
    ) -> dict[str, Any]:
        layout, parts = layout or self.layout(table.schema), []
        if len(table) == 1 and layout.bare and (text := table[layout.text][0].as_py()) is not None:
            edited = self._one(text, copy, epoch, Labels(layout, table))
            return {layout.text: pa.array([edited], layout.types[layout.text])}
        for start in range(0, max(len(table), 1), BATCH_ROWS):
            with rows_from(start):
                rows = Rows(layout, table.slice(start, BATCH_ROWS))
                parts.append(rows.columns(self.run(rows.batch, Draws.of(*rows.identity, copy, epoch))))
        if len(parts) == 1:
            return parts[0]
        starts = range(0, len(table), BATCH_ROWS)
        return {
            name: pa.chunked_array(
                part[name] if name in part else table[name].slice(start, BATCH_ROWS).combine_chunks()
                for part, start in zip(parts, starts, strict=True)
            )
            for name in dict.fromkeys(name for part in parts for name in part)
        }

    # Columns

    def on(self, **roles: Any) -> Self:
        """A copy that knows which column is which; see `Roles`. `features=` names a stream's numbered tags."""
        bound = copying.deepcopy(self)
        bound._set(roles=self.roles.updated(**roles))
        return bound

    def layout(self, schema: pa.Schema) -> Layout:
        last = self.__dict__.get("_last_layout")
        if last is None or not schema.equals(last[0], check_metadata=True):
            last = self.__dict__["_last_layout"] = schema, Layout(schema, self.roles)
        return last[1]

    # Fitting

    def parts(self) -> list["Augmenter"]:
        """The augmenters among this one's settings."""
        values = (v if isinstance(v, tuple) else (v,) for v in self.settings().values())
        return [value for group in values for value in group if isinstance(value, Augmenter)]

    def walk(self) -> Iterator["Augmenter"]:
        yield self
        for part in self.parts():
            yield from part.walk()

    def _depth(self) -> int:
        return 1 + max((part._depth() for part in self.parts()), default=0)

    def collector(self) -> Any:
        """For an augmenter with a pool: an object whose `add(batch)` and `finish()` fill it."""

    @property
    def needs_fit(self) -> bool:
        return any(part.needs_fit for part in self.parts())

    def fit(self, data: Any) -> Self:
        """Fill the pools from these rows; of a `DatasetDict`, from `train` alone."""
        collectors = [collector for step in self.walk() if (collector := step.collector())]
        done = 0
        for table in tables(data) if collectors else ():
            if not done and (names := class_names(table.schema)):
                # A stream of the same rows will lack the names.
                self._set(roles=self.roles.updated(class_names=names))
            with rows_from(done):
                batch = Rows(self.layout(table.schema), table).batch
                for collector in collectors:
                    collector.add(batch)
            done += len(table)
        for collector in collectors:
            collector.finish()
        return self

    def fitted(self, data: Any) -> Self:
        """A copy whose pools hold these rows and no others."""
        return copying.deepcopy(self).fit(data)

    # Identity and saving

    def settings(self) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    def __getstate__(self) -> dict[str, Any]:
        # `datasets` hashes this: so it has the version, and nothing that is filled in on use.
        return {**self.settings(), "roles": self.roles, "_behaviour": BEHAVIOUR_VERSION}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        self.__dict__.update(state)

    @property
    def digest(self) -> str:
        """Differs whenever the output might."""
        return digest(BEHAVIOUR_VERSION, saving.describe(self))

    def __repr__(self) -> str:
        shown = (s for s in fields(self) if s.repr and getattr(self, s.name) != s.default)
        ordered = sorted(shown, key=lambda setting: (setting.kw_only is True, setting.name in ("p", "seed")))
        arguments = [f"{s.name}=" * bool(s.kw_only) + _literal(getattr(self, s.name)) for s in ordered]
        roles = [f"{role}={_literal(value)}" for role, value in self.roles.declared().items()]
        return f"{type(self).__name__}({', '.join(arguments)})" + f".on({', '.join(roles)})" * bool(roles)

    def save_pretrained(self, folder: str | Path) -> None:
        """Write the settings, pools and resources as JSON and safetensors, with a card."""
        saving.save(self, Path(folder), BEHAVIOUR_VERSION)

    @classmethod
    def from_pretrained(cls, source: str | Path, **hub_options: Any) -> Self:
        """Load from a folder or a Hub repository. No code is run."""
        loaded = saving.load(source, Augmenter.registry, **hub_options)
        if not isinstance(loaded, cls):
            raise TextAugError(f"{source} holds a {type(loaded).__name__}. Use Augmenter.from_pretrained.")
        return loaded

    def push_to_hub(self, repo_id: str, *, private: bool | None = None, token: str | None = None) -> str:
        """Upload what `save_pretrained` writes, and return the commit's address."""
        return saving.push(self, repo_id, private, token)


def _literal(value: Any) -> str:
    return repr(list(value) if isinstance(value, tuple) else value)


def check_share(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise TextAugError(f"{name} must be a number from 0 to 1, not {value!r}.")
    return float(value)


def check_integer(name: str, value: Any, low: int = 0, high: int = 2**31) -> int:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise TextAugError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def as_tuple(value: Any) -> tuple[Any, ...]:
    """A setting that takes one thing or many, as a tuple whose order is the same in every process."""
    if isinstance(value, set | frozenset):
        return tuple(sorted(value, key=repr))
    return tuple(value) if isinstance(value, list | tuple) else (value,)
