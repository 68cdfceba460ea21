"""A trained model of any kind, with what it takes to predict, score, save and share it."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset

from .. import serialization
from ..errors import RowError, TextAugError, unknown
from ..schema import Schema
from ..schema.guess.names import TEXTS, first_named
from ..schema.guess.spans import entity_spans
from ..schema.markers import check_markers
from ..schema.nested import flatten
from ..schema.targets import PerWord, Scores, Target
from ..schema.targets.labels import as_read
from ..storage import atomic_write
from .card import model_card
from .folders import CLASSIFIER_FILE, check_replaceable
from .inputs.examples import Examples, has_column_names, is_single, table_of
from .inputs.pairs import as_pairs, documents
from .loading import CLASSIFIER_FORMAT, load_parts
from .predictors import predictor_for
from .relations import relations_in, tagged

logger = logging.getLogger(__name__)


@dataclass
class Classifier:
    """A model that reads rows in any layout, and gives its predictions as the training rows spelled them.

    Args:
        model: A transformers classifier, or a `ClsSvmClassifier`.
        tokenizer: That of a transformers model.
        schema: That of the training rows. By default, the model's config says what it predicts.
        metric: The name of its score. By default, the one that its target calls for.
        run: A description of the training, for the model card.

    Example:
        >>> from hf_textaug.models import Classifier, Settings, fit
        >>> rows = ta.read("examples/reviews.csv")
        >>> _ = fit(rows, settings=Settings(vectors="none", epochs=2), output="reviews")
        >>> classifier = Classifier.load("reviews")
        >>> classifier.predict("The soup was cold.") in classifier.labels
        True
        >>> classifier.predict_proba(rows).shape
        (24, 2)
    """

    model: Any
    tokenizer: Any = None
    schema: Schema = None  # type: ignore[assignment]
    metric: str = ""
    run: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.predictor = predictor_for(self.model, self.tokenizer, self.schema)
        self.schema = self.predictor.schema
        self.target = self.schema.required_target()
        self.metric = self.target.metric(self.metric)

    @property
    def task(self) -> str | None:
        return self.schema.task

    @property
    def labels(self) -> list[Any]:
        """The model's outputs, in the order of `predict_proba`."""
        return list(self.target.classes)

    @property
    def collator(self) -> Any:
        """For a transformers model: the collator with which a `Trainer` trains it on rows like its own."""
        return self.predictor.collator  # type: ignore[attr-defined]

    def target_in(self, rows: Examples) -> Target:
        """The model's classes, as these rows hold them: they may have tags where its own had spans."""
        return replace(rows.schema.required_target(), classes=self.target.classes)

    def examples(self, data: Any, **roles: Any) -> Examples:
        """The rows of `data`, read as the training rows were wherever they have those columns."""
        if isinstance(data, Examples):
            return data
        wanted = len(self.schema.texts)
        table = table_of(data, pairs=wanted > 1)
        if not has_column_names(data):
            roles = {"text": table.column_names}
        if self.schema.relation and (listed := self._documents(table, roles)).schema.links:
            return Examples.of(as_pairs(Dataset(table), listed.schema))
        schema = self.schema.applied_to(table, **roles)
        if wanted == 1 < len(schema.texts) and (main := first_named(TEXTS, [t.column for t in schema.texts])):
            schema = self.schema.applied_to(table, **roles | {"text": main})
        if (len(schema.texts) > 1) != (wanted > 1) and len(table):
            reads = " and ".join(repr(text.column) for text in self.schema.texts)
            raise TextAugError(
                f"The model reads {reads}, and these rows have {len(schema.texts)} text(s). Name their "
                "columns with text= or --text."
            )
        return Examples(table, replace(schema, relation=schema.relation or self.schema.relation))

    def _documents(self, table: pa.Table, roles: dict[str, Any]) -> Examples:
        """Rows with any number of entities, read as the training rows were if those had several."""
        known = Schema.from_dict(self.run["documents"]) if "documents" in self.run else None
        if known:
            return Examples(table, known.applied_to(table, **roles))
        schema = self.schema.applied_to(table, **roles)
        marked = any(span.role for span in schema.texts[0].spans)
        return Examples(table, replace(schema, relation=marked))

    def predict_relations(self, data: Any, entities: Any = None, **roles: Any) -> Any:
        """For each row, the relations among all its entities, the surest first.

        Args:
            data: A Dataset, a DataFrame, or a list of rows or texts. One row or text gives one list.
            entities: For text without them, a tagger that finds them: a `Classifier`, its folder or a Hub name.
            **roles: As for `predict`.

        Returns:
            Each relation has a `label`, a `confidence`, a `head` and a `tail`. The last two each have a `start`,
            an `end`, a `label` and a `text`.
        """
        if self.task != "relation":
            raise TextAugError(f"This model predicts {self.target.purpose}, not relations. Call predict.")
        if is_single(data, self.schema):
            return self.predict_relations([data], entities, **roles)[0]
        table = table_of(data)
        rows = self._documents(table, roles if has_column_names(data) else {"text": table.column_names})
        if entities is None:
            return relations_in(documents(table, rows.schema), self)
        tagger = entities if isinstance(entities, Classifier) else Classifier.load(entities)
        return relations_in(tagged(rows, tagger), self)

    def reads_documents(self, data: Any, **roles: Any) -> bool:
        """Whether the model gives relations, and these rows have entities that are not just one marked pair."""
        if self.task != "relation" or isinstance(data, Examples) or not has_column_names(data):
            return False
        rows = self._documents(table_of(data), roles)
        if rows.schema.relation or not (spans := entity_spans(rows.schema.texts[0])):
            return False
        owners = flatten(rows.table, spans[0].start)[1]
        pairs = (np.bincount(owners, minlength=len(rows)) == 2).all()
        return bool("documents" in self.run or rows.schema.links or not pairs)

    def predict(self, data: Any, **roles: Any) -> Any:
        """What the model predicts for each row: a label, a list of labels, a number, tags or spans.

        For a row with several entities, a relation model gives what `predict_relations` does.

        Args:
            data: A Dataset, or a list of texts, token lists, pairs, chats or rows. One string, row or chat gives
                one prediction.
            **roles: Which column is which, where the training rows had others.
        """
        if is_single(data, self.schema):
            return self.predict([data], **roles)[0]
        if self.reads_documents(data, **roles):
            return self.predict_relations(data, **roles)
        return self.predict_with_confidence(data, **roles)[0]

    def predict_with_confidence(self, data: Any, **roles: Any) -> tuple[list[Any], list[float | None]]:
        """`predict`, and for each row the probability of its least sure label or tag; None for a number."""
        rows = self.examples(data, **roles)
        logits = self.predictor.logits(rows)
        predictions = list(map(self.target.spelled, self._decoded(rows, logits)))
        return predictions, list(map(self.target.confidence, logits))

    def predict_proba(self, data: Any, **roles: Any) -> Any:
        """The probability of each of `labels`.

        Args:
            data: As for `predict`.
            **roles: As for `predict`.

        Returns:
            An array with a row for each row. A tagger gives a list of such arrays, with a row for each word.
        """
        if is_single(data, self.schema):
            return self.predict_proba([data], **roles)[0]
        logits = self.predictor.logits(self.examples(data, **roles))
        if isinstance(self.target, PerWord):
            return list(map(self.target.probabilities, logits))
        return self.target.probabilities(np.reshape(logits, (len(logits), len(self.labels))))

    def _decoded(self, rows: Examples, logits: list[np.ndarray]) -> list[Any]:
        values = list(map(self.target.decode, logits))
        if isinstance(self.target, PerWord):
            return list(map(self.target.from_tags, values, rows.words(self.target)))
        return values

    def check(self, rows: Examples) -> None:
        """Refuse rows that cannot be scored, and say which labels the model cannot give."""
        if not len(rows):
            raise TextAugError("There are no rows to score.")
        if self.schema.relation:
            check_markers(rows.sentences)
        first_rows: dict[str, int] = {}
        for row, value in enumerate(rows.targets):
            for label in filter(None, map(self.target.scored_as, self.target.labels_in(value))):
                first_rows.setdefault(label, row)
        known = list(filter(None, dict.fromkeys(map(self.target.scored_as, self.target.names))))
        strange = [label for label in first_rows if label not in known]
        # A label that is only spelled otherwise would make a good model look bad, as would other labels throughout.
        refused = [label for label in strange if as_read(label) in map(as_read, known)]
        if refused or (strange and len(strange) == len(first_rows) and not self.target.finds_entities):
            label = (refused or strange)[0]
            raise RowError(first_rows[label], str(unknown("label", label, known)))
        for label in strange:
            logger.warning(
                "Row %d has the label %r, which training lacks. It counts as wrong.", first_rows[label], label
            )

    def score(self, data: Any, metric: str | None = None, **roles: Any) -> Scores:
        """How well the model does on labelled rows.

        Args:
            data: A Dataset. A label that the model does not know counts as wrong.
            metric: By default the one that training used.
            **roles: As for `predict`.
        """
        rows = self.examples(data, **roles).accepted()
        self.check(rows)
        return self.measure(rows, metric)

    def measure(self, rows: Examples, metric: str | None = None) -> Scores:
        """The scores of rows that have been checked."""
        score = self.target.metrics[self.target.metric(metric or self.metric)]
        return score(self.decoded(rows), rows.targets)

    def decoded(self, rows: Examples) -> list[Any]:
        """The predictions, in the form of `rows.targets`."""
        return self._decoded(rows, self.predictor.logits(rows))

    def save(self, folder: str | Path) -> None:
        """Write the model, tokenizer, schema and card.

        Args:
            folder: It appears whole, in place of an earlier model, and may hold nothing else.
        """
        check_replaceable(Path(folder))
        with atomic_write(folder) as draft:
            self.predictor.save(draft)
            card = model_card(type(self.model).__name__, self.predictor, self.run, self._attached())
            (draft / "README.md").write_text(card, encoding="utf-8")
            files = sorted(file.name for file in draft.iterdir())
            saved = {"schema": self.schema.to_dict(), "metric": self.metric, "run": self.run, "files": files}
            CLASSIFIER_FORMAT.write(draft / CLASSIFIER_FILE, saved)

    def _attached(self) -> list[str]:
        saved = getattr(getattr(self.model, "config", None), "embedding_augmentation", {"methods": []})
        return [method["name"] for method in saved["methods"]]

    def push_to_hub(self, repo: str, *, private: bool | None = None, token: str | None = None) -> str:
        """Upload what `save` writes, in one commit, and return the repository's address.

        Args:
            repo: Such as "me/relations".
            private: Whether a new repository is private. With True, a public one is refused.
            token: By default that of `hf auth login`.
        """
        return str(serialization.push(self.save, repo, private, token).repo_url)

    @classmethod
    def load(cls, source: str | Path, **hub_options: Any) -> "Classifier":
        """What `save` wrote. No code or pickle is run, and nothing outside the folder is read.

        Args:
            source: A folder, or a repository on the Hub.
            **hub_options: `subfolder`, and those of `snapshot_download`, such as `revision` and `token`.
        """
        return cls(**load_parts(source, **hub_options))

    save_pretrained = save
    from_pretrained = load
