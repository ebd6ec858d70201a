"""Headless Chromium for the tests of pages: `from browser import browser  # noqa: F401`."""

import shutil
import subprocess
import tarfile
import tempfile
from functools import cache
from pathlib import Path

import pytest

from support.instructor import program

PHONE, DESKTOP = 360, 1200
AXE_VERSION = "4.14.1"


def fetch_from_npm(name, version, folder):
    """Return the folder of an npm package."""
    command = [program("npm"), "pack", "--silent", f"{name}@{version}"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    with tarfile.open(Path(folder, f"{name}-{version}.tgz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4 on
        archive.extractall(folder)
    return Path(folder, "package")


@cache
def _axe():
    with tempfile.TemporaryDirectory() as folder:
        return (fetch_from_npm("axe-core", AXE_VERSION, folder) / "axe.min.js").read_text("utf-8")


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, *, width=PHONE, theme="light"):
        """Show a page from disk. The browser must refuse nothing in it, and no script may fail."""
        screen = {"width": width, "height": 740, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.driver.execute_cdp_cmd(
            "Emulation.setEmulatedMedia",
            {"features": [{"name": "prefers-color-scheme", "value": theme}]},
        )
        self.complaints()
        self.driver.get(Path(path).resolve().as_uri())
        assert self.complaints() == []

    def complaints(self):
        """Return what the console has shown since this was last called."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        """Return the visible text of each element that matches."""
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText.trim())",
            selector,
        )

    def run(self, script, *args):
        return self.driver.execute_script(script, *args)

    def unfold(self):
        self.run("document.querySelectorAll('details').forEach(e => e.open = true)")

    def scrolls_sideways(self):
        return self.run(
            "const page = document.documentElement; return page.scrollWidth > page.clientWidth"
        )

    def least_contrast(self):
        """Return the lowest WCAG contrast ratio of any text. 4.5 is the least for easy reading."""
        return self.run(_LEAST_CONTRAST)

    def barriers(self):
        """Return what axe-core finds against WCAG 2.1 AA in the page as it is shown now."""
        self.run(_axe())
        return self.driver.execute_async_script(_BARRIERS)


_BARRIERS = """
const done = arguments[0], runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
axe.run({ runOnly, preload: false, resultTypes: ["violations"] }).then(
  found => done(found.violations.flatMap(rule => rule.nodes.map(n => `${rule.id}: ${n.html}`))),
  error => done([`${error}`]),
);
"""

_LEAST_CONTRAST = """
const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(v => v / 255)
  .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
  .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
const behind = e => {
  const colour = getComputedStyle(e).backgroundColor;
  return colour == 'rgba(0, 0, 0, 0)' ? behind(e.parentElement) : colour;
};
const hasText = e => [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim());
return Math.min(...[...document.querySelectorAll('main *')].filter(hasText).map(e => {
  const ratio = light(getComputedStyle(e).color) / light(behind(e));
  return Math.max(ratio, 1 / ratio);
}));
"""


def start_browser(downloads=None):
    """Both programs are named outright, so Selenium never downloads one."""
    webdriver = pytest.importorskip("selenium.webdriver", reason="selenium is not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = _one_of("chromium", "chromium-browser", "google-chrome")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    # Chromium's own sandbox does not start as root, nor in most containers.
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu"):
        options.add_argument(flag)
    for flag in ("--disable-background-networking", "--disable-component-update"):
        options.add_argument(flag)
    if downloads:
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return Browser(webdriver.Chrome(options, webdriver.ChromeService(_one_of("chromedriver"))))


def start_firefox(downloads):
    """It is set up as a browser that cannot pause Python. `open` and `complaints` need Chromium."""
    webdriver = pytest.importorskip("selenium.webdriver", reason="selenium is not installed")
    options = webdriver.FirefoxOptions()
    options.binary_location = _one_of("firefox-esr", "firefox")
    options.add_argument("-headless")
    preferences = {
        "javascript.options.wasm_js_promise_integration": False,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,  # the tests use only numeric addresses on this machine
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    return Browser(webdriver.Firefox(options, webdriver.FirefoxService(_one_of("geckodriver"))))


def _one_of(*names):
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    pytest.skip(f"the tests of pages need {names[0]} on PATH")


@pytest.fixture(scope="module")
def browser():
    started = start_browser()
    yield started
    started.driver.quit()
