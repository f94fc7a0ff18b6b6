"""Opening a page in headless Chromium."""

import re
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE = {"width": 390, "height": 800}
A4 = {"width": 688, "height": 1016}  # within the margins of 14 mm
BROKEN_WORDS = """[...document.querySelectorAll('th, td, h1, h2, h3, dt, .big')].flatMap(each => [...each.childNodes])
  .filter(node => node.nodeType == Node.TEXT_NODE)
  .flatMap(node => [...node.data.matchAll(/\\p{L}{2,}/gu)].filter(word => {
    const range = new Range(); range.setStart(node, word.index); range.setEnd(node, word.index + word[0].length);
    return range.getClientRects().length > 1 }).map(word => word[0]))"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")

    from playwright.sync_api import sync_playwright

    def looking(look):
        with chromium.new_page(viewport=PHONE) as page:
            return look(page)

    with ThreadPoolExecutor(1) as thread:  # Playwright's event loop must stay out of Prefect's way.
        playwright = thread.submit(sync_playwright().start).result()
        try:
            chromium = thread.submit(playwright.chromium.launch, executable_path=program, args=QUIET).result()
            yield lambda look: thread.submit(looking, look).result()
        finally:
            thread.submit(playwright.stop).result()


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


def first_page_problems(browser, file):
    """Return whether a report's first page outgrows an A4 sheet, the sentences said twice, and the words broken."""

    def look(page):
        page.goto(file.as_uri())
        sentences = [
            sentence
            for block in page.locator("p, li, figcaption").all_inner_texts()
            for sentence in re.split(r"(?<=\.) (?=[A-ZÀ-Ú])", block.strip())
            if sentence.endswith(".") and len(sentence.split()) > 3
        ]
        seen = [f"twice: {sentence}" for sentence, count in Counter(sentences).items() if count > 1]
        seen += [f"broken: {word}" for word in page.evaluate(BROKEN_WORDS)]
        page.emulate_media(media="print")
        page.set_viewport_size(A4)
        height = page.locator(".first-page").bounding_box()["height"]
        return seen + [f"{height:.0f} px tall"] * (height > A4["height"])

    return browser(look)
