import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import toy_tasks
from datasets import ClassLabel, Dataset, List
from safetensors.torch import load_file
from torch.optim.optimizer import register_optimizer_step_post_hook

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.models import Classifier, DataCollatorForRelations, Settings, build, fit, split_dev
from hf_textaug.models.training.building import likely_language
from hf_textaug.models.training.course import parse_method

HERE = Path(__file__).parent
RELATIONS = toy_tasks.relations()


@pytest.mark.parametrize(
    ("model", "task", "metric"),
    [
        ("cnn", "relations", "semeval_f1"),
        ("att-blstm", "relations", "semeval_f1"),
        ("att-blstm", "tags", "entity_f1"),
        ("deep-cnn", "sentences", "macro_f1"),
        ("encoder", "relations", "semeval_f1"),
        ("encoder", "sentences", "macro_f1"),
        ("encoder", "tags", "entity_f1"),
    ],
)
def test_each_model_learns_with_auto_and_loads_again(small, model, task, metric, tmp_path):
    make = getattr(toy_tasks, task)
    test = make(seed=1)
    result = fit(make(96), test=test, method="auto", settings=small(model, dev_share=0), output=tmp_path)
    assert result.test.metric == metric and result.test.score > 0.85
    assert Classifier.load(tmp_path).score(test) == result.test
    assert not any(b"/pytest-" in file.read_bytes() for file in tmp_path.iterdir())


def test_methods_get_equal_steps_online_and_equal_epochs_in_the_papers_protocol(small):
    methods = [None, "duplicate", "random-swap", "random-noise", "context-crop+consistency"]
    for protocol, steps in (("online", [8] * 5), ("paper", [8, 16, 16, 16, 16])):
        settings = small(epochs=2, protocol=protocol, dev_share=0)
        results = [fit(RELATIONS, method=method, settings=settings) for method in methods]
        assert [result.steps for result in results] == steps
        weights = {result.classifier.model.classifier.weight.sum().item() for result in results}
        assert len(weights) == (4 if protocol == "online" else 5)  # online, a duplicate changes nothing


def test_appended_copies_vary_with_the_seed(small, monkeypatch):
    seen, encode = [], DataCollatorForRelations.encode_labelled

    def noted(self, rows, target):
        seen.append(rows.sentences)
        return encode(self, rows, target)

    monkeypatch.setattr(DataCollatorForRelations, "encode_labelled", noted)
    for seed in (0, 0, 1):
        settings = small(epochs=1, protocol="paper", dev_share=0)
        fit(RELATIONS, method=ta.RandomSwap(rate=0.5), settings=settings, seed=seed)
    assert seen[0] == seen[1] != seen[2]


def test_the_tagger_setting_serves_a_language_without_a_default(small, corpora):
    tagger = corpora / "ud_sv_talbanken/sv_talbanken-ud-dev.conllu"
    with pytest.raises(ta.TextAugError, match="no default tagger"):
        fit(RELATIONS, method="interpolation", settings=small(epochs=1, lang="sv"))
    assert fit(RELATIONS, method="interpolation", settings=small(epochs=1, lang="sv", tagger=tagger)).steps
    assert small(tagger=tagger).digest != small(tagger="textblob").digest


def test_the_epoch_that_is_best_on_dev_is_kept(small):
    data = toy_tasks.sentences()
    contrary = data.map(lambda row: {"label": "good" if row["label"] == "bad" else "bad"})
    result = fit(data, contrary, data, settings=small(epochs=10))
    assert (
        result.epoch < 10
        and result.test.accuracy < fit(data, data, data, settings=small(epochs=10)).test.accuracy
    )


@pytest.mark.parametrize("protocol", ["online", "paper"])
@pytest.mark.parametrize("fitted_before", [False, True])
def test_dev_rows_reach_neither_the_vocabulary_nor_a_pool(small, monkeypatch, protocol, fitted_before):
    data = RELATIONS.map(lambda row, n: {"sentence": f"{row['sentence']} only{n}"}, with_indices=True)
    trained_on, encode = [], DataCollatorForRelations.encode_labelled

    def noted(self, rows, target):
        trained_on.extend(rows.sentences)
        return encode(self, rows, target)

    def own_words(sentences):
        return {word for sentence in sentences for word in sentence.split() if word.startswith("only")}

    monkeypatch.setattr(DataCollatorForRelations, "encode_labelled", noted)
    method = ta.ContextSplice().fit(data) if fitted_before else "context-splice"
    result = fit(data, method=method, settings=small(epochs=3, dev_share=0.25, protocol=protocol))
    train, dev = (own_words(part["sentence"]) for part in split_dev(data, 0.25))
    assert len(dev) == 16 and own_words(result.classifier.tokenizer.get_vocab()) == train
    assert set(trained_on) - set(data["sentence"]), "no context was borrowed, so a leak could not show"
    assert own_words(trained_on) <= train


