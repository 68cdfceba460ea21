"""`model="auto"`, with a tiny encoder in the place of the pretrained ones."""

import re
from dataclasses import replace

import numpy as np
import pytest
import torch
import toy_tasks
from datasets import Dataset, concatenate_datasets
from transformers import AutoModel, AutoTokenizer, pipeline

import hf_textaug as ta
from hf_textaug.cli import main
from hf_textaug.models import Classifier, Settings, build, fit
from hf_textaug.models.training import loop
from hf_textaug.models.training.auto import choice, encoders, heads, propagation, sentences, words, workload
from hf_textaug.models.training.auto.encoders import Encoder, Family
from hf_textaug.models.training.schedules import Schedule
from hf_textaug.schema.targets import Classes, Number

AUTO = Settings(model="auto", lang="en", learning_rate=0.005, precision="fp32")


def use(monkeypatch, *candidates):
    monkeypatch.setattr(encoders, "ENGLISH", Family(candidates, candidates[0], candidates[-1], candidates[0]))


@pytest.fixture(autouse=True)
def tiny(monkeypatch, tiny_encoder, tmp_path):
    monkeypatch.setenv("HF_TEXTAUG_CACHE", str(tmp_path / "cache"))
    use(monkeypatch, Encoder(tiny_encoder, prefix="there "), Encoder(tiny_encoder, layers=1))


@pytest.mark.parametrize("task", ["sentences", "chats", "topics", "ratings", "tags", "spans", "pairs"])
def test_it_learns_every_target_from_all_the_rows(task, tmp_path):
    make, said = getattr(toy_tasks, task), []
    settings = Settings(**vars(AUTO) | {"freeze": False, "epochs": 40 if task == "pairs" else None})
    result = fit(
        make(96),
        test=(test := make(seed=1)),
        method="auto",
        settings=settings,
        output=tmp_path / "model",
        say=said.append,
    )
    assert result.test.score > 0.85 and result.dev is None
    assert said[0].startswith("Using 96 training and 64 test rows") and "epochs take about" in said[1]
    assert Classifier.load(tmp_path / "model").score(test) == result.test


def test_the_saved_model_adds_its_prefix_under_transformers_alone(monkeypatch, tmp_path):
    use(monkeypatch, Encoder("sentence-transformers/all-MiniLM-L6-v2", layers=1, prefix="query: "))
    model = fit(
        toy_tasks.sentences(), settings=replace(AUTO, epochs=1), output=(folder := tmp_path / "model")
    ).classifier
    tokenizer = AutoTokenizer.from_pretrained(folder)
    assert tokenizer("great box").tokens() == ["[CLS]", "query", ":", "great", "box", "[SEP]"]
    (theirs,) = pipeline("text-classification", str(folder))("great box")
    assert theirs["score"] == pytest.approx(model.predict_proba("great box").max(), abs=1e-5)
    assert model.model.encoder.config.num_hidden_layers == 1


def test_a_relation_is_asked_about_with_a_mask_between_its_entities(monkeypatch, tmp_path):
    use(monkeypatch, Encoder("sentence-transformers/all-MiniLM-L6-v2"))
    settings = Settings(model="auto", lang="en", epochs=8, learning_rate=2e-4)
    model = fit(data := toy_tasks.relations(48), settings=settings, output=tmp_path / "model").classifier
    assert model.score(data).score > 0.85
    seen = []
    model.model.encoder.register_forward_pre_hook(
        lambda _, args, given: seen.append(given["input_ids"]), with_kwargs=True
    )
    texts = ["a <e2>jar</e2> holds <e1>old coin</e1>", "the " * 600 + "<e1>box</e1> holds <e2>jar</e2>"]
    alone = model.predict_proba(texts[0])
    assert model.tokenizer.convert_ids_to_tokens(seen[0][0])[-6:] == [
        "[SEP]",
        "old",
        "coin",
        "[MASK]",
        "jar",
        "[SEP]",
    ]
    np.testing.assert_allclose(Classifier.load(tmp_path / "model").predict_proba(texts)[0], alone, atol=1e-4)


def test_the_encoder_whose_features_suit_the_rows_is_chosen(monkeypatch):
    def features(encoder, texts):
        noise = np.random.default_rng(0).normal(size=(len(texts), 8))
        good = [any(word in text for word in ("good", *toy_tasks.MOODS["good"])) for text in texts]
        return noise + 3 * np.array(good)[:, None] * (encoder.layers == 1)

    monkeypatch.setattr(Encoder, "features", features)
    rows = ta.models.Examples.of(toy_tasks.sentences())
    assert (
        sentences.SentenceRecipe.chosen(encoders.ENGLISH.sentences, rows, np.full(64, 9)).encoder.layers == 1
    )


