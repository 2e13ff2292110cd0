"""The app in Chromium, against the real command."""

import re
import subprocess
from contextlib import contextmanager

import pytest
from selenium.webdriver.common.keys import Keys

from gatcaru.files import digest
from gatcaru.jobs.save import Summary
from tests import made
from tests.browser import Page, chromium
from tests.web.results import HOSTILE, summary_of

pytestmark = pytest.mark.needs("chromium", "chromedriver", "ffmpeg")


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield Page(browser)


@contextmanager
def server(directory):
    """Its address. It is killed in the end."""
    command = made.command("review", directory, "--no-browser")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/\S+/", process.stdout.readline())[0]
        finally:
            process.kill()


def test_a_person_fixes_a_cut_and_loses_nothing_to_a_killed_server(page, folder):
    with server(folder.parent) as url:
        page.open(url)
        page.until("$('.videos img')?.naturalWidth")
        page.find(".videos a").click()
        page.shows("#length", "Cut: 6.6 s")
        page.until("$('#scenes li:last-child img').naturalWidth")
        page.press("x", Keys.DOWN, "x")
        page.shows("#length", "Cut: 6.0 s")
        page.press(Keys.RIGHT, holding=Keys.SHIFT)
        page.press("i")
        page.shows("#length", "Cut: 5.0 s")
        page.shows("#speech", "echo")
        assert "delta" not in page.find("#speech").text
        page.press(Keys.DOWN)
        page.point("#detail", 9 / 12, drag_to=10 / 12)
        page.shows("#length", "Cut: 6.0 s")
        page.press("c", HOSTILE, Keys.ENTER)
        page.shows("#scenes", HOSTILE)
        assert page.browser.get_log("browser") == []
    page.shows("#trouble", "has stopped")

    with server(folder.parent) as url:
        page.open(f"{url}videos/{digest(folder.name)}/", 360, 740)
        page.shows("#scenes", HOSTILE)
        assert (
            page.js("document.documentElement.scrollWidth") == 360 and "film" in page.browser.title
        )
        page.press("z", "z", holding=Keys.CONTROL)
        page.shows("#length", "Cut: 5.0 s")
        page.find("#redo").click(), page.find("#redo").click()
        page.shows("#scenes", HOSTILE)
        page.press("r")
        page.press("s", holding=Keys.CONTROL)
        page.shows("#save-dialog", "Subtitles")
        page.find("[value=srt]").click(), page.find("#save-now").click()
        page.shows("#files", "captions.srt")
        saved = Summary.load(folder / "summary.json")
        assert (
            saved.clips == [(4, pytest.approx(10, abs=0.05))] and saved.kept[1].caption == HOSTILE
        )

        page.open(page.find("#files a").get_attribute("href"))
        page.until("$('video').videoWidth && $('button[aria-current]')")
        page.open(url)
        page.shows("#commands", "gatcaru train")


def test_an_avi_plays_and_its_preview_skips_what_is_dropped(page, film, tmp_path):
    made.ffmpeg("-i", film, "-c:v", "mpeg4", "-c:a", "pcm_s16le", tmp_path / "tape.avi")
    folder = summary_of(tmp_path / "tape.avi", kept=(1, 3), edges_s=[0, 2.5, 3.5, 11, 12]).save(
        tmp_path
    )
    with server(folder) as url:
        page.open(f"{url}videos/{digest(folder.name)}/")
        page.until("$('video').readyState > 2")
        page.find("#preview").click()
        page.until("$('video').currentTime > 11.5 && $('video').paused")
        played = page.js(
            "[0, 1].flatMap(i => [$('video').played.start(i), $('video').played.end(i)])"
        )
        assert (
            played == pytest.approx([2.5, 3.5, 11, 12], abs=1)
            and page.js("$('video').videoWidth") == 160
        )

        port = int(re.search(r":(\d+)", url)[1])
        taken = made.run("review", folder, "--port", port, "--no-browser")
        assert taken.returncode == 1 and f"Port {port} cannot be used" in taken.stderr
