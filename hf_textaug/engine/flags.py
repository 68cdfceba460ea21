"""What is known about a token, as bits."""

WORD = 1 << 0  # a word or something that stands in a word's place; not punctuation
ANCHOR = 1 << 1  # the edge of an annotation
END = 1 << 2  # the empty token that closes each row

# Reasons to leave a word alone.
ENTITY = 1 << 3
URL = 1 << 4
EMAIL = 1 << 5
HANDLE = 1 << 6  # @name or #topic
PLACEHOLDER = 1 << 7
NUMBER = 1 << 8
EMOJI = 1 << 9
NEGATION = 1 << 10
USER = 1 << 11  # named in `protect`
GLUED = 1 << 12  # only part of what a reader sees as one word
UNSPACED = 1 << 13  # in a script without spaces, so perhaps a whole clause

NEGATING_END = 1 << 14  # in a word list only: a word that ends so is a negation
CAPITAL = 1 << 15  # begins with a capital
INNER_CAPITAL = 1 << 16  # has one further in
SMALL = 1 << 17  # has a letter that is not a capital
INITIAL = 1 << 18  # the first word of a sentence
OPENING = INITIAL | CAPITAL  # with both, the capital may be the sentence's or a name's

# About the gap before the token.
SPACED = 1 << 19  # it holds white space, or is the start of the row
IN_ENTITY = 1 << 20
BOUND = 1 << 21  # it holds together a protected phrase, a number in groups, or two entities that touch

CUE = 1 << 22  # another reason to leave a word alone: it decides its row's label

PROTECTIONS = {
    "entities": ENTITY,
    "urls": URL,
    "emails": EMAIL,
    "names": HANDLE,
    "placeholders": PLACEHOLDER,
    "numbers": NUMBER,
    "emoji": EMOJI,
    "negations": NEGATION,
    "cues": CUE,
}
LOCKED = sum(PROTECTIONS.values()) | USER | GLUED | UNSPACED