@pytest.mark.parametrize(
    ("classes", "names"),
    [
        (("card_arrival", "TopUp"), ["card arrival", "top up"]),
        ((0, 1), []),
        (("LABEL_0", "LABEL_1"), []),
        (("A", "B"), []),
        (("CAT-001", "CAT-002"), []),
        (("class_a", "class_b"), []),
        (("好", "坏"), ["好", "坏"]),
    ],
)
def test_names_are_rows_unless_they_are_codes(classes, names):
    assert sentences.label_names(Classes("y", classes)) == names
    assert sentences.label_names(Number("score", ("score",))) == []


def test_copies_are_held_out_with_their_row():
    rows = toy_tasks.sentences(24).remove_columns("label")
    rows = rows.add_column("label", np.random.default_rng(0).integers(2, size=24))
    copied = ta.models.Examples.of(ta.augment(rows, ta.RandomSwap(), copies=4))
    estimate = sentences.SentenceRecipe.chosen(encoders.ENGLISH.sentences, copied, np.full(120, 9)).estimate
    assert float(re.search(r"[\d.]+", estimate)[0]) < 75


def test_a_teacher_that_cannot_be_downloaded_is_an_error(monkeypatch, hub):
    use(monkeypatch, Encoder("me/absent"))
    with pytest.raises(ta.TextAugError, match="teacher needs an encoder"):
        fit(toy_tasks.sentences(), settings=Settings(teacher="auto", lang="en", vectors="none"))


def test_one_row_a_class_is_enough():
    rows = Dataset.from_dict({"text": ["great box", "dull jar", "old door"], "label": [7, 8, 9]})
    assert fit(rows, unlabelled=["lovely box"], settings=AUTO).classifier.predict(rows) == [7, 8, 9]


def test_a_large_set_gets_the_small_encoder_and_few_epochs(monkeypatch):
    monkeypatch.setattr(workload, "BUDGET", 200)
    described = fit(toy_tasks.sentences(), settings=AUTO).classifier.run["settings"]
    assert (described["layers"], described["epochs"]) == (1, 2)


@pytest.mark.parametrize(("rows", "tokens", "epochs"), [(1000, 20, 5), (1000, 120, 2), (8000, 25, 3)])
def test_only_many_rows_overrun_the_budget_for_a_third_epoch(rows, tokens, epochs):
    fitted = workload.Workload.of(Encoder("any"), np.full(rows, tokens), Schedule(1e-4, 16, 30, 5, 30))
    assert fitted.schedule.most_epochs == epochs


def clusters(count, seed):
    """Five classes, each so wide that one row says little about where its centre lies."""
    labels = np.arange(count) % 5
    return 4 * np.eye(40)[labels] + np.random.default_rng(seed).normal(size=(count, 40)), labels


def test_labels_spread_along_clusters():
    known, (others, truth) = heads.Labelled(*clusters(5, 0), 5), clusters(400, 1)
    alone = heads.fit_classes(known)(others).argmax(1)
    spread = propagation.spread_labels(known, np.concatenate([known.features, others]))[5:]
    assert np.mean(spread == truth) > np.mean(alone == truth) + 0.1


def test_unlabelled_rows_are_vetoed_where_classes_are_no_clusters():
    (points, labels), others = clusters(60, 0), clusters(400, 1)[0]
    others = np.concatenate([points, others])
    assert propagation.helps(heads.Labelled(points, labels, 5), others)
    shuffled = np.random.default_rng(0).permutation(labels)
    assert not propagation.helps(heads.Labelled(points, shuffled, 5), others)


