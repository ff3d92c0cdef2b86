"""Whether a sentence claims that what it names is there. When in doubt, it does not."""

import re

from rulerent.syntax.words import word_set, words_of

_PLACEHOLDERS = word_set(
    "foo bar baz qux xxx xx yyy xyz abc x y z n nn nnn nnnn yyyy mm dd my your some example sample"
    " placeholder name filename file new old"
)
_TENTATIVE = re.compile(
    r"""\b(?:
      e\.g|eg|i\.e|examples?|for\ instance|such\ as|like|say|imagine|suppose|sample|hypothetical\w*
    | not|no|never|nor|none|\w+n['\u2019]t|avoid\w*|instead|rather|without|wrong|bad|incorrect|forbidden
    | creat\w+|add|adds|adding|new|generat\w+|writ(?:e|es|ten|ing)|sav(?:e|es|ed)|output\w*
    | emit\w*|produc(?:e|es|ed)|built|bundled|compiled|build\ time
    | cop(?:y|ies|ied)|scaffold\w*|put|place|placed|go(?:es)?\ (?:in|to|under)|stor(?:e|es|ed)|install(?:s|ed)
    | remov\w+|delet\w+|renam\w+|mov(?:e|ed)|legacy|old|former\w*|previous\w*|deprecated|retired|was|were|gone
    | if|unless|while|until|optional\w*|when\ present|may|might|would|will|planned|future|todo|propos\w+|once
    | \w*ignored|untracked|runtime|temporary|upstream|downstream|external|their|target\ (?:project|repo)\w*
    | (?:other|another|separate|sibling|consumer|user['\u2019]s)\ (?:project|repo)\w*
    )\b | \u274c | \u2717 | \u2192 | ->""",
    re.I | re.X,
)
_DOUBTFUL = re.compile(
    r"""\b(?:
      e\.g|eg|i\.e|examples?|for\ instance|such\ as|like|imagine|suppose|hypothetical\w*|instead|rather
    | exists?|present|available|configured|applicable|missing|absent|there\ is|has|have|uses|optional\w*
    | may|might|would|will|planned|future|todo|propos\w+|once|until|while|no\ longer|was|were
    | deprecated|legacy
    | creat(?:e|es|ed)\ (?:it|one|or)|or\ create|generat\w+|\w*ignored|untracked|upstream|downstream|their
    | (?:target|other|another|separate|sibling|consumer|user['\u2019]s)\ (?:project|repo)\w*
    )\b | \u274c | \u2717""",
    re.I | re.X,
)
_NEEDS_IT = re.compile(
    r"""(?:
      (?<!never\ )(?<!not\ )(?<!n't\ )
      \b(?:run|see|read|consult|follow|refer\ to|(?:lives?|defined|documented|described)\ in)
    | \b(?:edit|modify|touch|update)
    )[\s:*]+$""",
    re.I | re.X,
)
_BLANKS = re.compile(r"path/to|\.\.\.|YY|XX|NNN|(?i:timestamp)")
_CODE = re.compile(r"`[^`\n]*`|\]\([^)\n]*\)|(?<!\S)\S*\w/\w\S*")
_OTHER_SCRIPTS = re.compile(r"[\u0370-\u1fff\u3000-\ud7ff\uff00-\uffef]")


def is_placeholder(name: str) -> bool:
    return bool(_BLANKS.search(name)) or not _PLACEHOLDERS.isdisjoint(words_of(name))


def is_tentative(text: str) -> bool:
    """An example, a denial, a plan, a condition, or words in a script that this list cannot judge."""
    return bool(_OTHER_SCRIPTS.search(text) or _TENTATIVE.search(_CODE.sub(" ", text)))


def is_doubtful(sentence: str) -> bool:
    """Narrower than tentative: it doubts that the thing is there, whatever is to be done with it."""
    return bool(_OTHER_SCRIPTS.search(sentence) or _DOUBTFUL.search(_CODE.sub(" ", sentence)))


def needs_what_follows(words: str) -> bool:
    """After "run", "see" or "never edit" comes a thing that is there, even in a rule with an "if"."""
    return bool(_NEEDS_IT.search(words))
