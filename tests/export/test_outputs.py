import csv
import os
import shutil

import av
import numpy as np
import opentimelineio as otio
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests import made

HOSTILE = '=1+1 --> </script><script>document.title="x"</script> & <b>{\\an8}'


@pytest.fixture(scope="module")
def folder(film, quick, tmp_path_factory):
    """Results that keep the first and third scenes: 0 to 3 s, and 5.4 to 9 s."""
    place = tmp_path_factory.mktemp("outputs")
    summary = quick.caption(shutil.copy(film, place / "=<script>.mp4"))
    first, _, third, _ = summary.scenes
    first.selected = third.selected = True
    first.caption, third.caption, third.speech, summary.text = (
        HOSTILE,
        "Blue.",
        "Hello\n\nthere",
        HOSTILE,
    )
    return summary.save(place, export="all")


def test_subtitles_are_on_the_cuts_clock_and_stay_text(folder):
    for name in ("captions.vtt", "captions.srt"):
        with av.open(folder / name) as container:
            cues = [
                (p.pts, p.duration, p.decode()[0].ass.decode()) for p in container.demux() if p.size
            ]
        assert [cue[:2] for cue in cues] == [(0, 3000), (3000, 3600)]
        assert (
            "--> </script><script>" in cues[0][2].replace("\N{WORD JOINER}", "")
            and "Hello there" in cues[1][2]
        )
    assert "<" not in (folder / "captions.vtt").read_text()
    assert (folder / "chapters.txt").read_text() == f"0:00 {HOSTILE}\n"


def test_the_table_is_on_the_sources_clock_and_holds_no_formula(folder):
    rows = list(csv.DictReader((folder / "scenes.csv").open(encoding="utf-8-sig", newline="")))
    assert [float(row["end_s"]) for row in rows] == [*made.CUTS_S, 12]
    assert (rows[0]["caption"], rows[0]["video"]) == (f"'{HOSTILE}", "'=<script>.mp4")


@pytest.mark.parametrize(
    ("name", "options"), [("timeline.otio", {}), ("timeline.edl", {"rate": 25})]
)
def test_timelines_point_into_the_source(name, options, folder):
    timeline = otio.adapters.read_from_file(str(folder / name), **options)
    ranges = [clip.source_range for clip in timeline.video_tracks()[0]]
    assert [(r.start_time.value, r.duration.value) for r in ranges] == [(0, 75), (135, 90)]
    assert timeline.audio_tracks()


def test_clips_and_keyframes(folder):
    assert [len(made.frames_of(path)) for path in sorted(folder.glob("clips/*"))] == [75, 90]
    assert [made.shot_of(np.array(Image.open(p))) for p in sorted(folder.glob("keyframes/*"))] == [
        0,
        2,
    ]


@pytest.mark.needs("chromium", "chromedriver")
def test_the_page_plays_and_seeks_offline_on_a_phone(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_experimental_option(
        "mobileEmulation", {"deviceMetrics": {"width": 360, "height": 740}}
    )
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        browser.get((folder / "report.html").as_uri())

        def js(expression):
            return browser.execute_script(f"return {expression}")

        assert (
            browser.title == "=<script>.mp4" and js("document.body.innerText").count(HOSTILE) == 2
        )
        assert js("video.textTracks[0].cues[0].getCueAsHTML().textContent") == HOSTILE
        assert js("document.documentElement.scrollWidth") <= 360
        second = browser.find_elements("css selector", "button.card")[1]
        second.send_keys(Keys.ENTER)
        WebDriverWait(browser, 60).until(lambda _: js("video.currentTime") > 3.1)
        assert (
            js("video.played.start(0)") == pytest.approx(3, abs=0.1)
            and js("video.videoWidth") == 160
        )
        heat = browser.find_element("css selector", "img.heat")
        assert not heat.is_displayed()
        browser.find_element("id", "heat").send_keys(Keys.SPACE)
        assert heat.is_displayed() and browser.get_log("browser") == []
