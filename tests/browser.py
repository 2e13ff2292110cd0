"""A headless Chromium that stays off the network, and the ways in which tests use a page."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, url, width=1280, height=800):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.get(url)

    def js(self, expression):
        prelude = "const $ = selector => document.querySelector(selector);"
        return self.browser.execute_script(f"{prelude} return {expression}")

    def until(self, expression):
        return WebDriverWait(self.browser, 60, 0.1).until(lambda _: self.js(expression), expression)

    def shows(self, selector, text):
        self.until(
            f"$({selector!r})?.checkVisibility() && $({selector!r}).innerText.includes({text!r})"
        )

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def press(self, *keys, holding=None):
        actions = ActionChains(self.browser, duration=0)
        if holding:
            actions.key_down(holding).send_keys(*keys).key_up(holding).perform()
        else:
            actions.send_keys(*keys).perform()

    def point(self, selector, share, drag_to=None):
        """Click, or drag, at shares of an element's width."""
        target, actions = self.find(selector), ActionChains(self.browser, duration=0)
        width = target.size["width"]
        actions.move_to_element_with_offset(
            target, round((share - 0.5) * width), 0
        ).click_and_hold()
        if drag_to is not None:
            actions.move_to_element_with_offset(target, round((drag_to - 0.5) * width), 0)
        actions.release().perform()
