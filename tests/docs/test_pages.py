import os
import re
import runpy
import tomllib

import pytest
from format_samples import flags
from manual import PAGES, ROOT, anchors, blocks, inline, text_of

from rulerent.project.config import read_config
from rulerent.project.prose_config import read_prose_config

pytestmark = pytest.mark.parametrize("page", PAGES)


def test_every_link_leads_somewhere(page):
    links = [link.attrs["href"] for link in inline(page, "link_open")]
    links += [image.attrs["src"] for image in inline(page, "image")]
    broken = []
    for link in (link for link in links if "://" not in link):
        name, _, anchor = link.partition("#")
        target = os.path.normpath(os.path.join(os.path.dirname(page), name)) if name else page  # noqa: PTH118, PTH120
        if not (ROOT / target).exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_what_is_generated_is_fresh(page):
    fresh = runpy.run_path(str(ROOT / "docs/generate.py"))["fresh"]
    assert text_of(page) == fresh(text_of(page)), "Run `make docs`."


def test_the_commands_and_flags_in_running_text_exist(page):
    known = flags()
    unknown = []
    for span in (code.content for code in inline(page, "code_inline")):
        words = span.removeprefix("rulerent ").split()
        names = [f"rulerent {' '.join(words[:length])}" for length in (2, 1)]
        command = next((name for name in names if name in known), None)
        if command is None and re.match(r"rulerent [a-z]", span):
            unknown.append(span)
        elif command:
            offered = {flag for name in known if name.startswith(command) for flag in known[name]}
            unknown += [f"{span}: {word}" for word in words if word[:2] == "--" and word not in offered]
    assert unknown == []


def test_every_config_is_one_that_rulerent_reads(page, tmp_path):
    for _, content in blocks(page, "toml"):
        if {"policy", "prose", "keep", "placeholders", "sandbox"} & set(tomllib.loads(content)):
            (tmp_path / "rulerent.toml").write_text(content, encoding="utf-8")
            read_config(tmp_path)
            read_prose_config(tmp_path)


def test_no_block_of_commands_escapes_the_test_by_its_language(page):
    unmarked = [content for _, content in blocks(page, "", "text", "bash", "shell")]
    assert [content for content in unmarked if re.match(r"(\$ )?rulerent ", content)] == []