def test_class_labels_and_numbers_come_back_as_they_were_named(small):
    tagged, names = toy_tasks.tags(), ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
    numbered = tagged.map(lambda row: {"ner_tags": [names.index(tag) for tag in row["ner_tags"]]})
    numbered = numbered.cast_column("ner_tags", List(ClassLabel(names=names)))
    tagger = fit(
        numbered, method="mention-replace", settings=small("att-blstm", dev_share=0, epochs=30)
    ).classifier
    assert tagger.score(tagged).score > 0.85
    assert tagger.predict([["the", "Oslo"], []]) == [["O", "B-LOC"], []]
    assert len(tagger.predict([["the"] * 1200])[0]) == 1200
    stars = toy_tasks.sentences().map(
        lambda row: {"stars": 5 if row["label"] == "good" else 1}, remove_columns="label"
    )
    rater = fit(stars, settings=small(vectors="none", roles={"label": "stars"})).classifier
    assert rater.predict(["great box", "dull box"]) == [5, 1] and rater.score(stars).score > 0.85


def with_row(data, row, **changes):
    return data.map(lambda old, n: changes if n == row else old, with_indices=True)


def test_bad_rows_are_named(small, trained):
    with pytest.raises(ta.TextAugError, match=r"Row 50: .*<e1>"):
        fit(with_row(RELATIONS, 50, sentence="no entities"), settings=small())
    with pytest.raises(ta.TextAugError, match="Row 7: 'relation' has no label"):
        fit(RELATIONS, test=with_row(RELATIONS, 7, relation=None), settings=small())
    with pytest.raises(ta.TextAugError, match="Row 0: Unknown label 'Odd'"):
        trained[0].score(RELATIONS.map(lambda row: {"relation": "Odd"}))
    with pytest.raises(ta.TextAugError, match="Row 1: <e1> is missing"):
        trained[0].predict([RELATIONS[0]["sentence"], "no entities"])
    ratings = Dataset.from_dict({"text": ["a"] * 47, "label": [1 + n / 12 for n in range(47)]})
    with pytest.raises(ta.TextAugError, match=r"bin|round"):
        fit(ratings, settings=small(roles={"task": "classes"}))


def test_bad_settings_are_refused(small):
    with pytest.raises(ta.TextAugError, match="Did you mean 'num_filters'"):
        fit(RELATIONS, settings=small(options={"num_filter": 3}))
    with pytest.raises(ta.TextAugError, match="Did you mean 'mixup'"):
        fit(RELATIONS, method="mix-up")
    with pytest.raises(ta.TextAugError, match="use att-blstm"):
        fit(toy_tasks.tags(), settings=small("cnn"))
    with pytest.raises(ta.TextAugError, match="epochs must be above 0"):
        Settings(epochs=0)


def test_the_digest_follows_settings_and_vectors(small):
    settings = small()
    others = replace(settings, epochs=3), replace(settings, vectors=toy_tasks.vectors(8))
    assert settings.digest == small().digest and len({each.digest for each in (settings, *others)}) == 3


def test_a_methods_python_applies_it(small):
    method = parse_method("auto", RELATIONS, ta.Schema.infer(RELATIONS), Settings())
    built = build(RELATIONS, small())
    names = {"ds": RELATIONS, "model": built.model, "tokenizer": built.tokenizer}
    exec(method.python(), names)
    assert names["train_dataset"].augmenter.digest == method.text.fitted(RELATIONS).digest
    assert len(names["model"].config.embedding_augmentation["methods"]) == len(method.embedding)


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("The film was good, and we will see it again with all of them", "en"),
        ("Filmen var bra och vi ska se den igen, men inte här", "sv"),
        ("xq zzv 123", None),
    ],
)
def test_default_vectors_follow_the_language_of_the_text(text, lang):
    assert likely_language([text]) == lang


@pytest.fixture
def command(tmp_path):
    ta.write(RELATIONS, data := tmp_path / "train.jsonl")
    options = "--vectors none --epochs 6 --batch-size 8 --option num_filters=16 --method auto+random-noise"
    return lambda output: ["train", str(data), "-o", str(tmp_path / output), *options.split()]


def test_a_killed_run_resumes_to_the_same_weights(command, tmp_path, capsys):
    killed = subprocess.run([sys.executable, HERE / "killed_run.py", *command("resumed")])
    assert killed.returncode == -signal.SIGKILL
    # It died while writing its third checkpoint, of which nothing shows.
    assert {path.name for path in (tmp_path / "resumed").glob("[!.]*")} == {"checkpoint-8", "checkpoint-16"}
    (
        shutil.copytree(tmp_path / "resumed", tmp_path / "damaged") / "checkpoint-16/state.safetensors"
    ).write_text("")
    assert (
        main([*command("resumed"), "--seed", "1"]) == 1
        and "other data or settings" in capsys.readouterr().err
    )

    steps = []
    hook = register_optimizer_step_post_hook(lambda *unused: steps.append(1))
    assert main(command("resumed")) == 0
    assert len(steps) == 48 - 16 and main(command("damaged")) == 0
    hook.remove()
    assert len(steps) == (48 - 16) + (48 - 8) and main(command("unbroken")) == 0
    *others, unbroken = (
        load_file(tmp_path / name / "model.safetensors") for name in ("resumed", "damaged", "unbroken")
    )
    torch.testing.assert_close(others, [unbroken] * 2, rtol=0, atol=0)
    assert not list((tmp_path / "resumed").glob("*checkpoint*"))


