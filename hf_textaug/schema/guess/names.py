"""What columns are usually called."""

import re
from collections.abc import Iterable

TEXTS = ("text", "sentence", "tokens", "token", "context")
TOKENS = ("tokens", "token", "words", "word", "tokenized_text")
PAIRS: tuple[tuple[str, str], ...] = (
    ("premise", "hypothesis"),
    ("text", "text_pair"),
    ("sentence", "sentence_pair"),
    ("claim", "evidence"),
    *((first, "hypothesis") for first in ("text", "sentence", "context")),
    *((first, "response") for first in ("context", "prompt")),
    *(("question", other) for other in ("context", "sentence", "passage", "paragraph", "text")),
    *(("query", other) for other in ("passage", "document", "text")),
    *(
        (f"{stem}{gap}{first}", f"{stem}{gap}{second}")
        for stem in ("sentence", "text", "question", "sent", "tokens", "s", "q")
        for gap in ("", "_", " ")
        for first, second in ("12", "ab")
    ),
)
PAIRS += tuple((stem, f"{stem}{gap}2") for stem in ("text", "sentence") for gap in ("", "_"))
JOINED = ("text", "sentence", "utterance", "query", "content")  # beside their tokens
# A message's text and speaker, and who the user is: OpenAI's form and ShareGPT's.
MESSAGES = (("content", "role", ("user", "human")), ("value", "from", ("human", "user")))

LABELS = ("label", "relation", "labels", "category", "class", "intent", "sentiment", "target")
LABEL_LISTS = ("labels", "label", "categories", "intents", "emotions", "topics", "accept", "cats")
# These are taken only where the rows have no other target.
LIKELY_LABELS = re.compile(r".+_(label|judge?ment)", re.I)
SCORES = re.compile(r"(.+_)?(score|rating)", re.I)
LINEAGE = ("source_index", "copy")
MODEL_INPUTS = ("input_ids", "offset_mapping")

ENTITY_TAGS = re.compile(
    r"(?!.*(pos|chunk|dep|stanford))(.*_)?(ner|tags?|labels?|slots?|bio|iob2?)(_.*)?", re.I
)
PARTS_OF_SPEECH = ("upos", "pos_tags", "pos", "xpos")
HEADS = ("head", "heads", "stanford_head")
ALWAYS_PER_TOKEN = re.compile(r".*_tags|[ux]?pos|lemmas?|deprel|stanford_.*")
USUALLY_PER_TOKEN = re.compile(
    r"id|feats|deps|misc|morph\w*|rationales?|weights|lengths|masks?|shapes?|stems?|norms?|b?boxes|bbox|spaces"
    r"|space_after|(trailing_)?whitespace|lid|lang(uage)?(s|_ids)|chunks?|column_\d+|(token|word)_\w+|is_\w+",
    re.I,
)
NEEDS_TOKENS = re.compile(r"(.*_)?tokens?|(.*ner|pos|chunk)_tags|[ux]pos|lemmas|rationales?")
PER_ROW = re.compile(
    r"(topic|keyword|keyphrase|categor(y|ie)|genre|author|intent|emotion|domain|source|annotator|hashtag|url"
    r"|choice|option|theme|subject|vote|embedding)s?(_ids)?",
    re.I,
)

TUPLES = re.compile(r"(\w+_)?(entit(y|ies)|ents|ner|spans?|annotations?|mentions?|labels?|slots?)", re.I)
SUGGESTED = (
    "predictions",
    "prediction",
    "drafts",
    "relations",
)  # spans that are not the annotator's entities
HASHES = ("_input_hash", "_task_hash")  # Prodigy's
# The keys of a relation's two entities, and of its label.
ENDS = (
    *(("head_span", "child_span"), ("head", "tail"), ("head", "child"), ("from_id", "to_id")),
    *(("source", "target"), ("subject", "object"), ("arg1", "arg2"), ("h", "t"), ("from", "to")),
)
LINK_LISTS = re.compile(r"rel|link|edge|triple|result|fact", re.I)
LINK_LABELS = ("label", "labels", "relation", "predicate", "type")
ARGUMENTS = {"e1": ("e1", "subj", "head", "h"), "e2": ("e2", "obj", "tail", "t")}
LINKS = re.compile(r"(kb|entity|wikidata|wikipedia)_?(id|title)|qid|wikidata|ur[il]|link|fragments", re.I)
QUOTES = re.compile(
    r"(head|tail|subj(ect)?|obj(ect)?|e[12]|h|t|entit(y|ies)_?[12]?|mention|aspect|term|trigger|(?P<answer>answers?))"
    r"(_(text|word|name|mention|term|entity))?",
    re.I,
)


def first_named(options: Iterable[str], names: Iterable[str]) -> str | None:
    """The first option among `names`, in whatever case it is written there."""
    spelled = {name.strip().lower(): name for name in names}
    return next((spelled[option] for option in options if option in spelled), None)


def words(name: str) -> list[str]:
    """`e1_startChar` is e, 1, start and char."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name)]
