import os

import numpy as np
import pytest

from gatcaru.errors import GatcaruError
from gatcaru.media.source import probe
from gatcaru.speech.dialogue import dialogue, is_telemetry
from gatcaru.speech.listener import Listener
from gatcaru.speech.sidecars import SidecarFinder
from gatcaru.speech.subtitles import dialogue_subtitles, read_transcript
from gatcaru.speech.voice import STEP_S, Voice
from gatcaru.text.sentences import spoken
from gatcaru.times import Cue
from tests import made

ASS = """[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:00.00,0:00:05.00,Default,,0,0,0,,{\\pos(1,1)\\p1}m 0 0 l 100 0 100 100
Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\\p1}m 0 0 l 9 9{\\p0}Café {\\i1}&\\Ncrêpe
Dialogue: 1,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\\bord2}Café &\\Ncrêpe
Comment: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,not shown
"""


def srt(text):
    return f"1\n00:00:01,000 --> 00:00:02,500\n{text}\n"


def cues(*texts):
    return [Cue(2 * n, 2 * n + 2, text) for n, text in enumerate(texts)]


@pytest.fixture
def video(tmp_path):
    return made.write_video(tmp_path / "talk.mp4", [made.picture(0)] * 15, fps=5)


def heard(video, **options):
    return spoken(Listener(**options).listen(probe(video)).words)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("talk.srt", srt("<i>Café &</i>\ncrêpe").replace("\n", "\r\n").encode("utf-8-sig")),
        ("talk.en.sdh.srt", srt("[door slams]\nANNA: Café & crêpe").encode("utf-16")),
        ("talk.srt", "My talk\n\n0:01-->0:02,5\nCafé &amp; crêpe".encode()),
        ("talk.mp4.srt", srt("- Café &\n- crêpe").encode()),
        ("talk.transcript.vtt", b"WEBVTT\r\r00:01.000 --> 00:02.500\rCaf&eacute; &amp;&nbsp;cr&#234;pe\r"),
        ("Talk.French.VTT", "WEBVTT\n\nNOTE x\n\nid\n00:01.000 --> 00:02.500 align:start\n<v A>Café &amp; crêpe\n\nNOTE y\n".encode()),
        ("talk.pt-BR.ass", ASS.encode()),
    ],
)  # fmt: skip
def test_subtitles_beside_a_video_without_sound(name, content, video):
    video.with_name(name).write_bytes(content)
    words = Listener().listen(probe(video)).words
    assert (spoken(words), words[0].start_s, words[-1].end_s) == ("Café & crêpe", 1, 2.5)


def test_windows_1252(video):
    text = "Un café et une crêpe pour moi, merci. Où êtes-vous allés cet été ?"
    video.with_suffix(".srt").write_bytes(srt(text).encode("cp1252"))
    assert heard(video) == text


def test_other_files_are_not_this_videos_dialogue(video):
    for name in ("talk2", "talk.part2", "talk.en.forced", "talk.chapters", "talk.old", "talk.it"):
        video.with_name(f"{name}.srt").write_text(srt("wrong"))
    video.with_name("talk.it.mp4").touch()
    assert heard(video) == ""


def test_a_broken_file_fails_only_when_it_is_named(video):
    (broken := video.with_suffix(".srt")).write_bytes(bytes(range(256)) * 9)
    video.with_suffix(".ass").mkdir()
    video.with_suffix(".vtt").touch()
    video.with_name("talk.en.srt").write_text(srt("Hello."))
    speech = Listener().listen(probe(video))
    assert spoken(speech.words) == "Hello."
    assert [notice.split(":")[0] for notice in speech.notices] == ["talk.srt"]
    with pytest.raises(GatcaruError, match=r"talk\.srt: is not"):
        read_transcript(broken)
    with pytest.raises(GatcaruError, match="cannot be read"):
        read_transcript(video.with_name("missing.srt"))


