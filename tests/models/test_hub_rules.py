"""Pushing to a Hub that is as strict as the real one, and folders that were damaged."""

import shutil

import pytest
import toy_tasks
from huggingface_hub import ModelCard

import hf_textaug as ta
from hf_textaug.models import Classifier, Settings, fit
from hf_textaug.storage import inside


@pytest.fixture(scope="module")
def svm(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("svm") / "model"
    fit(
        toy_tasks.sentences(),
        settings=Settings(model="svm", options={"encoder": tiny_encoder}),
        output=folder,
    )
    return folder


def test_a_repository_holds_the_last_push_and_keeps_its_history(hub, svm, trained):
    Classifier.load(svm).push_to_hub("me/model")
    first = hub.commit("me/model")
    trained[0].push_to_hub("me/model")
    assert set(hub.repos["me/model"]) == {file.name for file in trained[1].iterdir()}
    assert Classifier.load("me/model").task == "relation"
    assert Classifier.from_pretrained("me/model", revision=first).task == "classes"


def test_private_text_never_goes_to_a_public_repository(hub, trained):
    hub.repos["me/open"] = {}
    for thing in trained[0], ta.MentionReplace().fit(toy_tasks.relations()):
        with pytest.raises(ta.TextAugError, match="is public"):
            thing.push_to_hub("me/open", private=True)
    assert hub.repos["me/open"] == {}


def test_a_private_repository_needs_its_token(hub, trained):
    trained[0].push_to_hub("me/closed", private=True)
    with pytest.raises(ta.TextAugError, match="needs a token"):
        Classifier.load("me/closed", token=False)
    with pytest.raises(ta.TextAugError, match="Cannot push"):
        trained[0].push_to_hub("me/other", token="hf_wrong")
    assert Classifier.load("me/closed").task == "relation"


def test_a_subfolder(hub, trained, tmp_path):
    ta.Typos(rate=0.3).save_pretrained(tmp_path / "typos")
    folders = {"models/cnn": trained[1], "typos": tmp_path / "typos"}
    hub.repos["me/all"] = {
        f"{at}/{file.name}": file.read_bytes() for at in folders for file in folders[at].iterdir()
    }
    assert Classifier.from_pretrained("me/all", subfolder="models/cnn").task == "relation"
    assert ta.Augmenter.from_pretrained("me/all", subfolder="typos").rate == 0.3
    with pytest.raises(ta.TextAugError, match="Did you mean 'revision'"):
        Classifier.load("me/all", revison="main")


def test_the_hub_takes_the_cards_metadata(hub, small):
    rows, names = (
        toy_tasks.sentences(),
        {"name": "meus dados (1).csv", "split_names": {"test": "teste final.csv"}},
    )
    fit(rows, test=rows, settings=small(epochs=1, lang="pt-BR"), **names).classifier.push_to_hub("me/pt")
    data = ModelCard(hub.repos["me/pt"]["README.md"].decode()).data
    assert data.language == "pt"
    assert [(r.dataset_split, r.dataset_name) for r in data.eval_results] == [
        ("dev", "meus dados (1).csv"),
        ("test", "teste final.csv"),
    ]


def test_the_stand_in_refuses_what_the_hub_would(hub):
    with pytest.raises(ValueError, match="language"):
        ModelCard("---\nlanguage: pt-BR\n---\n").validate()


@pytest.mark.parametrize("name", ["/Users/me/x", "D:x", "\\x", "a\\..\\..\\x", "//host/share/x"])
def test_names_that_leave_a_folder_on_any_system_are_refused(name):
    with pytest.raises(ta.TextAugError, match="outside"):
        inside("folder", name)


@pytest.mark.parametrize(("name", "keep"), [("tokenizer.json", None), ("model.safetensors", 100)])
def test_a_damaged_svm_is_refused(svm, tmp_path, name, keep):
    (file,) = shutil.copytree(svm, tmp_path / "model").glob(f"model-*/{name}")
    file.write_bytes(file.read_bytes()[:keep]) if keep else file.unlink()
    with pytest.raises(ta.TextAugError, match="download it"):
        Classifier.load(tmp_path / "model").predict("a great box")


def test_a_network_without_its_tokenizer_is_refused(trained, tmp_path):
    (shutil.copytree(trained[1], tmp_path / "model") / "tokenizer.json").unlink()
    with pytest.raises(ta.TextAugError, match=r"tokenizer.json is missing"):
        Classifier.load(tmp_path / "model")
