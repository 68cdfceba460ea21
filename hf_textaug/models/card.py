"""The model card, written from what a run recorded."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from ..lexicon import language_code
from ..schema.targets import PerWord
from .predictors import Predictor


def without_paths(value: Any) -> str:
    """`value` as text, with each local path cut down to its last part.

    Args:
        value: A path, a name, or anything whose `repr` may hold paths.

    Example:
        >>> ta.models.without_paths("~/data/train.csv")
        'train.csv'
    """

    def shorten(name: str) -> str:
        try:
            is_path = PureWindowsPath(name).anchor or name.startswith(("~", ".")) or Path(name).exists()
        except (OSError, ValueError):
            return name
        return (PureWindowsPath(name).name or ".") if is_path else name

    if isinstance(value, str | Path):
        return shorten(str(value))
    return re.sub(r"(['\"])(.*?)\1", lambda quoted: quoted[1] + shorten(quoted[2]) + quoted[1], repr(value))


def _text(value: Any) -> str:
    """Labels and names come from users' data, so they must not be read as Markdown or HTML."""
    plain = " ".join(str(value).split())
    return re.sub(r"[\\`*\[\]<>&|#!~$]|(?<!\w)_|_(?!\w)|:(?=//)", lambda found: f"&#{ord(found[0])};", plain)


def _table(head: list[str], rows: Any) -> str:
    lines = [head, ["---"] * len(head), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _usage(predictor: Predictor, pipeline_tag: str) -> str:
    schema = predictor.schema
    ours = theirs = '"<e1>Lund</e1> hosts <e2>MAX IV</e2>."' if schema.relation else '"A text to classify."'
    if len(schema.texts) > 1:
        ours, theirs = '("One text.", "Another.")', '{"text": "One text.", "text_pair": "Another."}'
    elif schema.texts[0].chat:
        ours, theirs = '[{"role": "user", "content": "Hello."}]', '"user: Hello."'
    usage = f'```python\nfrom hf_textaug.models import Classifier\n\nClassifier.load("REPO").predict([{ours}])\n```'
    if predictor.library != "transformers":
        return usage
    arguments = [f'"{pipeline_tag}"', 'model="REPO"']
    if predictor.has_own_code:
        arguments.append("trust_remote_code=True")
    if pipeline_tag == "token-classification":
        arguments.append('aggregation_strategy="first"')
    return (
        f"{usage}\n\nOr with transformers alone:\n\n```python\nfrom transformers import pipeline\n\n"
        f"pipeline({', '.join(arguments)})({theirs})\n```"
    )


def _results(results: dict[str, Any], epoch_chosen: bool) -> str:
    if not results:
        return "None were recorded."
    rows = [
        (split, s["metric"], f"{s['score']:.2%}", "" if s["accuracy"] is None else f"{s['accuracy']:.2%}")
        for split, s in results.items()
    ]
    note = "These come from one run."
    if epoch_chosen:
        note += " The dev rows chose the epoch, so their score is optimistic."
    parts = [_table(["Split", "Metric", "Score", "Accuracy"], rows), note]
    split, last = list(results.items())[-1]
    if last["per_class"]:
        per_class = [(name, f"{f1:.1%}") for name, f1 in last["per_class"].items()]
        parts.append(_table(["Class", f"F1 on {split}"], per_class))
    return "\n\n".join(parts)


def _limits(predictor: Predictor) -> str:
    limits = [
        "It knows only the labels above, answers any input with them, and has not been tested on other "
        "domains or languages, nor for bias.",
        "It reads at most 512 tokens at a time.",
    ]
    if predictor.schema.relation:
        limits.append("It does not find entities: they must be marked, or come from a tagger.")
    if predictor.holds_words:
        limits += [
            "Words outside its vocabulary all look alike to it.",
            "**This repository holds training text:** `tokenizer.json` lists every word of the training "
            "rows, names and numbers included. Share it only if those may be shared.",
            "The embedding table falls under the licence of the word vectors that it was made from.",
        ]
    return "\n".join(f"- {limit}" for limit in limits)


def model_card(name: str, predictor: Predictor, run: dict[str, Any], attached: list[str]) -> str:
    """Markdown with Hub metadata. `attached` names the embedding methods, for a model that has no `run`."""
    schema, target = predictor.schema, predictor.schema.required_target()
    pipeline_tag = "token-classification" if isinstance(target, PerWord) else "text-classification"
    data, settings, results = (run.get(part, {}) for part in ("data", "settings", "results"))
    evaluations = []
    for split, scores in results.items():
        dataset = str(data.get(f"{split} data", "unnamed"))
        # The Hub takes only what could be a repository's name as the type.
        kind = re.sub(r"[^A-Za-z0-9_]+", "-", dataset).strip("-")[:96] or "unnamed"
        kind = dataset if re.fullmatch(r"[\w-]+/[\w-]+", dataset, re.ASCII) else kind
        score = float(scores["score"])
        evaluations.append(
            EvalResult(pipeline_tag, kind, dataset, scores["metric"], score, dataset_split=split)
        )
    metadata = ModelCardData(
        language=language_code(settings["lang"]) if settings.get("lang") else None,
        library_name=predictor.library,
        pipeline_tag=pipeline_tag,
        tags=["hf-textaug", "relation-classification"] if schema.relation else ["hf-textaug"],
        model_name=name,
        eval_results=evaluations or None,
    )
    steps = "\n".join(f"- {_text(step)}" for step in run.get("augmentation", attached))
    given = [row for row in settings.items() if row[1] is not None]
    sections = {
        "Use": _usage(predictor, pipeline_tag),
        "Data": _table(["", ""], [*data.items(), ("labels", ", ".join(target.names))]),
        "Augmentation": steps or ("None." if run else "None was recorded."),
        "Settings": _table(["Setting", "Value"], given) if run else "They are in the JSON files.",
        "Results": _results(results, "chosen epoch" in settings),
        "Limits": _limits(predictor),
    }
    body = "\n\n".join(f"## {title}\n\n{text}" for title, text in sections.items())
    purpose = "the relation between two marked entities" if schema.relation else target.purpose
    return f"---\n{metadata.to_yaml()}\n---\n\n# {name}\n\nPredicts {purpose}. Trained with hf-textaug.\n\n{body}\n"
