"""Every view, at a laptop's size and a phone's, in both languages: what is in view, and WCAG 2.2 AA."""

import itertools
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

AXE = Path(__file__).parents[3] / ".tools/axe/node_modules/axe-core/axe.min.js"
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 720}
RULES = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], "iframes": False}


def violations(page):
    found = page.evaluate("rules => axe.run(rules)", RULES)
    assert len(found["passes"]) > 15
    return [(each["id"], [node["html"] for node in each["nodes"]]) for each in found["violations"]]


def every_view(page, tabs):
    for size, language, tab in itertools.product((LAPTOP, PHONE), ("es", "en"), tabs):
        page.set_viewport_size(size)
        if page.get_attribute("html", "lang") != language:
            page.click("#language")
        page.click(f"[data-tab={tab}]")
        page.wait_for_timeout(300)
        yield size, language, tab


def test_a_signer_sees_all_at_once_and_a_phone_keeps_the_robot_and_stop_in_view(start, browse):
    page = browse(start("robot", "--local").address)
    expect(page.locator("#letters li")).to_have_count(15)
    for size, _, tab in every_view(page, ("operate", "teach", "nerves", "study")):
        if (size, tab) == (LAPTOP, "operate"):
            for selector in ("#examples", ".preview", "#letters"):
                expect(page.locator(selector)).to_be_in_viewport(ratio=1)
        page.evaluate("document.querySelector('.side').scrollTo(0, 5000)")
        for selector in ("#stop", "#doing", ".world", "#typed"):
            expect(page.locator(selector)).to_be_in_viewport(ratio=1)
        page.click("#typed", trial=True)  # Nothing covers it.
        assert page.evaluate(
            "[document.documentElement, document.querySelector('.side')].every(each => each.scrollWidth <= each.clientWidth)"
        )


@pytest.mark.axe
def test_a_run_passes_axe(start, browse):
    page = browse(start("robot", "--local").address)
    page.evaluate(AXE.read_text("utf-8"))
    page.click("[data-tab=teach]")
    page.get_by_role("button", name="Enseñar el objeto").click()  # A notice, since it has no name.
    page.fill("#typed", "abansa un metr")
    page.keyboard.press("Enter")
    page.wait_for_selector("#reply button")
    for view in every_view(page, ("operate", "teach", "nerves", "study")):
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert not violations(page), view
    page.set_viewport_size(LAPTOP)
    page.click("[data-tab=teach]")
    page.get_by_role("button", name="My letters").click()
    page.click("[data-world=map]")
    page.fill("#typed", "gira cuarenta grados")
    page.keyboard.press("Enter")
    page.wait_for_selector("#question button")
    assert not violations(page)


@pytest.mark.axe
def test_a_replay_passes_axe(start, browse, milpies, tmp_path):
    said = "--say", "explora", "--duration", 2, "--fast", "--local", "--headless"
    milpies("robot", *said, "--record", tmp_path / "run.mcap")
    page = browse(start("replay", tmp_path / "run.mcap", "--stay").address)
    page.evaluate(AXE.read_text("utf-8"))
    page.wait_for_selector("#moments button")
    for view in every_view(page, ("operate",)):
        assert not violations(page), view
