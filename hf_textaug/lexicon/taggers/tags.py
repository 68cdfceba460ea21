"""Part-of-speech tags."""

_OTHER_TAGS = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC CONJ",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "TO POS PRT",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : ( ) `` '' \" -LRB- -RRB- HYPH NFP",
    "SCONJ": "",
    "SYM": "$ #",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "",
}
UNIVERSAL = tuple(_OTHER_TAGS)
_TO_UNIVERSAL = {tag: tag for tag in UNIVERSAL} | {
    tag: name for name, tags in _OTHER_TAGS.items() for tag in tags.split()
}


def universal(tag: str) -> str:
    """The Universal tag for a Penn Treebank or Universal one, and `X` for any other."""
    return _TO_UNIVERSAL.get(tag) or _TO_UNIVERSAL.get(tag.upper().removeprefix("B-").removeprefix("I-"), "X")