@pytest.mark.parametrize(
    "reading",
    [
        "FrameCnt: {n}, DiffTime: 40ms\n[iso: 100] [latitude: 10.{n}]",
        "HOME(149.02,-20.25) 2017.08.05 14:11:{n}\nGPS(149.02,-20.25,16) BAROMETER:1.{n}",
        "F/2.8, SS 320, ISO 100, EV 0, D {n}.5m, H 5m",
        "Speed {n} km/h heading north",
        "Mon Jan 4 2027 12:00:{n}",
        "sprite.jpg#xywh={n},0,160,90",
    ],
)
def test_readings_are_not_speech(reading):
    assert is_telemetry(cues(*(reading.format(n=n) for n in range(10, 30))))


def test_speech_about_numbers_is_speech():
    assert not is_telemetry(
        cues("Take 2 and add 3.", "That makes 5, not 6.", "Now 5 times 4 is 20.")
    )
    assert not is_telemetry(cues(*(f"This is sentence {n}." for n in range(30))))


def test_sounds_and_credits_are_not_dialogue():
    sounds = [
        "[MUSIC]",
        "(dog\nbarks)",
        "♪ la la ♪",
        "♪♪",
        "*applause*",
        "Music",
        "SOFT MUSIC PLAYS",
    ]
    assert dialogue(cues(*sounds, "（拍手）", "Subtitles by the Example team", "...")) == []
    kept = ["Music is my life.", "Step one: boil it.", "2 * 3 * 4 is -24.", "No.", "No."]
    assert [cue.text for cue in dialogue(cues(*kept))] == kept


def test_a_meetings_speaker_names_are_dropped():
    lines = dialogue(cues("Ann Lee: Shall we?", "Bo: Yes: now.", "Ann Lee: Good."))
    assert [line.text for line in lines] == ["Shall we?", "Yes: now.", "Good."]


def test_rolling_captions_say_each_line_once():
    rolled = dialogue(cues("one", "one\ntwo", "two", "two\nthree", "two\nthree\nfour"))
    assert [cue.text for cue in rolled] == ["one", "two", "three", "four"]
    lingering = dialogue([Cue(2 * n, 2 * n + 4, text) for n, text in enumerate("abcd")])
    assert [cue.end_s for cue in lingering] == [2, 4, 6, 10]


def test_a_few_lines_do_not_stand_in_for_a_long_talk(video):
    video.with_suffix(".srt").write_text(srt("Paris, at night"))
    voice, notices = Voice(*np.ones((2, int(300 / STEP_S)))), []
    assert not dialogue_subtitles(probe(video), SidecarFinder().find(video), voice, notices)
    assert "holds little" in notices[0]


@pytest.mark.needs("ffmpeg")
def test_a_language_chooses_among_tracks_and_files(video, tmp_path):
    inputs, tags = [], ["-disposition:s:0", "forced", "-metadata:s:s:1", "title=Signs"]
    for number, code in enumerate(("eng", "eng", "ger", "eng")):
        (path := tmp_path / f"{number}.srt").write_text(srt(f"{code}{number}"))
        inputs += ["-i", path]
        tags += ["-map", number + 1, f"-metadata:s:s:{number}", f"language={code}"]
    made.ffmpeg("-i", video, *inputs, "-map", "0:v", *tags, "-c", "copy", tmp_path / "film.mkv")

    def by(*languages):
        return [heard(tmp_path / "film.mkv", language=language) for language in languages]

    assert by(None, "en-GB", "German", "fr") == ["eng3", "eng3", "ger2", ""]
    (tmp_path / "film.fre.srt").write_text(srt("file"))
    assert by("de", "fr") == ["ger2", "file"]


def test_the_key_follows_subtitles_language_and_model(video):
    listener = Listener()
    keys = [one.key(video) for one in (listener, Listener(language="de"), Listener(model="a/b"))]
    for text in ("one", "and two"):
        video.with_suffix(".srt").write_text(srt(text))
        keys.append(listener.key(video))
    video.with_name("other.srt").touch()
    assert len(set(keys)) == 5 and listener.key(video) == keys[-1]


def test_a_folder_is_listed_once_for_all_its_videos(tmp_path, monkeypatch):
    for number in range(20):
        (tmp_path / f"{number}.srt").touch()
    os.utime(tmp_path, (1e9, 1e9))
    listed, scandir, finder = [], os.scandir, SidecarFinder()
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    found = [finder.find(tmp_path / f"{number}.mp4")[0].path.stem for number in range(20)]
    assert found == [str(number) for number in range(20)] and listed == [tmp_path]
