"""The small words of a few languages, which say how a sentence is meant and not what it is about."""

import regex

from rulerent.syntax.words import word_set

SMALL_WORDS = word_set(
    # English
    "a an the this that these those it its they them their i me my we us our"
    " you your is are was were be been"
    " being am do does did done has have had to of in on at by for from with into as and or but so"
    " if then than when where while which what who how why any all each every some there here can could may"
    " might will would shall should must always never not no only also just please use uses used using"
    " make makes write writes sure one via per e g eg etc s t don doesn isn aren"
    " avoid avoided without instead rather important"
    # German
    " der die das den dem des ein eine einen einem einer und oder ist sind im mit für von zu zum zur auf bei"
    " nicht nie niemals kein keine immer muss müssen soll sollen bitte wir du ich es verwende benutze"
    # French
    " le la les un une du de et ou est sont dans avec pour sur par au aux ne pas jamais toujours doit doivent"
    " l d n utilise utilisez"
    # Spanish, Portuguese and Italian
    " el los las una y o es son en con para por del al que se nunca siempre debe deben usa os um uma em com"
    " do da não sempre il gli di non mai"
    # Russian
    " и в на с для по не никогда всегда из к нельзя используй используйте"  # noqa: RUF001
)
NEGATION = regex.compile(
    r"\b(?:not|never|no|dont|cannot|avoid\w*|without|forbid\w*|prohibit\w*|refrain|unless"
    r"|omit\w*|skip\w*"
    r"|nicht|nie|niemals|kein\w*|ohne|vermeid\w*|pas|jamais|sans|évite\w*|nunca|sin|evit[ae]\w*|não|sem|non|mai"
    r"|senza|не|нельзя|без|избега\w*)\b|n't\b"
    r"|ないで|ではなく|じゃなく|ません|禁止|避け|しない|不要|不得|切勿|避免|不能"
    r"|마세요|마십시오|말고|대신|말 것|않|금지|피하|피해|ห้าม|อย่า(?!ง)"
)
CONTRAST = regex.compile(
    r"\b(?:rather than|instead of|anstatt|statt|au lieu de|en lugar de|вместо)\b|, (?=not\b|never\b)"
)
"""What follows it is the thing not to do."""
DIRECTIVE = regex.compile(
    r"\b(?:always|must|should(?! (?:i|we)\b)|remember|sure|ensure|mind|note that|rule|convention|policy|only"
    r"|prefer|favou?r|since|immer|muss|müssen|denk|toujours|doit|doivent|siempre|debe\w*|recuerda|sempre"
    r"|всегда|долж\w+)\b|必ず|常に|だけ|のみ|必须|始终|总是|务必|记住|항상|반드시"
)
QUESTION = regex.compile(
    r"\b(?:(?<!\bis )what|(?<!, )which|where|how|who|why|when (?:should|do|does|is)"
    r"|welche\w*|wie|wo|quel\w*|comment faire|où"
    r"|qué|cuál\w*|cómo|dónde|qual|как\w*|где)\b|どの|どう|どこ|何|什么|哪|怎么|如何|어떻게|어떤|무엇|어디"
)
CONDITION = regex.compile(
    r"^\W*(?:when|whenever|if|before|after|for|to|while|wenn|quand|si|cuando|если|когда)\b[^,]*,"
    r"|\b(?:when|whenever|if|where|because|to ensure)\b.*"
)
"""The part of a rule that says when or why it applies. A request has to share it."""
