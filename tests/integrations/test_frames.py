"""DataFrames, scikit-learn, tokenised online rows, and arguments of the wrong kind."""

import pickle

import numpy as np
import pandas as pd
import pytest
import toy_tasks
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from transformers import AutoTokenizer, BertConfig, BertForSequenceClassification, Trainer, TrainingArguments

import hf_textaug as ta
from hf_textaug.models import AugmentedClassifier, Classifier, Settings, fit, split_dev
from hf_textaug.policy import Method

QUICK = {"vectors": "none", "epochs": 1}


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")


@pytest.mark.parametrize("task", [toy_tasks.sentences, toy_tasks.tags, toy_tasks.relations])
def test_a_frame_gives_the_rows_of_its_dataset(task):
    frame, edit = task().to_pandas(), ta.auto(task().to_pandas(), noisy=True)
    more = ta.augment(frame, edit, copies=2)
    assert more.to_dict("records") == ta.augment(task(), edit, copies=2).to_list()


def test_a_frame_keeps_its_types_its_index_and_what_arrow_cannot_hold():
    frame = pd.DataFrame(
        {
            "text": ["a big red car", None],
            "label": pd.Categorical(["x", "y"]),
            "note": [object(), 3],
            7: [1.5, np.nan],
        },
        index=pd.Index(["p", "q"], name="key"),
    )
    more = ta.augment(frame, ta.RandomSwap())
    pd.testing.assert_frame_equal(more[more["copy"] == 0][frame.columns], frame, check_column_type=False)
    assert more["text"].iloc[1] != "a big red car"


def test_frames_train_predict_split_and_are_written(tmp_path):
    frame = toy_tasks.sentences().to_pandas()
    train, dev = split_dev(frame, 0.25)
    model = fit(train, dev, dev, unlabelled=dev[["text"]], settings=Settings(**QUICK)).classifier
    assert model.predict(dev) == model.predict(dev["text"]) and len(ta.online(frame, "auto")) == 64
    assert ta.robustness(model, dev, ["typos"]).clean == model.score(dev).score
    assert ta.study(
        train, dev, methods=[], models=[], seeds=1, workers=1, progress=False, **QUICK
    ).test_rows == len(dev)
    ta.write(frame, tmp_path / "a.csv")
    assert ta.read(tmp_path / "a.csv").to_list() == frame.to_dict("records")


class Noting(LogisticRegression):
    seen = []  # noqa: RUF012

    def fit(self, X, y):
        self.seen.append(list(X))
        return super().fit(np.zeros((len(X), 1)), y)

    def predict(self, X):
        self.seen.append(list(X))
        return super().predict(np.zeros((len(X), 1)))


def test_a_scored_fold_is_neither_edited_nor_borrowed_from():
    texts = [f"<e1>name{n}</e1> met <e2>friend{n}</e2>" for n in range(12)]
    cross_val_score(AugmentedClassifier(Noting(), ta.MentionReplace(), 3), texts, [0, 1] * 6, cv=KFold(2))
    trained, scored = Noting.seen[:2]
    assert scored == texts[:6] and len(trained) == 24 < len(set(trained)) * 2
    assert not any(f"name{n}<" in text for text in trained for n in range(6))


def test_it_works_in_a_pipeline_and_a_grid_search():
    rows = toy_tasks.sentences()
    inner = AugmentedClassifier(make_pipeline(TfidfVectorizer(), LogisticRegression()), ta.RandomDelete())
    model = make_pipeline(FunctionTransformer(np.char.lower), inner)
    grid = {"augmenter__rate": [0.1, 0.3], "copies": [0, 2], "estimator__logisticregression__C": [10]}
    search = GridSearchCV(
        model, {f"augmentedclassifier__{k}": v for k, v in grid.items()}, cv=2, error_score="raise"
    )
    best = pickle.loads(pickle.dumps(search.fit(rows["text"][:], rows["label"][:]).best_estimator_))
    assert search.best_score_ > 0.9 and best.predict_proba(["a great box"]).shape == (1, 2)
    weights = {"logisticregression__sample_weight": np.ones(64)}
    assert list(inner.fit(pd.Series(rows["text"][:]), rows["label"], **weights).classes_) == ["bad", "good"]


