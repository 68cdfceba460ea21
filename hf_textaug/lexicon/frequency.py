"""Language codes, and how common a word is."""

import re
from functools import cache
from itertools import islice

import regex

from ..errors import TextAugError

WORD = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*(?:[- _]\p{L}[\p{L}\p{M}\u200c\u200d]*)*")


def language_code(lang: str) -> str:
    """`sv` for `sv`, `SV`, `sv-SE` and `swe`."""
    if not (isinstance(lang, str) and re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", lang)):
        raise TextAugError(f"lang={lang!r} is not a language code. Give one such as 'en', 'sv' or 'hi'.")
    code = re.split("[-_]", lang)[0].lower()
    if len(code) == 3:
        from langcodes import standardize_tag

        return standardize_tag(code)
    return code


@cache
def frequencies(lang: str | None) -> dict[str, float]:
    """The share of running text that each lower-case word has, frequent words first. Empty where unknown."""
    import wordfreq

    code = {"no": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "tl": "fil"}.get(lang or "", lang)
    return wordfreq.get_frequency_dict(code) if code in wordfreq.available_languages() else {}


def common_words(lang: str | None, count: int) -> list[str]:
    return list(islice(filter(WORD.fullmatch, frequencies(lang)), count))
