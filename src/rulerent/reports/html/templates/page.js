
"use strict";
// The page is whole without this script. It only opens evidence and hides rows, and never parses text as HTML.
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const panel = one("#panel");
const search = one("#search");
const chips = all(".chip");
const HANDLES = ".rule[role=button], tr[data-rule] button";
let opener = null;

function setUpTheme() {
  const button = one("#theme");
  const choose = (dark) => button.setAttribute("aria-pressed", dark);
  choose(matchMedia("(prefers-color-scheme: dark)").matches);
  button.addEventListener("click", () => {
    const dark = button.getAttribute("aria-pressed") !== "true";
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    choose(dark);
  });
}

function showEvidence(key) {
  for (const element of all(".current")) element.classList.remove("current");
  one("#evidence").replaceChildren(...(key === null ? [] : [one(`#rule-${key}`).content.cloneNode(true)]));
  panel.classList.toggle("open", key !== null);
  panel.scrollTop = 0;
  for (const element of all(`[data-open="${key}"]`)) element.classList.add("current");
}

function openFrom(element) {
  const key = element.dataset.open;
  opener = element.matches(HANDLES) ? element : one(`.rule[role=button][data-open="${key}"]`);
  showEvidence(key);
  opener?.scrollIntoView({ block: "nearest" });
  panel.focus({ preventScroll: true });
}

function closeEvidence() {
  showEvidence(null);
  opener?.focus();
}

// Each file is one stop for the Tab key, so that thousands of rules are no obstacle.
function setTabStops() {
  for (const element of all(`:is(${HANDLES})[tabindex="0"]`)) element.tabIndex = -1;
  for (const card of all(".listing, #effects")) {
    const first = all(HANDLES, card).find(isOffered);
    if (first) first.tabIndex = 0;
  }
}

function isOffered(handle) {
  return !handle.classList.contains("aside") && !handle.closest("[hidden]");
}

function step(from, key) {
  const handles = all(HANDLES, from.closest("section")).filter((each) => each === from || isOffered(each));
  const at = handles.indexOf(from);
  const to = handles[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: handles.length - 1 }[key]];
  if (!to) return;
  to.focus();
  if (panel.classList.contains("open")) showEvidence((opener = to).dataset.open);
}

let index = null;

function buildIndex() {
  const textOf = (elements) => elements.map((each) => each.textContent).join("\n").toLowerCase();
  return {
    rules: all("template").map((each) => ({ status: each.dataset.status, text: textOf(all(".sought", each.content)) })),
    listings: all(".listing").map((card) => ({
      card,
      lines: all(".line", card).map((row) => {
        const findings = all(".found", row);
        const about = findings.length ? textOf([one("h2", card), one("code", row)]) : "";
        return { row, pieces: all(".rule", row), findings: findings.map((each) => about + textOf([each])) };
      }),
    })),
  };
}

function filter() {
  index ??= buildIndex();
  const kinds = chips.filter((chip) => chip.getAttribute("aria-pressed") === "true").map((chip) => chip.dataset.show);
  const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isFiltered = kinds.length + terms.length > 0;
  const fits = (kind, text) => (!kinds.length || kinds.includes(kind)) && terms.every((term) => text.includes(term));
  const wanted = index.rules.map((rule) => fits(rule.status, rule.text));
  let findingCount = 0;
  for (const { card, lines } of index.listings) {
    for (const { row, pieces, findings } of lines) {
      for (const piece of pieces) piece.classList.toggle("aside", !wanted[piece.dataset.open]);
      const found = findings.filter((text) => fits("finding", text)).length;
      findingCount += found;
      row.hidden = isFiltered && !found && !pieces.some((piece) => wanted[piece.dataset.open]);
    }
    card.hidden = lines.every(({ row }) => row.hidden);
  }
  for (const row of all("tr[data-rule]")) row.hidden = !wanted[row.dataset.rule];
  for (const batch of all(".batch")) batch.hidden = !one(":scope > :not([hidden], .gap)", batch);
  const ruleCount = wanted.filter(Boolean).length;
  const counts = [`${ruleCount} of ${wanted.length} rules`, findingCount && `${findingCount} finding${findingCount > 1 ? "s" : ""}`];
  one("#shown").textContent = isFiltered ? counts.filter(Boolean).join(", ") : "";
  one("#nothing").hidden = ruleCount + findingCount > 0;
  one("#config").classList.toggle("filtered", isFiltered);
  setTabStops();
}

document.addEventListener("click", ({ target }) => {
  const chip = target.closest(".chip");
  const link = target.closest("[data-open]");
  if (chip) {
    chip.setAttribute("aria-pressed", chip.getAttribute("aria-pressed") !== "true");
    filter();
  } else if (target.closest("#close")) {
    closeEvidence();
  } else if (link) {
    openFrom(link);
  }
});

document.addEventListener("focusin", ({ target }) => {
  if (!target.matches(HANDLES)) return;
  for (const other of all(`:is(${HANDLES})[tabindex="0"]`, target.closest(".card"))) other.tabIndex = -1;
  target.tabIndex = 0;
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isHandle = target.matches(HANDLES);
  if (event.ctrlKey || event.metaKey || event.altKey || target === search) return;
  if (key === "Escape" && panel?.classList.contains("open")) closeEvidence();
  else if (key === "/" && search) search.focus();
  else if (isHandle && (key === "Enter" || key === " ")) openFrom(target);
  else if (isHandle && ["ArrowDown", "ArrowUp", "Home", "End"].includes(key)) step(target, key);
  else return;
  event.preventDefault();
});

search?.addEventListener("input", filter);
setUpTheme();
setTabStops();
