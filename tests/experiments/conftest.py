import pytest
import toy_tasks

from hf_textaug.lexicon import Vectors


@pytest.fixture(scope="package")
def quick():
    """Settings with which a run on the toy tasks takes a fraction of a second."""
    return {
        "vectors": Vectors.load(toy_tasks.vectors()),
        "epochs": 4,
        "learning_rate": 0.03,
        "precision": "fp32",
        "workers": 1,
        "progress": False,
    }


@pytest.fixture
def trainings(monkeypatch):
    """The arguments of each call of `fit`."""
    from hf_textaug.experiments import runs

    calls, fit = [], runs.fit

    def recorded(train, dev, test, **options):
        calls.append({"train": train, "dev": dev, "test": test, **options})
        return fit(train, dev, test, **options)

    monkeypatch.setattr(runs, "fit", recorded)
    return calls
