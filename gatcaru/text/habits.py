"""Each language's habits of speech. For any other, only punctuation and pauses are used."""

# ruff: noqa: RUF001

from dataclasses import dataclass


@dataclass(frozen=True)
class Habits:
    """One language's habits, each as the alternatives of a regular expression."""

    hesitations: str = "(?!)"
    """Sounds that mean nothing anywhere."""
    openers: str = "(?!)"
    """Words that only link a sentence to the one before."""
    pointers: str = "(?!)"
    """Words that, at a sentence's start, refer to something said before."""
    unfinished: str = "(?!)"
    """Words with which no sentence ends."""
    asides: str = "(?!)"
    """Phrases that mean nothing when commas set them off."""
    padding: str = "(?!)"
    """Phrases that mean nothing even without commas."""
    chatter: str = "(?!)"
    """Words of someone who is thinking aloud, or pointing at something."""
    articles: str = "(?!)"
    """Words that a noun follows."""
    idle: str = "(?!)"
    """Words that are not common in writing, but name no topic."""
    signposts: str = "(?!)"
    """Phrases with which a speaker opens or closes a topic."""
    thanks: str = "(?!)"
    """Phrases after which a new topic often starts."""
    turns: str = "(?!)"
    """Words that, at a sentence's start, often begin something new."""


