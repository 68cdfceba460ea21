import re

from datasets import Dataset

import hf_textaug as ta

ROWS = Dataset.from_dict(
    {
        "sentence": [
            "Yesterday some old men saw <e1>rain</e1> cause <e2>floods</e2> but not in 1999 or {town}.",
            "<e2>Lund</e2>  hosts <e1>MAX IV</e1>",
        ]
    }
)


def inserted(**settings):
    aug = ta.ContextInsert(lang="en", **settings).fit(ROWS)
    pattern = r"<e2>Lund</e2>  (?:(.+) hosts|hosts (.+)) <e1>MAX IV</e1>"
    return {"".join(re.fullmatch(pattern, text).groups("")) for text in aug.variants(ROWS[1]["sentence"], 40)}


def test_it_inserts_only_unprotected_words_from_outside_the_entities():
    assert {word for phrase in inserted() for word in phrase.split()} == {
        "some",
        "old",
        "men",
        "saw",
        "but",
        "in",
        "or",
    }


def test_phrases_follow_longest_and_pos():
    assert max(len(phrase.split()) for phrase in inserted()) in (2, 3)
    assert inserted(longest=1, pos=["ADJ"]) == {"old"}
