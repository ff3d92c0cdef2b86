"""The HTML report in a real Chromium."""

import pytest
from playwright.sync_api import expect
from reported import SPELT_OUT

from rulerent.experiments.overview import overview
from rulerent.reports.html import html_report

LOWEST_CONTRAST = """() => {
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((part) => part / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (element) => {
    if (element.matches(".tile")) return getComputedStyle(element.querySelector("rect")).fill;
    const colour = getComputedStyle(element).backgroundColor;
    return colour.startsWith("rgba") ? behind(element.parentElement) : colour;
  };
  const hasText = (one) => [...one.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const elements = [...document.querySelectorAll("body :not(script, title, text)")];
  const ratios = elements.filter(hasText).map((element) => {
    const ratio = light(getComputedStyle(element).color) / light(behind(element));
    return Math.max(ratio, 1 / ratio);
  });
  return Math.min(...ratios);
}"""


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def page(tab, gathered, tmp_path):
    """Every test also shows that the page raises no error, breaks no rule of its CSP and fetches nothing."""
    (file := tmp_path / "report.html").write_text(html_report(gathered), "utf-8")
    events = []
    listeners = {
        "request": lambda request: events.append(request.url),
        "console": lambda message: events.append(message.text),
        "pageerror": lambda error: events.append(str(error)),
    }
    for name, listener in listeners.items():
        tab.on(name, listener)
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.emulate_media(color_scheme="light")
    tab.goto(file.as_uri())
    yield tab
    for name, listener in listeners.items():
        tab.remove_listener(name, listener)
    assert events == [file.as_uri()]


def rule(page, name):
    return page.locator(f'.rule[role=button][title^="{name}"]')


def offered(page):
    handles = page.locator(".rule[role=button]:not(.aside):visible")
    return handles.evaluate_all("(each) => each.map((one) => one.title.split(':')[0])")


def focused(page):
    return page.evaluate("document.activeElement.title.split(':')[0] || document.activeElement.id")


def test_a_click_shows_the_cases_of_the_rule_that_was_clicked(page):
    rule(page, "sudo").click()
    shown = page.inner_text("#panel")
    assert "broken" in shown
    assert "older policy" in shown
    assert page.locator("#panel .exhibit pre").all_inner_texts() == ["sudo ls"]


def test_a_tile_of_the_map_shows_replies_with_and_without_the_rule(page):
    page.click(".tile.load-bearing")
    assert page.locator("#panel h4").all_inner_texts()[:2] == ["Replies with the rule", "Replies without it"]
    replies = page.locator("#panel .exhibit pre").all_inner_texts()
    assert (replies[0], replies[-1]) == (f"redlax {SPELT_OUT}", f"something else {SPELT_OUT}")


def test_hostile_text_stays_text(page):
    page.evaluate("for (const rule of document.querySelectorAll('.rule')) rule.click()")
    assert SPELT_OUT in page.inner_text("#config")
    assert page.inner_text(".study h2") == SPELT_OUT
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert page.evaluate("window.owned") is None
    assert not {"\u202e", "\x1b"} & set(page.content())


def test_filter_and_search_narrow_the_rules(page):
    everything = offered(page)
    page.click(".chip.broken")
    assert offered(page) == ["label-birch-builds-hcribx", "sudo"]
    assert page.locator("#effects tbody tr:visible").count() == 1
    page.fill("#search", "SUDO ls")
    assert (offered(page), page.inner_text("#shown")) == (["sudo"], f"1 of {len(everything)} rules")
    page.fill("#search", "no such words")
    assert page.is_visible("#nothing")
    page.fill("#search", "")
    page.click(".chip.broken")
    assert offered(page) == everything
    page.click(".chip.finding")
    assert page.locator(".line:visible > code").all_inner_texts() == ["@docs/missing.md"]


def test_the_keyboard_alone_reaches_the_evidence_and_comes_back(page):
    for key in ("/", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    assert focused(page) == "sudo"
    page.keyboard.press("Enter")
    assert (focused(page), page.inner_text("#evidence h2")) == ("panel", "sudo")
    page.keyboard.press("Escape")
    assert (focused(page), page.inner_text("#evidence")) == ("sudo", "")
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"


def test_a_rule_far_down_a_long_file_is_reached_and_found(tab, project):
    project.write("AGENTS.md", "".join(f"- Deploy service {number}.\n" for number in range(200)))
    tab.goto(project.write("report.html", html_report(overview(project.root))).as_uri())
    for key in ("/", "Tab", "End"):
        tab.keyboard.press(key)
    expect(rule(tab, "deploy-service-199")).to_be_focused()
    expect(rule(tab, "deploy-service-199")).to_be_in_viewport()
    tab.fill("#search", "service-170")
    expect(tab.locator(".line:visible .n")).to_have_text(["171"])


def test_each_status_has_a_sign_of_its_own(page):
    pairs = page.locator(".rule[role=button]").evaluate_all(
        "(each) => each.map((one) => [one.classList[1], one.querySelector('.sign').textContent])"
    )
    assert len(set(dict(pairs).values())) == 6


def test_text_is_legible_in_light_and_dark(page):
    rule(page, "label-alder").click()
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5
    page.click("#theme")
    dark = page.evaluate(background)
    assert dark != light
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5
    page.evaluate("delete document.documentElement.dataset.theme")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) == dark


def test_a_phone_needs_no_sideways_scrolling_and_sees_rule_and_evidence(page):
    page.set_viewport_size({"width": 340, "height": 700})
    rule(page, "sudo").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    panel, clicked = page.locator("#panel").bounding_box(), rule(page, "sudo").bounding_box()
    assert 0 <= clicked["y"] < clicked["y"] + clicked["height"] <= panel["y"] < 600
