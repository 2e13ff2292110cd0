"""The languages that Whisper knows, by code and by name."""

import re

import langcodes

from gatcaru.errors import SetupError

_TABLE = """
en:english zh:chinese de:german es:spanish ru:russian ko:korean fr:french ja:japanese pt:portuguese
tr:turkish pl:polish ca:catalan nl:dutch ar:arabic sv:swedish it:italian id:indonesian hi:hindi
fi:finnish vi:vietnamese he:hebrew uk:ukrainian el:greek ms:malay cs:czech ro:romanian da:danish
hu:hungarian ta:tamil no:norwegian th:thai ur:urdu hr:croatian bg:bulgarian lt:lithuanian la:latin
mi:maori ml:malayalam cy:welsh sk:slovak te:telugu fa:persian lv:latvian bn:bengali sr:serbian
az:azerbaijani sl:slovenian kn:kannada et:estonian mk:macedonian br:breton eu:basque is:icelandic
hy:armenian ne:nepali mn:mongolian bs:bosnian kk:kazakh sq:albanian sw:swahili gl:galician
mr:marathi pa:punjabi si:sinhala km:khmer sn:shona yo:yoruba so:somali af:afrikaans oc:occitan
ka:georgian be:belarusian tg:tajik sd:sindhi gu:gujarati am:amharic yi:yiddish lo:lao uz:uzbek
fo:faroese ht:haitian_creole ps:pashto tk:turkmen nn:nynorsk mt:maltese sa:sanskrit lb:luxembourgish
my:myanmar bo:tibetan tl:tagalog mg:malagasy as:assamese tt:tatar haw:hawaiian ln:lingala ha:hausa
ba:bashkir jw:javanese su:sundanese yue:cantonese my:burmese ca:valencian nl:flemish ht:haitian
pa:panjabi ps:pushto ro:moldovan si:sinhalese es:castilian zh:mandarin
"""
_CODES = {name: pair.split(":")[0] for pair in _TABLE.split() for name in pair.split(":")}
_CODES |= {"nb": "no", "jv": "jw", "fil": "tl", "cmn": "zh"}  # The standard's codes for them.


def find_language(tag: str) -> str | None:
    """Whisper's code for a tag such as `de`, `ger`, `de-AT` or `German`, or None if it has none."""
    name = re.split(r"[-_]", tag.strip().lower())[0].replace(" ", "_")
    if name not in _CODES and len(name) <= 3 and name.isalpha() and langcodes.tag_is_valid(name):
        name = langcodes.get(name).language or ""
    return _CODES.get(name)


def language_code(language: str) -> str:
    """Whisper's code for a language that the user named. Raises SetupError if there is none."""
    if code := find_language(language):
        return code
    raise SetupError(f"Whisper knows no language {language!r}. Give a code such as en or de.")
