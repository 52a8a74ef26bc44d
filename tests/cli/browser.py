"""What the tests of pages share: a real Chromium. Set CHROMIUM where it is not on the PATH."""

import os
import shutil
import unittest

from support import CliTest

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
except ImportError:
    webdriver = None

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
CHROMEDRIVER = shutil.which("chromedriver")
FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --disable-dev-shm-usage "
         "--window-size=1280,900").split()


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    # Chromium's sandbox refuses to start as root.
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(CHROMEDRIVER), options=options)


@unittest.skipUnless(webdriver and CHROMIUM and CHROMEDRIVER,
                     "needs chromium, chromedriver and selenium")
class PageTest(CliTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        """A script error shows here, as does any request, which the page's policy blocks."""
        self.assertEqual(self.browser.get_log("browser"), [])

    def resize(self, width):
        """Makes the screen that wide, and waits until the page has been told."""
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        self.settle()

    def settle(self):
        self.browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def show(self, document, width=1280):
        self.resize(width)
        self.gpukit("report", self.write("in.json", document), "--format", "html", "-o", "out.html")
        self.browser.get((self.dir / "out.html").as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression="node.textContent"):
        return self.browser.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})",
            selector)

    def hidden(self, selector):
        """The text of those elements that reach beyond the first screen."""
        boxes = self.each(selector, "[node.textContent, node.getBoundingClientRect()]")
        self.assertTrue(boxes, selector)
        width, height = self.each("html", "[node.clientWidth, node.clientHeight]")[0]
        return [text for text, box in boxes
                if box["left"] < 0 or box["right"] > width or box["bottom"] > height]
