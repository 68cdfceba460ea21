"""A fitted pipeline keeps a row's label cues, and brings in no other label's."""

import pickle
import random

import pytest
import toy_tasks
from datasets import Dataset

import hf_textaug as ta
from hf_textaug.cli import main

CITIES = ["Oslo", "Rome", "Lima", "Pune", "Kyiv", "Doha"]
PEOPLE = ["सीता", "राधा", "गीता", "मीरा", "उमा", "लता"]


def copies(rows, augmenter, count=12):
    return ta.augment(rows, augmenter, count, keep_original=False).to_list()


def intents(count):
    made = []
    for row in range(count):
        verb = ("book", "cancel")[row % 2]
        tokens = [verb, "my", "flight", "to", CITIES[row % 5]]
        made.append({"tokens": tokens, "slots": ["O"] * 4 + ["B-city"], "intent": verb})
    return Dataset.from_list(made)


def relations(count, template, words):
    """The word that decides the label stands outside the entities."""
    labels = list(words)
    made = [
        {"sentence": template.format(*random.Random(row).sample(PEOPLE, 2), words[label]), "relation": label}
        for row, label in enumerate(labels * (count // 2))
    ]
    return Dataset.from_list(made)


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize("count", [2, 200])
def test_an_intent_keeps_its_verb(count, noisy):
    rows = intents(count)
    made = copies(rows, ta.auto(rows, noisy=noisy))
    assert all(row["tokens"][0] == row["intent"] for row in made)
    assert any(row["tokens"] != rows[row["source_index"]]["tokens"] for row in made)


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize("count", [2, 200])
@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("The <e1>{}</e1> at <e2>{}</e2> was {} today.", {"good": "wonderful", "bad": "awful"}),
        ("<e1>{}</e1> <e2>{}</e2> की {} है", {"spouse": "पत्नी", "child": "बेटी"}),
    ],
)
def test_a_cue_outside_the_entities_stays_and_the_other_labels_never_comes(template, words, count, noisy):
    rows = relations(count, template, words)
    for row in copies(rows, ta.auto(rows, noisy=noisy)):
        shown = [label for label, word in words.items() if word in row["sentence"]]
        # Where nothing else can change, `auto` may put a synonym in the cue's place.
        assert shown == [row["relation"]] or (not noisy and not shown and row["sentence"].startswith("The"))


def test_context_is_borrowed_across_labels_only_where_the_rows_show_that_it_carries_none():
    def lent_across(rows):
        rows = rows.map(lambda row, place: {"sentence": f"{row['sentence']} n{place}"}, with_indices=True)
        made = copies(rows, ta.ContextSplice(same_label=False, sides="right"), 4)
        donors = [int(row["sentence"].split()[-1][1:]) for row in made]
        return any(
            rows[donor]["relation"] != row["relation"] for donor, row in zip(donors, made, strict=True)
        )

    assert lent_across(toy_tasks.relations(200))
    assert not lent_across(toy_tasks.relations(40))  # too few to show it


SWAHILI = Dataset.from_dict(
    {
        "text": ["Serikali haijatoa taarifa leo", "Serikali imetoa taarifa leo"] * 3,
        "label": ["no", "yes"] * 3,
    }
)


@pytest.mark.parametrize("kind", [ta.RandomDelete, ta.Typos])
def test_the_word_that_decides_stays_in_any_language_unless_that_is_lifted(kind):
    def kept(augmenter):
        verbs = {"no": "haijatoa", "yes": "imetoa"}
        return all(verbs[row["label"]] in row["text"].split() for row in copies(SWAHILI, augmenter))

    assert kept(kind(lang="sw", rate=0.5))
    assert not kept(kind(lang="sw", rate=0.5, unprotect="cues"))


def test_a_bare_text_keeps_the_cues_of_any_label():
    fitted = ta.RandomDelete(lang="sw", rate=0.5).fit(SWAHILI)
    assert all("haijatoa" in text for text in fitted.variants("Serikali haijatoa taarifa leo", 8))


def test_a_model_does_not_replace_the_cue():
    texts = [
        f"My {thing} is not here {when}" for thing in ("refund", "card") for when in ("yet", "today", "now")
    ]
    rows = Dataset.from_dict({"text": texts, "label": ["refund"] * 3 + ["card"] * 3})
    made = copies(rows, ta.ContextualWords(lang="en", vectors=None, rate=0.5), 2)
    assert all(row["label"] in row["text"] for row in made)


class Praise(ta.WordAugmenter):
    def edit(self, words, chosen, rng):
        return dict.fromkeys(chosen, "lovely")


@pytest.mark.parametrize("task", ["sentences", "ratings", "chats"])
def test_your_own_augmenter_imports_no_other_labels_cue(task):
    rows = getattr(toy_tasks, task)()
    made = [str(row) for row in copies(rows, Praise(), 1)]
    assert not any("lovely" in text and ("awful" in text or "dull" in text) for text in made)
    assert any(text.count("lovely") > 1 for text in made)


def test_a_number_is_parted_in_thirds_whatever_the_order_of_the_rows():
    scores = [row / 1000 for row in range(6000)]
    rows = Dataset.from_dict(
        {"text": ["so dull" if score < 2 else "so fine" for score in scores], "score": scores}
    )
    assert ta.RandomDelete().fit(rows).cues.weights["0"].keys() == {"dull"}


def test_cues_are_saved_pickled_and_named_on_the_card(tmp_path):
    fitted, rows = ta.Compose([ta.RandomDelete(lang="sw", rate=0.5)]).fit(SWAHILI), SWAHILI.to_dict()
    fitted.save_pretrained(tmp_path)
    for again in (ta.Augmenter.from_pretrained(tmp_path), pickle.loads(pickle.dumps(fitted))):
        assert again(rows) == fitted(rows) != ta.Compose([ta.RandomDelete(lang="sw", rate=0.5)])(rows)
    assert "holds training text" in (tmp_path / "README.md").read_text()
    assert fitted.digest != fitted.fitted(SWAHILI.remove_columns("label")).digest


def test_the_command_learns_them_from_a_file_that_is_sorted_by_label(tmp_path):
    ta.write(SWAHILI.select([0] * 4500 + [1] * 10), source := tmp_path / "in.csv")
    command = ["augment", str(source), "-o", str(tmp_path / "out.csv"), "--method", "random-delete"]
    assert main([*command, "--lang", "sw", "--rate", "0.5", "--copies", "4"]) == 0
    assert all(
        "imetoa" in row["text"]
        for row in ta.read(tmp_path / "out.csv").filter(lambda row: row["label"] == "yes")
    )
