"""Rules that are the members of a list, tuple, set or dict that a program spells out."""

from tree_sitter import Node

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.code import logic, nodes, usage
from rulerent.syntax.code.flow import Flow
from rulerent.syntax.code.nodes import field
from rulerent.syntax.code.subjects import subject_names
from rulerent.syntax.entries import Place, entry_sites, sibling_sites
from rulerent.syntax.records import is_record
from rulerent.syntax.site import Site
from rulerent.syntax.trees import ancestors, children, span
from rulerent.syntax.values import Item, Value

_BUILDERS = words.word_set(
    "frozenset set tuple list dict sorted Set Map freeze join compile RegExp map concat OrderedDict"
    " MappingProxyType extend"
)


def is_collection(node: Node) -> bool:
    if node.type == "expression_list" and node.parent:
        # A bare tuple, but not the values in `a, b = 1, 2`.
        binding = nodes.as_binding(node.parent)
        return bool(nodes.last_name(binding[0]) if binding else nodes.as_loop(node.parent))
    return node.type in nodes.COLLECTIONS or nodes.is_keyword_dict(node)


def target_of(node: Node) -> Node | None:
    """The variable that a collection ends up in, also by way of `frozenset(...)`, `+` and the like."""
    for outer in ancestors(node):
        if binding := nodes.as_binding(outer):
            return binding[0] if nodes.last_name(binding[0]) and span(binding[1]).holds(span(node)) else None
        if outer.type.startswith("augmented_assignment"):
            return field(outer, "left")
        call = nodes.as_call(outer)
        if call and call.name == "extend":
            return call.receiver
        is_used = (call and call.name not in _BUILDERS) or nodes.as_comparison(outer)
        if is_used or outer.type.endswith("statement"):
            return None
    return None


def collection_sites(flow: Flow, node: Node, value: Value, target: Node | None, eager: bool) -> list[Site]:
    name = "" if nodes.last_name(target) == "exports" else nodes.last_name(target)
    if target and name:
        uses, ways = flow.uses(target), flow.reach_of_name(target)
    else:
        uses, ways = [node], flow.reach(node) if usage.is_tested_inline(node) else set()
    has_regex = any(leaf.is_regex for _, leaf in value.leaves())
    named = words.names_rules(name) or _is_returned_as_rules(flow, node)
    searched = any(usage.is_searched(use) and flow.reach(use) for use in uses)
    decides = any(_decides_directly(flow, use, value) for use in uses if not name)
    if not eager:
        if not (ways or named or has_regex or _stands_alone(flow, node, value, target)):
            return []
        if _is_part_of_a_test(flow, uses, value) and not decides:
            return []
        if not searched and _is_finding(node, name, value):
            return []
    place = Place(
        (*flow.scopes_of(node), *([name] if name else [])),
        words.direction_of(name, ways),
        tested=bool(ways) and not any(map(usage.is_lookup, uses)),
        searched=searched,
        uniform=words.agreed(ways) is not Direction.UNCLEAR,
        positional=bool(name) and any(map(usage.is_indexed, uses)),
        eager=eager or decides,
    )
    is_whole = value.kind == "map" or (value.kind == "tuple" and place.positional)
    if is_whole and is_record(value) and name and (has_regex or named):
        [site] = sibling_sites([Item(value.span, value)], place)
        site.name = site.name or name
        return [site] if site.disable else []
    return [site for site in entry_sites(value, place) if site.member or site.disable]


def _stands_alone(flow: Flow, node: Node, value: Value, target: Node | None) -> bool:
    """Data at the top of a file, whose use is elsewhere or hard to follow."""
    if flow.enclosing_function(node):
        return False
    if value.kind == "map" and any(item.value.items for item in value.items):
        return True
    if target:
        return nodes.last_name(target) == "exports" or not flow.uses(target)
    return any(outer.type == "export_statement" for outer in ancestors(node))


def _is_returned_as_rules(flow: Flow, node: Node) -> bool:
    name = "".join(flow.scopes_of(node)[-1:])
    is_returned = node.parent is not None and node.parent.type == "return_statement"
    return is_returned and name.endswith("s") and words.names_rules(name) and not words.names_findings(name)


def _is_part_of_a_test(flow: Flow, uses: list[Node], value: Value) -> bool:
    """Its members must all match, or it is only asked about a setting or about which tool was called."""

    def is_part(use: Node) -> bool:
        if usage.is_conjunctive(use):
            return not any(item.value.is_collection for item in value.items)
        names = [subject_names(flow, subject) for subject in usage.subjects(use)]
        is_inline = not nodes.last_name(use)
        if any(one and words.names_tool(one[-1]) for one in names):
            return is_inline and _is_under_negation(use)
        return is_inline and any(_is_own_state(one) for one in names)

    return bool(uses) and all(map(is_part, uses))


def _is_own_state(names: list[str]) -> bool:
    return bool(names) and (
        words.names_bookkeeping(names[-1]) or bool({"env", "environ", "getenv"} & set(names))
    )


def _is_finding(node: Node, name: str, value: Value) -> bool:
    """`issues += ["why"]` in a branch is what that branch says."""
    outers = list(ancestors(node))
    is_added = any(usage.as_addition(outer) for outer in outers[:2])
    is_said = words.names_findings(name) or (is_added and not words.names_rules(name))
    is_pattern = any(leaf.is_regex for _, leaf in value.leaves()) and not words.names_findings(name)
    return is_said and not is_pattern and any(outer.type in nodes.BRANCHES for outer in outers)


def _test_around(node: Node) -> tuple[Node, Node, bool] | None:
    """The branch in whose condition a node stands, that condition's term, and whether it asks for absence."""
    branch = next((one for one in ancestors(node) if one.type.endswith(("statement", "elif_clause"))), None)
    condition = field(branch, "condition") if branch else None
    for term, negated in logic.terms(condition) if condition else ():
        if branch and span(term).holds(span(node)):
            return branch, term, negated != logic.is_negative(term)
    return None


def _is_under_negation(node: Node) -> bool:
    test = _test_around(node)
    return bool(test and test[2])


def _decides_directly(flow: Flow, node: Node, value: Value) -> bool:
    """`if tool in ("WebFetch", "WebSearch"): deny()`, where the same test around other rules is routing."""
    texts = [leaf.text for _, leaf in value.leaves()]
    is_routing = words.is_routing(texts, "") and not any(map(words.is_vocabulary, texts))
    test = _test_around(node) if is_routing and not usage.is_conjunctive(node) else None
    if test is None:
        return False
    branch, term, is_absent = test
    condition, body = field(branch, "condition"), field(branch, "consequence")
    if is_absent or not body or not condition or nodes.unwrap(condition) != term:
        return False
    effects = map(flow.effects.of, [body, *children(body)])
    return any(effect and effect.named and effect.direction.flags for effect in effects)