@pytest.mark.parametrize("helps", [True, False])
def test_empty_labels_and_a_file_are_unlabelled_rows(helps, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(propagation, "helps", lambda rows, others: helps)
    rows, test = toy_tasks.sentences(), toy_tasks.sentences(8, seed=2)
    blank = toy_tasks.sentences(20, seed=1).map(lambda row: {"label": ""})
    files = {
        "train.csv": concatenate_datasets([rows, blank]),
        "more.txt": test.select_columns("text"),
        "test.csv": test,
    }
    for name, data in files.items():
        ta.write(data, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    command = "train train.csv -o model --lang en --unlabelled more.txt --test test.csv"
    assert main(command.split()) == 0
    said = capsys.readouterr().err
    distinct = len({*blank["text"], *test["text"]})
    assert f"64 training and 8 test and {distinct} unlabelled rows" in said
    assert "8 unlabelled row(s) are also test rows" in said
    assert ("left out" in said) != helps
    assert Classifier.load("model").run["settings"]["unlabelled rows"] == (distinct if helps else 0)


def test_it_is_the_default_unless_a_word_model_is_meant():
    def model(**settings):
        return fit(toy_tasks.sentences(), settings=Settings(lang="en", epochs=1, **settings)).classifier.run[
            "settings"
        ]

    assert model()["model"] == "auto" and model(vectors="none")["model"] == "cnn"
    assert not Settings(options={"num_filters": 8}).means_auto
    with pytest.raises(ta.TextAugError, match="Call fit"):
        build(toy_tasks.sentences(), AUTO)


@pytest.mark.parametrize("task", ["sentences", "relations", "topics", "ratings", "tags", "spans"])
def test_the_frozen_model_fits_only_its_head(task, monkeypatch, tmp_path):
    use(monkeypatch, Encoder(name := "sentence-transformers/all-MiniLM-L6-v2"))
    make = getattr(toy_tasks, task)
    result = fit(
        make(96), test=make(32, seed=1), settings=Settings(model="frozen", lang="en"), output=tmp_path / "m"
    )
    assert result.test.score > 0.7 and result.steps == 0
    saved, original = Classifier.load(tmp_path / "m").model, AutoModel.from_pretrained(name)
    assert torch.equal(list(saved.parameters())[-5], list(original.encoder.parameters())[-3])


def test_without_dev_rows_a_tagger_leaves_unlabelled_rows_out_and_says_so():
    said, pool = [], toy_tasks.tags(64, seed=2)["tokens"][:]
    fit(toy_tasks.tags(), unlabelled=pool, settings=replace(AUTO, epochs=1), say=said.append)
    assert "left out: without dev rows" in " ".join(said)
    fit(toy_tasks.tags(), unlabelled=pool, settings=replace(AUTO, epochs=1, dev_share=0.2), say=said.append)
    assert "With the unlabelled rows the dev score" in " ".join(said)


def test_without_a_download_the_word_model_is_trained(monkeypatch, hub, caplog):
    use(monkeypatch, Encoder("me/absent"))
    settings = Settings(model="auto", lang="en", vectors="none", epochs=1)
    assert fit(toy_tasks.sentences(), settings=settings).classifier.run["settings"]["model"] == "cnn"
    assert "No pretrained encoder" in caplog.text


@pytest.mark.parametrize("method", ["random-swap+consistency", "adversarial"])
def test_a_run_that_is_cut_short_resumes_to_the_same_model(method, monkeypatch, tmp_path):
    def train(folder):
        return fit(toy_tasks.sentences(), method=method, settings=AUTO, output=tmp_path / folder).classifier

    unbroken, update, steps = train("unbroken"), loop._update, []

    def interrupted(*arguments):
        steps.append(1)
        if len(steps) == 20:
            raise KeyboardInterrupt
        update(*arguments)

    monkeypatch.setattr(loop, "_update", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train("resumed")
    torch.testing.assert_close(
        train("resumed").model.state_dict(), unbroken.model.state_dict(), rtol=0, atol=0
    )
    assert len(steps) < 20 + unbroken.run["settings"]["steps"]


@pytest.mark.parametrize("task", ["sentences", "tags", "ratings", "topics"])
def test_train_says_when_it_is_no_better_than_guessing(task, small):
    rows = getattr(toy_tasks, task)(96)

    def said(test):
        lines = []
        fit(rows, test=test, settings=small("att-blstm", epochs=15), say=lines.append)
        return "no better than guessing" in lines[-1]

    blind = {"tokens": lambda row: ["the"] * len(row["tokens"]), "text": lambda row: "the"}
    column = rows.column_names[0]
    assert said(rows.map(lambda row: {column: blind[column](row)})) and not said(rows)


def test_many_twins_get_the_masked_model_and_share_their_batches(monkeypatch, tiny_encoder, tmp_path):
    rows, said, batches = toy_tasks.twins(48), [], []
    sentence, masked = Encoder(tiny_encoder, layers=1), Encoder(tiny_encoder)
    monkeypatch.setattr(encoders, "ENGLISH", Family((sentence,), masked, sentence, sentence))
    fit(rows, settings=replace(AUTO, epochs=1), say=said.append)
    assert said[1].startswith("Chose the first 1 layers")

    def note(module, args, inputs):
        if module.training and "labels" in inputs:
            batches.append(inputs["labels"].tolist())

    build_model = words.WordRecipe.build

    def watched(*given):
        classifier = build_model(*given)
        classifier.model.register_forward_pre_hook(note, with_kwargs=True)
        return classifier

    monkeypatch.setattr(words.WordRecipe, "build", watched)
    monkeypatch.setattr(choice, "_FEWEST_TWINS", len(rows))
    result = fit(rows, test=toy_tasks.twins(seed=1), settings=replace(AUTO, batch_size=10, epochs=10))
    assert result.test.score > 0.9 and len(batches) == result.steps == 100
    assert all(2 * sum(labels) == len(labels) for labels in batches)
    assert sum(map(len, batches)) == 10 * len(rows)

    result.classifier.save(tmp_path / "model")
    texts, loaded = rows["text"][:8], Classifier.load(tmp_path / "model")
    alone = np.vstack([result.classifier.predict_proba(text) for text in [*texts, "great"]])
    assert loaded.model.config.votes and np.allclose(
        loaded.predict_proba([*texts, "great"]), alone, atol=1e-5
    )
