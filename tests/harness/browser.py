"""Drives the console in headless Chromium."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

T = TypeVar("T")

CHROMIUM = shutil.which("chromium") or ""
DRIVER = shutil.which("chromedriver") or ""
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Console:
    def __init__(self, driver: Any, downloads: Path) -> None:
        self.driver = driver
        self.downloads = downloads

    def open(self, address: str) -> None:
        """As for the first time, and with empty logs."""
        self.driver.get("about:blank")
        self.driver.execute_cdp_cmd("Storage.clearDataForOrigin", {"origin": address, "storageTypes": "all"})
        self.errors()
        self.requests()
        self.driver.get(address)
        self.find(".CodeMirror")

    def until(self, condition: Callable[[], T]) -> T:
        waiting = WebDriverWait(self.driver, 30, 0.02, [StaleElementReferenceException])
        result: T = waiting.until(lambda _: condition())
        return result

    def all(self, selector: str) -> list[Any]:
        return list(self.driver.find_elements(By.CSS_SELECTOR, selector))

    def find(self, selector: str, text: str = "") -> Any:
        """Waits for the first that holds the text."""
        return self.until(lambda: next((each for each in self.all(selector) if text in each.text), None))

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return list(self.driver.execute_script(script, selector))

    def editor(self, call: str, *arguments: Any) -> Any:
        return self.driver.execute_script(f"return document.querySelector('.CodeMirror').CodeMirror.{call}", *arguments)

    def write(self, language: str, text: str) -> None:
        self.find(f"#languages [value={language}]").click()
        self.editor("setValue(arguments[0])", text)
        self.editor("setCursor(1e9)")
        self.editor("focus()")

    def press(self, *keys: str) -> None:
        self.driver.switch_to.active_element.send_keys(*keys)

    def status(self) -> str:
        """Once the run has ended."""
        self.find("#run[aria-disabled=false]")
        return self.texts("#status")[0]

    def run(self, language: str, query: str) -> str:
        self.write(language, query)
        self.show("rows")
        self.find("#run").click()
        return self.status()

    def show(self, view: str) -> None:
        self.find(f"#views [value={view}]").click()

    def rows(self) -> list[list[str]]:
        """Those that are on the page."""
        cells, width = self.texts(".grid td"), len(self.all(".grid thead .name"))
        return [cells[i:i + width] for i in range(0, len(cells), width)]

    def errors(self) -> list[str]:
        """Since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self) -> list[str]:
        """Their addresses, since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        return [each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"]


@contextmanager
def browser(downloads: Path) -> Iterator[Console]:
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    options.arguments.extend([*FLAGS, *["--no-sandbox"] * (os.geteuid() == 0)])
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING", "performance": "ALL"})
    with webdriver.Chrome(service=Service(DRIVER), options=options) as driver:
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                               {"width": 1440, "height": 860, "deviceScaleFactor": 1, "mobile": False})
        yield Console(driver, downloads)
