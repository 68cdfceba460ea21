"""The model card, written from what a run recorded."""

import re
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

from huggingface_hub import EvalResult, ModelCardData

if TYPE_CHECKING:
    from .classifier import Classifier

_TASKS = {
    "relation": ("text-classification", "the relation between two marked entities"),
    "sentence": ("text-classification", "a label for a text"),
    "tags": ("token-classification", "a tag for each token"),
}


def without_paths(value: Any) -> str:
    """`value` as text, with each local path cut down to its last part."""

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


def _usage(classifier: "Classifier", pipeline_tag: str) -> str:
    text = "<e1>Lund</e1> hosts <e2>MAX IV</e2>." if classifier.task == "relation" else "A text to classify."
    call = f'Classifier.load("REPO").predict(["{text}"])'
    usage = f"```python\nfrom hf_textaug.models import Classifier\n\n{call}\n```"
    if classifier.is_svm:
        return usage
    remote = ", trust_remote_code=True" if classifier.model.config.model_type.startswith("textaug") else ""
    remote += ', aggregation_strategy="first"' * (classifier.task == "tags")
    return (
        f"{usage}\n\nOr with transformers alone:\n\n```python\nfrom transformers import pipeline\n\n"
        f'pipeline("{pipeline_tag}", model="REPO"{remote})("{text}")\n```'
    )


def _results(results: dict[str, Any], epoch_chosen: bool) -> str:
    if not results:
        return "None were recorded."
    rows = [(split, s["metric"], f"{s['score']:.2%}", f"{s['accuracy']:.2%}") for split, s in results.items()]
    split, last = list(results.items())[-1]
    per_class = [(name, f"{f1:.1%}") for name, f1 in last["per_class"].items()]
    return "\n\n".join(
        [
            _table(["Split", "Metric", "Score", "Accuracy"], rows),
            "These come from one run."
            + " The dev rows chose the epoch, so their score is optimistic." * epoch_chosen,
            _table(["Class", f"F1 on {split}"], per_class),
        ]
    )


def _limits(classifier: "Classifier") -> str:
    limits = [
        "It knows only the labels above, gives one of them to any input, and has not been tested on other "
        "domains or languages, nor for bias.",
        "It reads at most 512 tokens at a time.",
    ]
    if classifier.task == "relation":
        limits.append("It does not find entities: both must be marked.")
    if not classifier.is_svm and classifier.collator.word_level:
        limits += [
            "Words outside its vocabulary all look alike to it.",
            "**This repository holds training text:** `tokenizer.json` lists every word of the training "
            "rows, names and numbers included. Share it only if those may be shared.",
            "The embedding table falls under the licence of the word vectors that it was made from.",
        ]
    return "\n".join(f"- {limit}" for limit in limits)


def model_card(classifier: "Classifier") -> str:
    """Markdown with Hub metadata: data, augmentation, settings, results and limits."""
    run = classifier.run
    pipeline_tag, purpose = _TASKS[classifier.task]
    name, data, results = type(classifier.model).__name__, run.get("data", {}), run.get("results", {})
    dataset = str(data.get("name", "unnamed"))
    evaluations = [
        EvalResult(
            pipeline_tag, dataset, dataset, scores["metric"], float(scores["score"]), dataset_split=split
        )
        for split, scores in results.items()
    ]
    metadata = ModelCardData(
        language=run.get("settings", {}).get("lang"),
        library_name="hf-textaug" if classifier.is_svm else "transformers",
        pipeline_tag=pipeline_tag,
        tags=["hf-textaug", *["relation-classification"] * (classifier.task == "relation")],
        model_name=name,
        eval_results=evaluations or None,
    )
    attached = getattr(getattr(classifier.model, "config", None), "embedding_augmentation", {"methods": []})
    steps = run.get("augmentation", [method["name"] for method in attached["methods"]])
    sections = {
        "Use": _usage(classifier, pipeline_tag),
        "Data": _table(["", ""], [*data.items(), ("labels", ", ".join(map(str, classifier.labels)))]),
        "Augmentation": "\n".join(f"- {_text(step)}" for step in steps)
        or ("None." if run else "None was recorded."),
        "Settings": _table(
            ["Setting", "Value"], [row for row in run["settings"].items() if row[1] is not None]
        )
        if run
        else "They are in the JSON files.",
        "Results": _results(results, "chosen epoch" in run.get("settings", {})),
        "Limits": _limits(classifier),
    }
    body = "\n\n".join(f"## {title}\n\n{text}" for title, text in sections.items())
    lead = f"# {name}\n\nPredicts {purpose}. Trained with hf-textaug."
    return f"---\n{metadata.to_yaml()}\n---\n\n{lead}\n\n{body}\n"
