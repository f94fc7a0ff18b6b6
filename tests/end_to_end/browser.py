"""Opening a page in headless Chromium."""

import shutil

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")

    def looking(look):
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            return look(playwright.chromium.launch(executable_path=program, args=QUIET).new_page(viewport=PHONE))

    return looking


def problems_of(browser, file, shows=()):
    """Return the page's console messages, requests, broken pictures and sideways scroll, and the text it lacks."""

    def look(page):
        seen = []
        page.on("console", lambda message: seen.append(message.text))
        page.on("pageerror", lambda error: seen.append(str(error)))
        page.on("request", lambda request: request.url == file.as_uri() or seen.append(request.url))
        page.goto(file.as_uri())
        if (width := page.evaluate("document.documentElement.scrollWidth")) > PHONE["width"]:
            seen.append(f"{width} px wide")
        seen += page.evaluate("[...document.images].filter(image => !image.naturalWidth).map(image => image.alt)")
        seen += page.evaluate("[...document.querySelectorAll('script, marquee')].map(each => each.outerHTML)")
        return seen + [f"lacks {words}" for words in shows if words not in page.inner_text("body")]

    return browser(look)
