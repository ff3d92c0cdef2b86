"""Works out which calls a Starlark file makes. It walks the syntax tree: no code of the file is executed."""

import ast
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rulerent.agents.codex import starlark_values as values
from rulerent.agents.codex.starlark_syntax import Doubt, bound_names

_Scope = ChainMap[str, Any]
_UNSET = object()
_MOST_STEPS = 300_000
_MOST_CELLS = 5_000_000


@dataclass(frozen=True)
class _Function:
    node: ast.FunctionDef
    defaults: Mapping[str, Any]
    scope: _Scope


@dataclass(frozen=True)
class _Jump:
    node: ast.Return | ast.Break | ast.Continue
    value: Any = None


class Evaluator:
    def __init__(self, functions: Mapping[str, Callable[..., None]]) -> None:
        self.calls: list[ast.Call] = []
        """Those under way, outermost first."""
        self._globals: _Scope = ChainMap({}, {**values.FUNCTIONS, **functions})
        self._walked: list[object] = []
        self._steps = self._cells = 0
        self._line = 1

    def run(self, statement: ast.stmt) -> None:
        """Takes one top-level statement. Raises `Doubt`, and whatever the host's functions raise."""
        try:
            if self._statement(statement, self._globals):
                raise TypeError
        except (TypeError, ValueError, LookupError, OverflowError, RecursionError):
            raise Doubt(self._line, "this cannot be evaluated without running it") from None

    def _block(self, statements: list[ast.stmt], scope: _Scope) -> _Jump | None:
        return next(filter(None, (self._statement(statement, scope) for statement in statements)), None)

    def _statement(self, node: ast.stmt, scope: _Scope) -> _Jump | None:
        self._step(node)
        match node:
            case ast.Expr():
                self._value(node.value, scope)
            case ast.Assign():
                self._assign(node.targets[0], self._value(node.value, scope), scope)
            case ast.AugAssign(target=ast.Name() as target, op=ast.Add()):
                before, added = self._value(target, scope), self._value(node.value, scope)
                if isinstance(before, list):
                    self._method(before, "extend", [added])
                else:
                    scope[target.id] = values.bounded(values.combine(node.op, before, added))
            case ast.If():
                return self._block(node.body if self._value(node.test, scope) else node.orelse, scope)
            case ast.For():
                return self._loop(node, scope)
            case ast.FunctionDef():
                scope[node.name] = self._define(node, scope)
            case ast.Return():
                return _Jump(node, self._value(node.value, scope) if node.value else None)
            case ast.Break() | ast.Continue():
                return _Jump(node)
            case _ if not isinstance(node, ast.Pass):
                raise TypeError
        return None

    def _loop(self, node: ast.For, scope: _Scope) -> _Jump | None:
        walked, jump = self._value(node.iter, scope), None
        self._walked.append(walked)
        for item in values.items(walked):
            self._assign(node.target, item, scope)
            jump = self._block(node.body, scope)
            if jump and not isinstance(jump.node, ast.Continue):
                break
        self._walked.pop()
        return jump if jump and isinstance(jump.node, ast.Return) else None

    def _assign(self, target: ast.expr, value: Any, scope: _Scope) -> None:
        if isinstance(target, ast.Name):
            scope[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            for part, item in zip(target.elts, values.items(value), strict=True):
                self._assign(part, item, scope)
        else:
            raise TypeError

    def _define(self, node: ast.FunctionDef, scope: _Scope) -> _Function:
        given = node.args
        is_typed = node.returns or any(argument.annotation for argument in given.args)
        if is_typed or node.decorator_list or given.posonlyargs or given.kwonlyargs or given.kwarg:
            raise TypeError
        pairs = zip(reversed(given.args), reversed(given.defaults), strict=False)
        return _Function(node, {name.arg: self._value(default, scope) for name, default in pairs}, scope)

    def _value(self, node: ast.expr, scope: _Scope) -> Any:
        self._step(node)
        value = values.bounded(self._compute(node, scope))
        self._cells += len(value) if isinstance(value, str | list | tuple | dict | range) else 0
        return value

    def _compute(self, node: ast.expr, scope: _Scope) -> Any:
        def value(part: ast.expr | None) -> Any:
            return self._value(part, scope) if part else None

        match node:
            case ast.Constant(value=str() | int() | None):
                return node.value
            case ast.Name() if scope[node.id] is not _UNSET:
                return scope[node.id]
            case ast.List():
                return [*map(value, node.elts)]
            case ast.Tuple():
                return (*map(value, node.elts),)
            case ast.Dict():
                table = {str.__str__(value(k)): value(v) for k, v in zip(node.keys, node.values, strict=True)}
                if len(table) == len(node.keys):
                    return table
            case ast.JoinedStr():
                return "".join(map(value, node.values))
            case ast.FormattedValue(value=ast.Name(), conversion=-1, format_spec=None):
                return values.text(value(node.value))
            case ast.BinOp():
                return values.combine(node.op, value(node.left), value(node.right))
            case ast.Compare():
                return values.compare(node.ops[0], value(node.left), value(node.comparators[0]))
            case ast.UnaryOp(op=ast.Not()):
                return not value(node.operand)
            case ast.UnaryOp(op=ast.USub()):
                return values.combine(ast.Sub(), 0, value(node.operand))
            case ast.BoolOp():
                for result in map(value, node.values):
                    if bool(result) is isinstance(node.op, ast.Or):
                        break
                return result
            case ast.IfExp():
                return value(node.body if value(node.test) else node.orelse)
            case ast.Subscript(slice=ast.Slice(lower=lower, upper=upper, step=None)):
                return value(node.value)[value(lower) : value(upper)]
            case ast.Subscript():
                return value(node.value)[value(node.slice)]
            case ast.ListComp():
                turns = self._turns(node.generators, scope.new_child())
                return [self._value(node.elt, inner) for inner in turns]
            case ast.Call():
                return self._call(node, scope)
        raise TypeError

    def _turns(self, clauses: list[ast.comprehension], scope: _Scope) -> Iterator[_Scope]:
        first, *rest = clauses
        for item in values.items(self._value(first.iter, scope)):
            self._step(first.target)
            self._assign(first.target, item, scope)
            if all(self._value(test, scope) for test in first.ifs):
                yield from self._turns(rest, scope) if rest else [scope]

    def _call(self, node: ast.Call, scope: _Scope) -> Any:
        arguments: list[Any] = []
        for argument in node.args:
            if isinstance(argument, ast.Starred):
                arguments += values.items(self._value(argument.value, scope))
            else:
                arguments.append(self._value(argument, scope))
        named: dict[str, Any] = {}
        for keyword in node.keywords:
            given = self._value(keyword.value, scope)
            named = dict(**named, **({keyword.arg: given} if keyword.arg else given))
        if isinstance(node.func, ast.Attribute) and not named:
            return self._method(self._value(node.func.value, scope), node.func.attr, arguments)
        called = self._value(node.func, scope)
        self.calls.append(node)
        result = (
            self._enter(called, arguments, named)
            if type(called) is _Function
            else called(*arguments, **named)
        )
        self.calls.pop()
        return result

    def _method(self, owner: Any, name: str, arguments: list[Any]) -> Any:
        # Starlark refuses to change a list while a loop walks it.
        if isinstance(owner, list) and any(owner is walked for walked in self._walked):
            raise TypeError
        return values.call_method(owner, name, arguments)

    def _enter(self, function: _Function, arguments: list[Any], named: dict[str, Any]) -> Any:
        node = function.node
        names = [parameter.arg for parameter in node.args.args]
        given = {**function.defaults, **dict(**dict(zip(names, arguments, strict=False)), **named)}
        rest = tuple(arguments[len(names) :])
        if given.keys() != set(names) or (rest and not node.args.vararg) or len(self.calls) > 20:
            raise TypeError
        if node.args.vararg:
            given[node.args.vararg.arg] = rest
        own = dict.fromkeys(bound_names(node) - {node.name}, _UNSET)
        jump = self._block(node.body, function.scope.new_child(own | given))
        if jump and not isinstance(jump.node, ast.Return):
            raise TypeError
        return jump.value if jump else None

    def _step(self, node: ast.stmt | ast.expr) -> None:
        self._steps += 1
        self._line = node.lineno
        if self._steps > _MOST_STEPS or self._cells > _MOST_CELLS:
            raise Doubt(node.lineno, "the file takes too many steps to evaluate")
