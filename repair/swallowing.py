"""Tells a patch that hides an exception from one that mends it, by the syntax trees before and after."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

_BROAD = {"Exception", "BaseException"}
_EXITS = {"exit", "_exit", "quit", "abort", "SystemExit", "excepthook"}
_LOGGING = {"print", "print_exc", "debug", "info", "warn", "warning", "error", "exception", "critical", "log"}
_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)

Trees = Sequence[ast.Module]


def how_it_swallows(before: Trees, after: Trees, failing: Collection[str]) -> str | None:
    """`failing` names the functions that the exception passed through."""
    if gained := Counter(_hiding(after)) - Counter(_hiding(before)):
        return next(iter(gained))[0]
    if _count(after, ast.Raise, ast.Assert) < _count(before, ast.Raise, ast.Assert):
        return "it removes a raise or an assert"
    if dropped := (_called(before) - _called(after)) & set(failing):
        return f"it removes the call of {min(dropped)}"
    old, new = Counter(_work(before)), Counter(_work(after))
    if old - new and not new - old:
        return "it removes the failing code and puts no work in its place"
    return None


def names_in(node: ast.AST) -> set[str]:
    return {name for inner in ast.walk(node) if (name := _name(inner))}


def _hiding(trees: Trees) -> Iterator[tuple[str, str]]:
    """Each construct that can hide a failure, with what tells it from others of its kind."""
    for node in _nodes(trees):
        match node:
            case ast.ExceptHandler() if not any(isinstance(one, ast.Raise) for one in node.body):
                caught = names_in(node.type) if node.type else _BROAD
                if caught & _BROAD:
                    yield "it catches every exception", ""
                elif all(map(_is_idle, node.body)):
                    yield from (("it catches the exception and does nothing", name) for name in caught)
            case ast.Call() if _name(node.func) == "suppress":
                yield "it suppresses the exception", ast.dump(node)
            case ast.alias(name="suppress", asname=str()):
                yield "it suppresses the exception", ""
            case ast.Name() | ast.Attribute() if _name(node) in _EXITS:
                yield "it exits early", ""
            case ast.If(test=ast.Constant()) | ast.While(test=ast.Constant(value=False)):
                yield "it switches code off", ""
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                returns = [one for one in ast.walk(node) if isinstance(one, ast.Return)]
                if all(map(_is_idle, returns)):
                    yield from (("it returns early, and leaves the work undone", "") for _ in returns)
        if isinstance(node, ast.Try | ast.TryStar):
            if any(isinstance(one, ast.Return | ast.Break | ast.Continue) for one in node.finalbody):
                yield "it drops the exception in a finally", ""
            # Code that is moved under a handler which was there already is hidden as well.
            if any(all(map(_is_idle, handler.body)) for handler in node.handlers):
                yield from (("it catches the exception and does nothing", "") for _ in node.body)
        for block in (getattr(node, name, None) for name in ("body", "orelse")):
            if isinstance(block, list) and any(isinstance(one, _JUMPS) for one in block[:-1]):
                yield "it returns early, and leaves the work undone", ""


def _work(trees: Trees) -> Iterator[str]:
    """Each statement that computes something, and each condition."""
    for node in _nodes(trees):
        match node:
            case ast.If() | ast.While():
                yield ast.dump(node.test)
            case ast.For() | ast.AsyncFor():
                yield ast.dump(node.target) + ast.dump(node.iter)
            case ast.withitem() | ast.arguments():
                yield ast.dump(node)
            case ast.Assign() | ast.AnnAssign() | ast.Return() if _is_literal(node.value):
                continue
            case ast.stmt() if not hasattr(node, "body") and not _is_idle(node):
                yield ast.dump(node)


def _is_idle(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Continue() | ast.Break() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Return(value=None | ast.Constant(value=None)):
            return True
        case ast.Expr(value=ast.Call(func=function)):
            return _name(function) in _LOGGING
    return False


def _is_literal(value: ast.expr | None) -> bool:
    return value is None or not names_in(value)


def _called(trees: Trees) -> set[str]:
    return {_name(node.func) or "" for node in _nodes(trees) if isinstance(node, ast.Call)}


def _count(trees: Trees, *kinds: type[ast.AST]) -> int:
    return sum(isinstance(node, kinds) for node in _nodes(trees))


def _nodes(trees: Trees) -> Iterator[ast.AST]:
    return (node for tree in trees for node in ast.walk(tree))


def _name(node: ast.AST) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None