HABITS = {
    "en": Habits(
        thanks="thank you|thanks",
        articles="an?|the|our|your|their|its|my|of|about|on|with|called",
        idle=r"\w+'(?:t|ll|re|ve|d|m)|gonna|wanna|gotta|lemme|dunno|kinda|cause|kay|alright|basically"
        "|actually|obviously|definitely|anyway|sorry|thanks?|bit|lots?|kinds?|sorts?|example|couple"
        "|(?:any|every|some|no)(?:body|one|thing|where)|(?:thir|four|fif|six|seven|eigh|nine)teen"
        r"|fairly|quite|pretty|onto|oops|\w+(?:ally|ely|tly|sly)"
        "|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand|million|percent"
        "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty",
        hesitations="u+[hm]+|erm?|[ae]h+|mm-hmm|uh-huh",
        openers=r"(?:so(?! (?:far|much|many|that|long)\b)|and|but|okay|ok|yeah|oh|alright"
        "|all right|anyway|basically|actually|i mean|'kay|again|now(?! that)|(?:right|yes|no"
        "|like|then)(?=,)|well(?=,| (?:i|we|you|it|the|this|these|that|they|one|if"
        r"|basically)\b))",
        pointers="it|its|this|that|these|those|they|their|he|she|his|her|which|because|'?cause"
        "|or|here|then|otherwise|therefore|the other|the same",
        unfinished="the|an?|and|or|but|of|to|because|if|my|your|our|their|very|than|which"
        "|whether|into|from",
        asides="you know|i mean|like|well|okay|ok|yeah|right|basically|actually|sort of|kind of"
        "|you see",
        padding=r"(?<!\b(?:an?|the|this|that|what|which|some|any|every|one|same|other|different"
        r"|new|\w+(?:al|ar|ic|ive|'s)|certain|right|wrong|no) )(?:sort of|kind of|kinda"
        r"|sorta)(?! things?)|(?<!\b(?:do|did|n't|don't|if|as|that|what|when|let|things?|once"
        "|now|so) )you know(?! (?:that|what|how|why|who|where|when|if|about|it|this|the"
        r"|your)\b)",
        chatter="i|i'[a-z]+|me|my|you|you'[a-z]+|maybe|just|like|stuff|things?|something|here"
        "|guys?|okay|yeah|right|let's|whatever|guess|mean|really|probably",
        signposts="mov(?:e|ing) on|go on to|next (?:topic|slide|item|point|part|step|thing|up"
        "|meeting|time)|let's (?:start|begin|go|look|talk|turn|see|get|have)|talk about|welcome"
        r"|summar\w+|finally|first of all|go first|go ahead|(?:start"
        "|begin) with|to start|presentation|now (?:we|let's|for|i'll)|wrap up|we're done",
        turns="okay|ok|'kay|alright|all right|now|great|right|next|so",
    ),
    "de": Habits(
        thanks="vielen dank",
        articles="der|die|das|de[mns]|eine?[mnrs]?",
        hesitations="ä+h+m*|öh+m*",
        openers="und|aber|okay|naja|(?:also|ja|so|gut|genau|nun)(?=,)",
        pointers="er|dies|diese[rsmn]?|das ist|deshalb|dann|da|dabei|damit|hier|weil|oder",
        unfinished="und|oder|dass|weil|der|eine[rmn]|von|für",
        signposts="kommen wir|als nächstes|nächsten? (?:thema|punkt|folie)|willkommen"
        r"|zusammenfass\w+|zum schluss|beginnen wir",
        turns="so|also|okay|gut|nun|jetzt",
    ),
    "es": Habits(
        thanks="gracias",
        articles="el|l[ao]s?|una?|del?",
        hesitations="e+h+m*|em+",
        openers="y|pero|pues|entonces|o sea|(?:bueno|vale|bien)(?=,)",
        pointers="eso|esto|est[ae]|es[ae]|él|ella|ellos|aquí|porque|o",
        unfinished="el|la|los|las|una?|y|o|de|que|en|con|para|pero",
        asides="o sea|bueno|pues|vale",
        signposts="pasemos|pasamos a|siguiente (?:tema|punto|paso)|vamos a (?:ver|hablar)"
        r"|bienvenid\w+|en resumen|por último",
        turns="bueno|vale|bien|ahora",
    ),
    "fr": Habits(
        thanks="merci",
        articles="les?|la|une?|des?|du",
        hesitations="h?eu+h+|bah|ben|hein",
        openers="et|mais|donc|alors(?! que)|du coup|(?:bon|voilà|enfin)(?=,)",
        pointers="ça|cela|ceci|c'est|cette|ces|elles?|ils|ici|parce|ou",
        unfinished="le|la|les|une?|et|ou|de|des|du|que|à|dans|mais",
        asides="quoi|voilà|en fait|du coup|tu vois",
        signposts="passons|(?:sujet|point|étape) suivante?|nous allons (?:voir|parler)|bienvenue"
        "|en résumé|pour finir|commençons",
        turns="bon|alors|voilà|maintenant",
    ),
    "it": Habits(
        thanks="grazie",
        articles="il|l[aeo]|gli|un[ao]?|di|del",
        hesitations="e+h+m*",
        openers="e|ma|allora|quindi|dunque|cioè",
        pointers="quest[oaie]|quell[oaie]|lui|lei|qui|perché",
        unfinished="il|la|una?|e|o|di|che|con|per|ma",
        signposts=r"passiamo|parliamo|benvenut\w+|infine|cominciamo",
        turns="allora|bene|ora|adesso",
    ),
    "nl": Habits(
        thanks="bedankt",
        articles="de|het|een",
        hesitations="[eu]+h+m*",
        openers="en|maar|nou|oké",
        pointers="dit|dat|deze|die|hij|hier|omdat",
        unfinished="de|een|en|of|omdat|maar",
        signposts="volgende (?:onderwerp|punt|stap)|welkom|tot slot|laten we",
        turns="oké|goed|nou|nu",
    ),
    "pt": Habits(
        thanks="obrigad[oa]",
        articles="[ao]s?|uma?|d[aeo]",
        hesitations="ahn?|hã|hum|éh",
        openers="e|mas|então|(?:bom|bem)(?=,)",
        pointers="isso|isto|ess[ae]|est[ae]|el[ae]s?|aqui|porque",
        unfinished="o|a|uma|e|ou|de|que|em|com|para|mas",
        asides="né|tipo",
        signposts=r"passemos|próxim[oa] (?:tema|ponto|passo)|vamos (?:ver|falar)|bem-vind\w+"
        "|por fim",
        turns="bom|bem|então|agora",
    ),
    "ru": Habits(
        thanks="спасибо",
        hesitations="э+(?:-э+)*м*",
        openers="и|а|но|ну|итак|(?:вот|так|значит)(?=,)",
        pointers="это|этот|эта|эти|он|она|они|здесь|потому",
        unfinished="и|или|в|на|что|но|с",
        asides="ну|вот|как бы|значит|типа",
        signposts="перейд[её]м|переходим|поговорим|добро пожаловать|наконец|начн[её]м",
        turns="итак|хорошо|теперь",
    ),
    "ja": Habits(
        thanks="ありがとう",
        hesitations="えー+っ?と?|えっと|あのー+|うーん",
        openers="(?:で|まあ|はい|あの)(?=、)",
        pointers="それ|これ|その",
        signposts="次に|続いて|最後に|ようこそ|まとめ",
        turns="では|さて|はい",
    ),
    "zh": Habits(
        thanks="谢谢",
        hesitations="嗯+|呃+",
        openers="(?:那么|然后|所以|那个|好)(?=[，,])",
        pointers="这|那|它|他|她",
        signposts="接下来|下一个|最后|欢迎|总结",
        turns="好|那么|现在",
    ),
}