def test_online_tags_lie_on_the_first_piece_of_each_edited_word(tokenizer):
    data = toy_tasks.tags()
    rows, raw = (ta.online(data, "typos+mention-replace", tokenizer=given) for given in (tokenizer, None))
    for epoch in (0, 1):
        rows.set_epoch(epoch)
        raw.set_epoch(epoch)
        for row, words in zip(rows, raw, strict=True):
            expected = tokenizer(words["tokens"], is_split_into_words=True)
            places = [expected.word_to_tokens(n).start for n in range(len(words["tokens"]))]
            assert row["input_ids"] == expected["input_ids"]
            assert {at: rows.id2label[tag] for at, tag in enumerate(row["labels"]) if tag >= 0} == dict(
                zip(places, words["ner_tags"], strict=True)
            )


def test_other_rows_get_the_same_numbers(tokenizer):
    data = toy_tasks.sentences()
    rows = ta.online(data, "auto", tokenizer=tokenizer, label2id={"good": 0, "bad": 1})
    assert rows[1]["labels"] == rows.encode(data.select([1]))[0]["labels"] == 1


@pytest.mark.parametrize("method", [Method(ta.Typos()), Method(None, (ta.Interpolation(), ta.Mixup()))])
def test_a_studys_snippet_runs_as_it_is_printed(tokenizer, tmp_path, method):
    config = BertConfig(hidden_size=12, num_hidden_layers=1, intermediate_size=8)
    names = {
        "ds": toy_tasks.sentences(),
        "tokenizer": tokenizer,
        "model": BertForSequenceClassification(config),
    }
    exec(method.python("en"), names)
    arguments = TrainingArguments(tmp_path, max_steps=2, save_strategy="no")
    trainer = Trainer(
        names["model"], arguments, train_dataset=names["train_dataset"], processing_class=tokenizer
    )
    assert trainer.train().training_loss > 0


@pytest.mark.parametrize(
    "wrong", [None, 3, "train.csv", {"text": ["a"]}, [{"text": "a"}], np.ones(2), object()]
)
@pytest.mark.parametrize(
    "call",
    [
        lambda wrong: ta.augment(wrong, ta.Typos()),
        lambda wrong: ta.augment(toy_tasks.sentences(), wrong),
        lambda wrong: ta.auto(wrong),
        lambda wrong: ta.Typos().fit(wrong),
        lambda wrong: ta.Schema.infer(wrong),
        lambda wrong: ta.online(wrong, "auto"),
        lambda wrong: ta.online(toy_tasks.sentences(), 0 if wrong is None else wrong),
        lambda wrong: ta.online(toy_tasks.sentences(), "auto", tokenizer=0 if wrong is None else wrong),
        lambda wrong: ta.attach(wrong, "auto"),
        lambda wrong: ta.read(wrong),
        lambda wrong: ta.write(wrong, "never.csv"),
        lambda wrong: ta.study(wrong),
        lambda wrong: ta.tune(wrong),
        lambda wrong: ta.Compose(wrong),
        lambda wrong: fit(wrong),
        lambda wrong: fit(toy_tasks.sentences(), settings=0.5 if wrong is None else wrong),
        lambda wrong: split_dev(wrong),
        lambda wrong: Classifier(wrong),
        lambda wrong: AugmentedClassifier(wrong).fit(["a", "b"], [0, 1]),
        lambda wrong: AugmentedClassifier(LogisticRegression()).fit(wrong, [0, 1]),
    ],
)
def test_a_wrong_kind_of_argument_gets_one_message(call, wrong):
    with pytest.raises(ta.TextAugError):
        call(wrong)
