"""The report and the index, opened from the disk in Chromium."""

import shutil

import pytest
from selenium.webdriver.common.keys import Keys

import gatcaru
from tests import made
from tests.browser import Page, chromium
from tests.web.results import HOSTILE, summary_of

pytestmark = pytest.mark.needs("chromium", "chromedriver", "ffmpeg")


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield Page(browser)


@pytest.fixture(scope="module")
def directory(film, tmp_path_factory):
    """The film in half seconds, without 3 to 6 s; and an AVI of which nothing is cut."""
    place = tmp_path_factory.mktemp("pages")
    shutil.copy(film, video := place / "<script>.mp4")
    summary = summary_of(video, {*range(6), *range(12, 24)}, [half / 2 for half in range(25)])
    summary.scenes[0].caption = summary.text = HOSTILE
    summary.scenes[2].caption = summary.scenes[1].caption = "The same twice."
    summary.save(place)
    made.ffmpeg("-i", film, "-c:v", "mpeg4", place / "tape.avi")
    summary_of(place / "tape.avi", kept=()).save(place)
    return place


@pytest.fixture
def report(directory):
    return (directory / "<script>/report.html").as_uri()


def test_text_stays_text_and_the_page_explains_itself(page, report):
    page.open(report, 360, 740)
    text = page.js("document.body.innerText")
    assert page.browser.title == "<script>.mp4" and text.count(HOSTILE) == 2
    assert text.count("The same twice.") == 1 and "written by a model" in text
    assert page.js("video.textTracks[0].cues[0].text").startswith("alpha")
    assert "<img src=x" in page.js(
        "[...video.textTracks[1].cues].map(cue => cue.getCueAsHTML().textContent).join(' ')"
    ).replace("\n", " ")
    assert page.js("document.documentElement.scrollWidth") == 360
    assert not page.find("img.heat").is_displayed()
    page.find("#heat").send_keys(Keys.SPACE)
    assert page.find("img.heat").is_displayed() and page.browser.get_log("browser") == []


@pytest.mark.parametrize("size", [(360, 740), (1280, 720)])
def test_a_low_card_plays_with_the_player_in_view_and_shows_both_clocks(size, page, report):
    page.open(report, *size)
    card = page.find(".scenes li:nth-child(15) button")
    assert "0:07.0 to 0:07.5 in the cut\n0:10.0 to 0:10.5 in the original" in card.text
    card.send_keys(Keys.ENTER)
    page.until("video.currentTime > 7.1")
    assert (
        page.js("video.played.start(0)") == pytest.approx(7, abs=0.1) and page.js("scrollY") > 500
    )
    for shown in (card, page.find("video")):
        box = page.browser.execute_script("return arguments[0].getBoundingClientRect()", shown)
        assert box["top"] >= 0 and box["bottom"] <= size[1]


def test_a_grey_part_of_the_curve_plays_nothing_and_says_why(page, report):
    page.open(report)
    page.point("svg", 4 / 12)
    page.shows("#left-out", "0:04 of the original was left out")
    assert page.js("video.paused") and "gatcaru review" in page.find("#left-out").text
    page.point("svg", 8 / 12)
    page.until("video.played.length")
    assert page.js("video.played.start(0)") == pytest.approx(5, abs=0.1)


def test_a_video_that_cannot_play_is_named_with_the_cause(page, directory, tmp_path):
    page.open((directory / "tape/report.html").as_uri())
    page.shows("#unplayable", "tape.avi cannot be played")
    assert "cannot read its format" in page.find("#unplayable").text
    page.open(shutil.copy(directory / "<script>/report.html", tmp_path / "alone.html").as_uri())
    page.shows("#unplayable", "not in this page's folder")


def test_the_index_has_pictures_and_is_linked_both_ways(page, directory, report):
    for _ in range(2):
        page.open(report)
        page.find("nav a").click()
        page.until("[...document.images].filter(image => image.naturalWidth).length == 2")
        page.find(".videos a").click()
        page.shows("h1", "<script>.mp4")
        gatcaru.render(directory / "<script>")
    assert not list(directory.glob("*/*.edited-*"))  # The link did not pass for the user's edit.
