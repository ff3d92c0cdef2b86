"""Rules that a script keeps as data: arrays, pattern variables, word lists and tables of lines."""

import re
from collections.abc import Iterator
from typing import Literal

from tree_sitter import Node

from rulerent.core.rule import Direction, Span
from rulerent.syntax import words
from rulerent.syntax.entries import Place, read_line
from rulerent.syntax.lines import NEWLINE, has_names, never_like, piece_sites
from rulerent.syntax.shell import nodes
from rulerent.syntax.shell.conditions import as_grep, comparisons, dash_trap
from rulerent.syntax.shell.script import Script
from rulerent.syntax.site import NEVER, Edit, Holder, Site
from rulerent.syntax.trees import ancestors, children, span, text, walk

Role = Literal["pattern", "bare-grep", "looped", "read", "searched", "passed", "indexed"]


class Tables:
    def __init__(self, script: Script, eager: bool) -> None:
        self._script, self._eager = script, eager
        self._splits_on_bar = bool(
            re.search(rb"""IFS=\$?['"]?\\?\||[%#]\*?\\?\||cut -d ?['"\\]\|""", script.source)
        )
        self.sites: list[Site] = []
        self.holders: set[str] = set()
        for node in script.nodes:
            for name, found in self._tables(node):
                self.sites += found
                self.holders |= {name, *self._filled_by(node)} if found else set()
        while (
            more := {
                name
                for holder in self.holders
                for use in script.uses[holder]
                for name in self._filled_by(use)
            }
            - self.holders
        ):
            self.holders |= more

    def _tables(self, node: Node) -> Iterator[tuple[str, list[Site]]]:
        if node.type == "variable_assignment" and (value := node.child_by_field_name("value")):
            name = text(node.child_by_field_name("name"))
            if value.type == "array":
                yield name, self._elements(node, name, children(value), self._roles(name))
            elif not words.names_plumbing(name):
                yield name, self._string(node, name, value)
        elif node.type == "for_statement":
            name = text(node.child_by_field_name("variable"))
            listed = node.children_by_field_name("value")
            if self._script.reach_of_name(name) and {"pattern", "passed"} & self._roles(name):
                yield name, self._elements(node, name, listed, self._roles(name) | {"looped"})
        elif node.type == "heredoc_body" and (filled := self._filled_by(node)):
            name = filled[-1]
            if not any(outer.type == "variable_assignment" for outer in ancestors(node)):
                yield name, self._pieces(node, name, span(node), "'", self._roles(name) | {"read"})
        elif nodes.command_name(node) in self._script.functions:
            yield "", self._registered(node)

    def _filled_by(self, node: Node) -> list[str]:
        """The variables that get their value from the expression around `node`."""
        for outer in ancestors(node):
            if outer.type == "variable_assignment":
                return (
                    []
                    if self._script.reach(node) == {Direction.REWRITE}
                    else [text(outer.child_by_field_name("name"))]
                )
            if outer.type == "for_statement" and node.end_byte <= children(outer)[-1].start_byte:
                return [text(outer.child_by_field_name("variable"))]
            if outer.type in ("do_group", "compound_statement", "if_statement", "program", "case_item"):
                break
            if outer.type in ("pipeline", "redirected_statement", "while_statement") or nodes.command_name(
                outer
            ) in ("read", "mapfile", "readarray"):
                inner = walk(outer, lambda one: one.type == "do_group")
                if read := next(
                    (one for one in inner if nodes.command_name(one) in ("read", "mapfile", "readarray")),
                    None,
                ):
                    return [text(word) for word in nodes.arguments(read) if re.fullmatch(r"\w+", text(word))]
        return []

    def _roles(self, name: str, seen: tuple[str, ...] = ()) -> set[Role]:
        """What the script does with a variable, and with those that it fills."""
        roles: set[Role] = set()
        for use in self._script.uses[name] if name not in seen else ():
            roles |= self._role(use)
            for filled in self._filled_by(use):
                roles |= self._roles(filled, (*seen, name)) - {"indexed"}
        return roles

    def _role(self, use: Node) -> set[Role]:
        roles: set[Role] = set()
        if (
            use.parent
            and use.parent.type == "subscript"
            and text(use.parent.child_by_field_name("index")) not in ("@", "*")
        ):
            roles.add("indexed")
        for outer in ancestors(use):
            grep = as_grep(outer)
            if grep and (pattern := next((one for one in grep.patterns if span(one).holds(span(use))), None)):
                starts = re.match(rf'"?\$\{{?{re.escape(text(use))}\b', text(pattern))
                return roles | ({"pattern", "bare-grep"} if starts and not grep.guarded else {"pattern"})
            if outer.type == "test_command":
                for comparison in comparisons(outer):
                    if comparison.right.holds(span(use)):
                        return roles | {"pattern"}
                    if (
                        comparison.left.holds(span(use))
                        and b"$" in self._script.source[slice(*comparison.right)]
                    ):
                        return roles | {"searched"}
            if outer.type == "case_item" and use.end_byte <= next(
                (one.start_byte for one in outer.children if one.type == ")"), 0
            ):
                return roles | {"pattern"}
            if (
                outer.type == "case_statement"
                and span(children(outer)[0]).holds(span(use))
                and " $" in text(children(outer)[0])
            ):
                return roles | {"searched"}
            if outer.type == "for_statement" and use.end_byte <= children(outer)[-1].start_byte:
                return roles | {"looped"}
            if (nodes.command_name(outer) in self._script.functions and not self._script.effect(outer)) or (
                nodes.command_name(outer) in self._script.functions
                and self._takes_patterns(nodes.command_name(outer))
            ):
                return roles | {"passed"}
            if outer.type == "variable_assignment":
                return roles
            if outer.type in ("do_group", "compound_statement", "if_statement"):
                break
        return roles | {"read"} if self._filled_by(use) else roles

    def _takes_patterns(self, function: str) -> bool:
        return any(
            as_grep(node)
            or node.type == "case_statement"
            or (node.type == "test_command" and "=~" in text(node))
            for node in walk(self._script.functions[function])
        )

    def _place(self, node: Node, name: str) -> Place:
        named = words.name_direction(name)
        ways = self._script.reach_of_name(name) or {
            way
            for use in self._script.uses[name]
            for filled in self._filled_by(use)
            for way in self._script.reach_of_name(filled)
        }
        direction = words.agreed(
            [*(ways - {Direction.UNCLEAR} if named else ways), *([named] if named else [])]
        )
        return Place((*nodes.scopes_of(node), name), direction)

    def _elements(self, node: Node, name: str, listed: list[Node], roles: set[Role]) -> list[Site]:
        contents = [nodes.unquote(text(element)) for element in listed]
        tested = roles & {"pattern", "searched"} or (
            (roles or not self._script.uses[name])
            and (words.names_rules(name) or any(map(words.looks_like_regex, contents)))
        )
        routing = all(
            words.is_weak(content) or words.is_vocabulary(content) for content in contents
        ) and not words.name_direction(name)
        if not self._eager and (not tested or routing or words.names_plumbing(name)):
            return []
        if (
            "+=" in text(node).partition("(")[0]
            and node.parent
            and node.parent.type != "program"
            and not all(map(words.looks_like_regex, contents))
        ):
            return []
        place = self._place(node, name)
        holder = Holder([span(element) for element in listed], [None] * len(listed))
        named = self._splits_on_bar and has_names(contents)
        sites = []
        for index, (element, content) in enumerate(zip(listed, contents, strict=True)):
            if not nodes.has_own_text(text(element)) or "[@]" in text(element):
                continue
            key = re.match(r"(?s)\[(.+?)\]=(.*)", content) if text(element).startswith("[") else None
            _, direction, sign = read_line(content)
            own, pattern = content.split("|", 1) if named else (None, content)
            if key:
                is_name = (
                    words.looks_like_name(key[1]) and not words.looks_like_prose(key[2])
                ) or words.looks_like_regex(key[2])
                own, pattern, direction = (
                    (key[1], key[2], None) if is_name else (None, key[1], words.decision_word(key[2]))
                )
            fields = [
                field
                for field in re.split(r"\t|:::?|\|\|\|" + (r"|\|" if self._splits_on_bar else ""), pattern)
                if field
            ]
            inner = [way for field in fields if len(fields) > 1 and (way := words.decision_word(field))]
            direction = direction or (words.agreed(inner) if inner else None)
            never = (
                f"[{NEVER}{index}]={NEVER}"
                if key
                else f"'{never_like(content) if len(fields) > 1 or named else NEVER}'"
            )
            sites.append(
                Site(
                    span(element),
                    "entry",
                    None if own and words.decision_word(own) else own,
                    place.scopes,
                    (pattern, *(fields if 1 < len(fields) <= 3 else ())),
                    direction or (Direction.UNCLEAR if sign else place.direction),
                    f"{node.start_byte}:{direction}:{sign}",
                    None if "indexed" in roles and not key else (holder, index),
                    (Edit(*span(element), never),),
                    dead=self._dead(name, roles, pattern),
                )
            )
        return sites

    def _dead(self, name: str, roles: set[Role], pattern: str) -> str | None:
        """Only where a variable, or the one loop over it, is the pattern of a single grep."""
        names = [
            name,
            *(
                filled
                for use in self._script.uses[name]
                for filled in self._filled_by(use)
                if "looped" in self._role(use)
            ),
        ]
        tests = [
            role for one in names for use in self._script.uses[one] if "pattern" in (role := self._role(use))
        ]
        return dash_trap(pattern) if tests and all("bare-grep" in role for role in tests) else None

    def _string(self, node: Node, name: str, value: Node) -> list[Site]:
        if body := next(
            (
                inner
                for inner in walk(value)
                if inner.type == "heredoc_body" and text(value).startswith(("$(cat", '"$(cat'))
            ),
            None,
        ):
            return self._pieces(node, name, span(body), "'", self._roles(name))
        if any(inner.type in ("command_substitution", "arithmetic_expansion") for inner in walk(value)):
            return []
        region, quote = _content(value)
        raw = self._script.source[slice(*region)].decode(errors="replace")
        content = nodes.unquote(quote + raw + quote)
        if (
            not content.strip()
            or not nodes.has_own_text(quote + raw)
            or words.is_vocabulary(content)
            or content.isdigit()
        ):
            return []
        roles = self._roles(name)
        direct = {role for use in self._script.uses[name] for role in self._role(use)}
        if "\n" in content.strip() or ("pattern" not in direct and direct & {"looped", "read", "searched"}):
            return self._pieces(node, name, region, quote, roles)
        exported = not self._script.uses[name] and not nodes.enclosing_function(node)
        likely = words.looks_like_regex(content) or (
            words.names_rules(name) and not words.looks_like_prose(content)
        )
        if not (self._eager or "pattern" in roles or (likely and (exported or "passed" in roles))):
            return []
        if not self._eager and (
            words.is_weak(content) or words.names_bookkeeping(name) or re.match(r"\$\{?\w+\}?/", content)
        ):
            return []
        # `P="$P|more"` adds to a pattern. Only the addition is this rule.
        head = re.match(rf"(\$\{{?{re.escape(name)}\}}?)?\|", raw)
        kept, tail = head[0] if head else "", "|" if raw.endswith("|") and not raw.endswith("\\|") else ""
        pattern = content[len(kept) : len(content) - len(tail)]
        place = self._place(node, name)
        disable = (Edit(*region, kept + NEVER + tail),)
        own = None if head else name
        return [
            Site(
                span(node),
                "constant",
                own,
                place.scopes,
                (pattern,),
                place.direction,
                disable=disable,
                dead=None if head else self._dead(name, roles, pattern),
            )
        ]

    def _pieces(self, node: Node, name: str, region: Span, quote: str, roles: set[Role]) -> list[Site]:
        content = self._script.source[slice(*region)].decode(errors="replace")
        direct = {role for use in self._script.uses[name] for role in self._role(use)}
        named = has_names(content.splitlines()) and (self._splits_on_bar or not roles or "passed" in roles)
        named = named or (
            self._splits_on_bar
            and "read" in roles
            and has_names([content.strip()] * 2)
            and "\n" not in content.strip()
            and words.looks_like_regex(content)
        )
        likely = words.names_rules(name) and (roles or not self._script.uses[name])
        if not (self._eager or named or likely or roles & {"pattern", "searched"}):
            return []
        if (
            named
            or node.type == "heredoc_body"
            or ("\n" in content.strip() and ("looped" not in direct or b"IFS=$'\\n'" in self._script.source))
        ):
            separator = NEWLINE
        elif mark := next(
            (
                mark
                for mark in ":,|;"
                if mark in content
                and re.search(rf"""(IFS=|tr |//)\$?['"\\]?{re.escape(mark)}""".encode(), self._script.source)
            ),
            None,
        ):
            separator = re.escape(mark).encode()
        elif "read" in direct and not re.search(rb"read -\w*a|tr ['\"] ", self._script.source):
            separator = NEWLINE
        else:
            separator = (
                rb"(?:\s|\\\n)+"
                if re.search(r"\s", content)
                else rb"[:,]"
                if "searched" in direct
                else NEWLINE
            )
        sites = piece_sites(
            self._script.source,
            region,
            separator,
            self._place(node, name),
            lambda raw: nodes.unquote(quote + raw + quote),
            named,
        )
        if all(words.is_weak(site.patterns[0]) for site in sites) and not (
            self._eager or words.name_direction(name)
        ):
            return []
        return sites

    def _registered(self, command: Node) -> list[Site]:
        """A rule that a line hands to a helper: `block_if 'rm -rf' "why"`."""
        name, parent = nodes.command_name(command), command.parent
        tested = any(clause.condition.holds(span(command)) for clause in self._script.clauses)
        if tested or parent is None or not self._takes_patterns(name):
            return []
        for position, argument in enumerate(nodes.arguments(command), 1):
            uses = [use for use in self._script.uses[str(position)] if nodes.scopes_of(use) == (name,)]
            roles = {
                role
                for use in uses
                for role in self._role(use).union(*(self._roles(filled) for filled in self._filled_by(use)))
            }
            if "pattern" in roles and nodes.has_own_text(text(argument)):
                literal = [
                    nodes.unquote(text(other))
                    for other in nodes.arguments(command)
                    if other != argument and nodes.has_own_text(text(other))
                ]
                ways = [way for other in literal if (way := words.decision_word(other))]
                own = next(
                    (
                        other
                        for other in literal
                        if words.looks_like_name(other) and not words.is_vocabulary(other)
                    ),
                    None,
                )
                direction = words.agreed(ways) if ways else words.name_direction(name) or Direction.UNCLEAR
                pattern = nodes.unquote(text(argument))
                return [
                    Site(
                        span(command),
                        "entry",
                        own,
                        (*nodes.scopes_of(command), name),
                        (pattern,),
                        direction,
                        f"{name}:{direction}",
                        disable=(Edit(*span(argument), NEVER),),
                    )
                ]
        return []


def _content(value: Node) -> tuple[Span, str]:
    """The inside of a string, or the default in `"${SETTING:-default}"`, and the quote that it stands in."""
    start, end = value.start_byte, value.end_byte
    raw = value.text or b""
    quote = raw[:1] if len(raw) > 1 and raw[:1] == raw[-1:] and raw[:1] in (b"'", b'"') else b""
    start, end, raw = start + len(quote), end - len(quote), raw[len(quote) : len(raw) - len(quote)]
    if quote != b"'" and (default := re.fullmatch(rb"""(?s)\$\{\w+:?[-=](["']?)(.*)\1\}""", raw)):
        return Span(start + default.start(2), start + default.end(2)), (default[1] or quote).decode()
    return Span(start, end), quote.decode()
