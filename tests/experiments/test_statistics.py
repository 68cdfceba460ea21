import numpy as np
import pytest
from scipy import stats

from hf_textaug.experiments.statistics import Estimate, judged


def verdicts(differences, rows):
    return {key: difference.verdict for key, difference in judged(differences, rows).items()}


def test_the_interval_is_students():
    values = [0.021, 0.034, 0.012, 0.027]
    found, expected = Estimate.of(values), stats.ttest_1samp(values, 0)
    assert (found.low, found.high, found.p) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


def test_one_seed_gives_no_verdict():
    assert verdicts({"a": Estimate.of([0.5])}, 1000) == {"a": None}


def test_a_verdict_allows_for_the_other_comparisons():
    gain, nothing = Estimate.of([0.04, 0.05, 0.07]), Estimate.of([0.01, -0.01, 0])
    assert verdicts({"a": gain}, 1000) == {"a": "helps"}
    assert set(verdicts({"a": gain, "b": nothing, "c": nothing}, 1000).values()) == {"no clear effect"}


def test_the_intervals_decide_as_holms_method_does():
    rng = np.random.default_rng(0)
    for _ in range(200):
        given = {key: Estimate.of(rng.normal(rng.choice([0, 0.03]), 0.01, 4)) for key in range(4)}
        ranked = sorted(given, key=lambda key: given[key].p)
        passed = np.cumprod([given[key].p < 0.05 / (4 - rank) for rank, key in enumerate(ranked)])
        found = judged(given, 10**6)
        assert [not found[key].low <= 0 <= found[key].high for key in ranked] == passed.tolist()


def test_seeds_that_agree_on_one_test_row_prove_nothing():
    assert verdicts({"a": Estimate.of([-0.05] * 3)}, 20) == {"a": "no clear effect"}
    assert verdicts({"a": Estimate.of([-0.05] * 3)}, 2000) == {"a": "hurts"}


def test_noise_earns_a_verdict_in_about_one_study_of_twenty_at_most():
    noise = np.random.default_rng(0).normal(0, 0.02, (400, 6, 3))
    found = [
        verdicts({method: Estimate.of(row) for method, row in enumerate(study)}, 10_000) for study in noise
    ]
    assert np.mean([set(study.values()) != {"no clear effect"} for study in found]) < 0.075
