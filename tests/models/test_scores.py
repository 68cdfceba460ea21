import pytest

from hf_textaug import TextAugError
from hf_textaug.models import load_metric
from hf_textaug.schema.targets import Classes, Tags
from hf_textaug.schema.targets.scores import entity_f1, kbp37_f1, macro_f1


@pytest.mark.parametrize(("example", "official"), [(1, 64.09), (2, 6.35), (3, 11.11), (5, 44.44)])
def test_semeval_f1_is_the_official_scorers(corpora, example, official):
    folder = corpora / "semeval2010_task8" / "scorer_examples"
    key, answers = (
        dict(line.split() for line in (folder / f"{name}{example}.txt").read_text().splitlines())
        for name in ("answer_key", "proposed_answer")
    )
    # To the scorer, a skipped row is as good as Other.
    result = load_metric("semeval_f1").compute(
        predictions=[answers.get(row, "Other") for row in key], references=list(key.values())
    )
    assert round(100 * result["semeval_f1"], 2) == official


def test_kbp37_f1_counts_direction_and_leaves_no_relation_out():
    true = ["a(e1,e2)", "a(e2,e1)", "b(e1,e2)", "no_relation", "no_relation"]
    predicted = ["a(e1,e2)", "a(e1,e2)", "b(e1,e2)", "b(e2,e1)", "no_relation"]
    scores = kbp37_f1(predicted, true)
    assert scores.per_class == pytest.approx({"a": 1 / 2, "b": 2 / 3})
    assert (scores.score, scores.accuracy) == pytest.approx((7 / 12, 3 / 5))


def test_macro_f1_agrees_with_scikit_learn():
    from sklearn.metrics import f1_score

    true, predicted = list("aabbbccca"), list("abbbaccaa")
    assert macro_f1(predicted, true).score == pytest.approx(f1_score(true, predicted, average="macro"))
    assert load_metric("accuracy").compute(predictions=predicted, references=true)["accuracy"] == 6 / 9


@pytest.mark.parametrize(
    ("predicted", "true", "f1"),
    [
        ("B-X I-X O B-Y", "B-X I-X O B-Y", 1),
        ("B-X O O B-Y", "B-X I-X O B-Y", 1 / 2),
        ("B-X B-X", "B-X I-X", 0),
        ("I-X I-X O", "B-X I-X O", 1),
        ("B-X E-X S-X", "B-X I-X B-X", 1),
        ("B-X I-Y", "B-X O", 2 / 3),
        ("O O", "O O", 0),
    ],
)
def test_entity_f1_counts_whole_entities(predicted, true, f1):
    assert entity_f1([predicted.split()], [true.split()]).score == pytest.approx(f1)


def test_an_entity_ends_with_its_row():
    result = load_metric("entity_f1").compute(predictions=[["B-X"], ["I-X"]], references=[["B-X"], ["O"]])
    assert result["entity_f1"] == pytest.approx(2 / 3)


def test_the_labels_choose_the_metric():
    assert Classes("y", ("A(e1,e2)", "Other")).metric() == "semeval_f1"
    assert Classes("y", ("A(e1,e2)", "no_relation")).metric() == "kbp37_f1"
    assert Classes("y", ("good", "Other")).metric() == "macro_f1"
    assert Tags("y", ("O", "B-X")).metric() == "entity_f1"
    assert Tags("y", ("NOUN", "VERB"), entities=False).metric() == "token_accuracy"
    with pytest.raises(TextAugError, match="does not fit"):
        Classes("y", ("good", "bad")).metric("entity_f1")
