"""How Claude Code reads one instruction file, and when it turns one down."""

from dataclasses import replace

from rulerent.agents.launch import Launch
from rulerent.agents.loading import files
from rulerent.agents.loading.claude_code.options import Options
from rulerent.agents.loading.header import read_header
from rulerent.agents.loading.markup import comments
from rulerent.core.pile import Cause, Kind, Loads, PileFile, Scope
from rulerent.syntax.words import word_set

LARGEST = 4 << 20

TEXT_TYPES = word_set(
    "md txt text rst adoc asciidoc org tex latex log diff patch lock json yaml yml toml xml csv env ini cfg"
    " conf config properties sql graphql gql proto html htm css scss sass less vue svelte astro ejs hbs pug"
    " jade js ts tsx jsx mjs cjs mts cts py pyi pyw rb erb rake go rs java kt kts scala c cpp cc cxx h hpp"
    " hxx cs swift php pl pm lua r dart ex exs erl hrl clj cljs cljc edn hs lhs elm ml mli f f90 f95 for sh"
    " bash zsh fish ps1 bat cmd cmake make makefile gradle sbt"
)
"""The extensions that were seen to load. Among those that do not are mdc, mdx, markdown, jsonc and prisma."""


def read(launch: Launch, options: Options, file: PileFile) -> PileFile:
    is_trusted = file.scope is Scope.USER or options.imports_from_outside
    is_borrowed = file.kind is Kind.IMPORT or (file.kind is Kind.RULE and file.real != file.path)
    if is_borrowed and not is_trusted and not file.real.is_relative_to(launch.cwd):
        # It is left unread: a repository must not make us open any file that it cares to name.
        why = "it is outside the folder where Claude Code starts, and such imports have not been approved"
        return files.never(file if file.outside else files.whole(file, LARGEST), Cause.UNAPPROVED, why)
    suffix = (file.real if file.kind is Kind.RULE else file.path).suffix
    if suffix and suffix[1:].lower() not in TEXT_TYPES:
        return files.never(file, Cause.NOT_TEXT, f"files that end in {suffix} are not imported")
    file = stripped(files.whole(file, LARGEST))
    glob = options.excluding(file.path) or (file.kind is Kind.RULE and options.excluding(file.real))
    if glob and file.scope is not Scope.MANAGED:
        return files.never(file, Cause.EXCLUDED, f"claudeMdExcludes holds {glob}")
    return file


def stripped(file: PileFile) -> PileFile:
    if file.loads is Loads.NEVER:
        return file
    header = read_header(file.source, loose=True)
    found = comments(file.source, header.end)
    file = files.unless_empty(files.without(file, [*header.omitted, *found]))
    return replace(file, text=file.text.replace("\r\n", "\n")) if found else file


def condition(file: PileFile) -> str | None:
    """The `paths` of a rule or a skill, in words. None if they are absent or take in everything."""
    globs = read_header(file.source, loose=True).globs("paths")
    if all(glob.removesuffix("/**") in ("", "**") for glob in globs):
        return None
    return f"when a file that matches {', '.join(globs)} is used"
