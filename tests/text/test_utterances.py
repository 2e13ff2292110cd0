from gatcaru.text.sentences import sentences, timed_words
from gatcaru.text.utterances import utterances
from gatcaru.times import Cue

LONG = "the case should be made of rubber, since people drop their remote controls all of the time and then they break,"


def words_of(*lines):
    return list(timed_words(Cue(3 * n, 3 * n + 3, text) for n, text in enumerate(lines)))


def texts(lines):
    return [line.text for line in lines]


def test_a_transcript_s_cues_each_end_an_utterance():
    words = words_of("Yeah. Right.", "I think", LONG, "and it should be yellow.")
    expected = ["Yeah.", "Right.", "I think", LONG, "and it should be yellow."]
    assert texts(utterances(words)) == expected


def test_wrapped_subtitles_keep_their_sentences_whole():
    assert texts(utterances(words_of("No.", "I think that it", "should be yellow."))) == [
        "No.",
        "I think that it should be yellow.",
    ]
    assert len(utterances(words_of("I have come to think that", LONG, "or so they say."))) == 1


def test_pauses_between_transcribed_words_are_not_cues():
    words = [
        Cue(word.start_s + 0.04 * (word.start_s // 3), word.end_s + 0.04 * (word.start_s // 3), word.text)
        for word in words_of("I think", LONG, "and it should be yellow.")
    ]  # fmt: skip
    assert utterances(words) == sentences(words) and len(sentences(words)) == 1
    assert utterances([]) == []
