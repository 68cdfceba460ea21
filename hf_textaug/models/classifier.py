"""A trained model of any kind, with what it takes to predict, score, save and share it."""

import json
import logging
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import HfApi
from safetensors import SafetensorError

from ..errors import RowError, TextAugError, unknown
from ..inference.checkpoint import without_progress_bars
from ..inference.device import best_device
from ..inference.encoder import batches
from ..schema.targets.scores import METRICS, Scores, choose_metric
from ..storage import atomic_write
from . import svm
from .card import model_card
from .collator import check_markers, collator_for
from .examples import Examples
from .folders import CLASSIFIER_FILE, SVM_FILE, check_replaceable, check_self_contained, fetch, read_settings
from .networks.configuration import FORMAT_VERSION

_SAVED = {"task": str, "labels": list, "metric": str, "roles": dict, "run": dict}
_COLUMN_ROLES = ("text", "tokens", "tags", "label")

logger = logging.getLogger(__name__)


@dataclass
class Classifier:
    """`model` is a transformers classifier, with its `tokenizer`, or a `ClsSvmClassifier`.

    The other fields follow from the model unless given. `run` describes the training, for the model card.
    """

    model: Any
    tokenizer: Any = None
    task: str = ""
    labels: list = field(default_factory=list)
    metric: str = ""
    roles: dict[str, Any] = field(default_factory=dict)
    run: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.is_svm = isinstance(self.model, svm.ClsSvmClassifier)
        if self.is_svm:
            own, tasks = getattr(self.model, "classes_", self.labels), ["sentence", "relation"]
            self.labels = self.labels or self.model.classes_.tolist()
            agree = set(map(str, own)) <= set(map(str, self.labels))
        else:
            own = [label for _, label in sorted(self.model.config.id2label.items())]
            self.labels = self.labels or own
            agree = list(map(str, own)) == list(map(str, self.labels))
            self.collator = collator_for(self.model, self.tokenizer, self.labels, **self.roles)
            tasks = {True: ["relation"], False: ["sentence"], None: ["sentence", "relation"]}[
                self.collator.entities
            ]
            tasks = ["tags"] if type(self.model).__name__.endswith("TokenClassification") else tasks
        self.task = self.task or tasks[0]
        if self.task not in tasks or not agree:
            raise TextAugError(f"The task {self.task!r} or the labels are not this model's. Save it again.")
        self.metric = choose_metric(list(map(str, self.labels)), self.task == "tags", self.metric or None)

    def examples(self, data: Any, **roles: Any) -> Examples:
        """The rows of `data`, read with the columns that training used wherever it has them."""
        if isinstance(data, Examples):
            return data
        columns = getattr(data, "column_names", ())
        kept = {
            role: name for role, name in self.roles.items() if role not in _COLUMN_ROLES or name in columns
        }
        return Examples.of(data, **(kept | roles))

    def predict(self, data: Any, **roles: Any) -> list:
        """A label, or a list of tags, for each row of a Dataset or each text in a list."""
        rows = self.examples(data, **roles)
        if self.is_svm:
            by_name = {str(label): label for label in self.labels}
            return [by_name[str(label)] for label in self.model.predict(rows.sentences)] if len(rows) else []
        if self.task == "tags":
            return self._predict_tags(rows.tokens)
        encoded = self.collator.encode_sentences(rows.sentences, self.task == "relation")
        return [self.labels[index] for index in self._best(encoded)]

    def _predict_tags(self, sentences: list[list[str]]) -> list[list]:
        windows = []  # a sentence that is too long for the model is tagged in parts
        for row, tokens in enumerate(sentences):
            done = 0
            while done < len(tokens):
                ids, starts = self.collator.encode_tokens(tokens[done : done + self.collator.room])
                windows.append((row, ids, starts))
                done += len(starts)
        tags: list[list] = [[] for _ in sentences]
        for (row, _, starts), best in zip(windows, self._best([ids for _, ids, _ in windows]), strict=True):
            tags[row] += [self.labels[best[start]] for start in starts]
        return tags

    @torch.no_grad()
    def _best(self, encoded: list[list[int]]) -> list:
        best: list[Any] = [None] * len(encoded)
        self.model.eval()
        for rows, inputs in batches(encoded, self.collator.pad_id, self.model.device):
            for row, indices in zip(rows, self.model(**inputs).logits.argmax(-1).tolist(), strict=True):
                best[row] = indices
        return best

    def check(self, rows: Examples, strict: bool = True) -> None:
        """Refuse missing entities and unknown labels; unless `strict`, only if no label is known."""
        if (rows.task == "tags") != (self.task == "tags"):
            wanted = "a tag for each token" if self.task == "tags" else "one label for each row"
            raise TextAugError(f"The model gives {wanted}, and these rows hold another kind of label.")
        if self.task == "relation":
            check_markers(rows.sentences)
        known = list(map(str, self.labels))
        targets = rows.targets if self.task == "tags" else [[target] for target in rows.targets]
        strange = {label: row for row in reversed(range(len(targets))) for label in targets[row]}
        some_known = not strange.keys().isdisjoint(known)
        for label in sorted(strange.keys() - known, key=strange.__getitem__):
            if strict or not some_known:
                raise RowError(strange[label], str(unknown("label", label, known)))
            logger.warning(
                "Row %d has the label %r, which training lacks. It counts as wrong.", strange[label], label
            )

    def score(self, data: Any, metric: str | None = None, **roles: Any) -> Scores:
        rows = self.examples(data, **roles)
        if not len(rows):
            raise TextAugError("There are no rows to score.")
        self.check(rows)
        return self.measure(rows, metric)

    def measure(self, rows: Examples, metric: str | None = None) -> Scores:
        """The scores of rows whose labels have been checked."""
        name = choose_metric([], self.task == "tags", metric or self.metric)
        predicted = self.predict(rows)
        names = [list(map(str, row)) if self.task == "tags" else str(row) for row in predicted]
        return METRICS[name](names, rows.targets)

    def save(self, folder: str | Path) -> None:
        """Write the model, tokenizer and card. The folder appears whole, in place of an earlier model."""
        check_replaceable(Path(folder))
        with atomic_write(folder) as draft, without_progress_bars():
            self.model.save_pretrained(draft)
            if self.tokenizer is not None:
                self.tokenizer.save_pretrained(draft)
            saved = {"format_version": FORMAT_VERSION, **{name: getattr(self, name) for name in _SAVED}}
            saved["roles"] = {role: name for role, name in self.roles.items() if role != "tokenizer"}
            (draft / CLASSIFIER_FILE).write_text(
                json.dumps(saved, indent=2, ensure_ascii=False), encoding="utf-8"
            )
            (draft / "README.md").write_text(model_card(self), encoding="utf-8")

    def push_to_hub(self, repo: str, *, private: bool | None = None, token: str | None = None) -> str:
        """Upload what `save` writes, in one commit, and return the repository's address."""
        hub = HfApi(token=token)
        address = hub.create_repo(repo, private=private, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            self.save(folder := Path(scratch, "model"))
            hub.upload_folder(
                repo_id=address.repo_id, folder_path=folder, commit_message="Upload the classifier"
            )
        return str(address)

    @classmethod
    def load(cls, source: str | Path) -> "Classifier":
        """From a folder or the Hub. No code or pickle is run, and nothing outside the folder is read."""
        folder = fetch(source)
        saved = read_settings(folder / CLASSIFIER_FILE, _SAVED) if (folder / CLASSIFIER_FILE).exists() else {}
        if (folder / SVM_FILE).exists():
            return cls(svm.ClsSvmClassifier.from_pretrained(folder), **saved)
        if not (folder / "config.json").exists():
            raise TextAugError(
                f"{source} holds no finished model. If its training was cut short, run it again."
            )
        check_self_contained(folder)
        try:
            config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
            tags = any(name.endswith("TokenClassification") for name in config.architectures or ())
            auto_class = getattr(transformers, f"AutoModelFor{'Token' if tags else 'Sequence'}Classification")
            with without_progress_bars():
                model, report = auto_class.from_pretrained(
                    folder, trust_remote_code=False, use_safetensors=True, output_loading_info=True
                )
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise TextAugError(f"Cannot load the model in {source}: {str(error).splitlines()[0]}") from error
        if missing := sorted(report["missing_keys"]):
            raise TextAugError(f"The model in {source} lacks the weights {missing[0]}. Train it first.")
        return cls(model.to(best_device()), tokenizer, **saved)

    save_pretrained = save
    from_pretrained = load