def test_two_processes_train_one_model(command, tmp_path, launcher):
    environment = {
        **os.environ,
        "CUDA_VISIBLE_DEVICES": "",
        "PYTHONPATH": os.pathsep.join(map(str, HERE.parents[:2])),
    }
    script = [HERE / "two_processes.py", tmp_path, *command("model"), "--method", "noisy+adversarial"]
    subprocess.run([*launcher, *script], env=environment, check=True, timeout=300)
    first, second = (json.loads((tmp_path / f"rank{rank}.json").read_text()) for rank in (0, 1))
    assert (first["world"], first["backend"]) == (second["world"], second["backend"]) == (2, "gloo")
    for run in ("command", "stock"):
        assert first[run]["weights"] == second[run]["weights"]
        assert len(first[run]["batches"]) == len(second[run]["batches"]) > 0
        assert all(map(list.__ne__, first[run]["batches"], second[run]["batches"]))
    data, swap = toy_tasks.sentences(16), ta.RandomSwap(rate=0.5)
    for epoch in (0, 1):  # the stock Trainer's two batches are that epoch's variants
        assert sorted(first["texts"][epoch] + second["texts"][epoch]) == sorted(
            swap(data["text"][:], epoch=epoch)
        )
    assert first["alone"] == second["alone"] == 4 and Classifier.load(tmp_path / "model").task == "relation"


def test_the_commands_train_evaluate_and_predict(command, tmp_path, capsys):
    model, data, labelled = (str(tmp_path / name) for name in ("model", "train.jsonl", "labelled.csv"))
    assert main([*command("model"), "--learning-rate", "0.01"]) == 0
    capsys.readouterr()
    assert main(["evaluate", model, data, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["metric"] == "semeval_f1" and report["score"] > 0.85
    assert main(["predict", model, data]) == main(["predict", model, data, "-o", labelled]) == 0
    printed = capsys.readouterr().out.splitlines()
    assert printed == ta.read(labelled)["prediction"][:]
    assert sum(map(str.__eq__, printed, RELATIONS["relation"])) / 64 == report["accuracy"]

    assert main(command("model")) == 1 and "--overwrite" in capsys.readouterr().err
    (tmp_path / "model" / "notes.txt").write_text("mine")
    assert main([*command("model"), "--overwrite"]) == 1 and "'notes.txt'" in capsys.readouterr().err


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
@pytest.mark.parametrize("model", ["cnn", "att-blstm", "deep-cnn", "encoder"])
def test_a_gpu_trains_a_model_that_a_cpu_agrees_with(small, model, precision):
    settings = small(model, precision=precision, lang="en", epochs=20)
    result = fit(RELATIONS, test=RELATIONS, method="auto+interpolation+random-noise+mixup", settings=settings)
    assert result.classifier.model.device.type == "cuda" and result.test.score > 0.7
    result.classifier.model.cpu()
    assert result.classifier.score(RELATIONS).score == pytest.approx(result.test.score, abs=0.05)


@pytest.mark.parametrize("encoded", [False, True])
def test_the_collator_tells_numbered_names_from_ids(small, encoded):
    data = Dataset.from_dict({"text": ["a"] * 12, "label": list(range(1, 13))})
    built = build(data := data.class_encode_column("label") if encoded else data, small())
    ids = built.collator(data.to_list())["labels"].tolist()
    assert [built.model.config.id2label[index] for index in ids] == [str(n) for n in range(1, 13)]


def test_tags_that_differ_only_in_case_are_refused(small):
    data = Dataset.from_dict({"tokens": [["a", "b"]], "ner_tags": [["B-PER", "I-per"]]})
    with pytest.raises(ta.TextAugError, match="differ only in case"):
        build(data, small("att-blstm"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--seed -1", "seed must be"),
        ("--copies 5", 'protocol="paper"'),
        ("--option num_filters=abc", "num_filters must be a whole number"),
        ("--option dropout=2", "dropout must be"),
        ("--option kernel_size=0", "at least 1"),
        ("--model deep-cnn --option filters=[8,8]", "filters must be 4 whole numbers"),
        ("--model svm --option C=0", "C must be"),
        ("--seed -1 --dev DATA", "64 dev row(s) are also training rows"),
    ],
)
def test_the_command_names_a_mistake(tmp_path, capsys, words, message):
    ta.write(RELATIONS, data := str(tmp_path / "train.jsonl"))
    given = [data if word == "DATA" else word for word in words.split()]
    assert main(["train", data, "-o", str(tmp_path / "model"), "--vectors", "none", *given]) == 1
    assert message in capsys.readouterr().err
