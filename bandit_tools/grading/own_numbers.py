"""Whose numbers a notebook asks for, however its set-up line was written or broken."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator

from bandit_lessons.checks.numbers import identity

from .program import Statement, statements, used

MAX_IDENTITY = 200  # characters

_SET_UP = re.compile(r"\blesson\s*\(")
_TYPED = re.compile(r"^(.*\blesson\s*\(.*?)[ ,]*\bstudent\s*[=:]+([^)\n#]*).*$", re.MULTILINE | re.IGNORECASE)
_QUOTES = " \t,\"'“”‘’„«»`<>"


def repaired(cell: str, position: int) -> list[Statement]:
    """A cell's statements. A slip such as `student=007` or curly quotes does not lose the cell's imports."""
    found = statements(cell, position)
    if any(statement.error for statement in found):
        mended = _TYPED.sub(lambda line: f"{line[1]}, student={line[2].strip(_QUOTES)!r})", cell)
        found = statements(mended, position) if mended != cell else found
    for statement in found:
        if is_set_up(statement):
            statement.acts = False  # or each answer that reads its numbers would depend on all the others
    return found


def sets_named(text: str) -> set[int]:
    """The exercise sets that the set-up lines in `text` ask for."""
    return {int(number) for number in re.findall(r"checks\.lesson\((\d{1,4})\b", text)}


def is_set_up(statement: Statement) -> bool:
    return bool(re.match(r"\w+ *= *[\w.]*\blesson *\(", statement.source))


def set_up(program: list[Statement]) -> list[Statement]:
    """The set-up lines, and whatever works out their arguments."""
    lines = [statement for statement in program if _SET_UP.search(statement.source)]
    return lines + used(program, {name for line in lines for name in line.uses})


def _arguments(statement: Statement, lesson: int) -> Iterator[ast.expr]:
    """What each call of `lesson` gives as the student."""
    for node in ast.walk(ast.parse(statement.source)) if _SET_UP.search(statement.source) else []:
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == "lesson":
            first = node.args[0] if node.args else None
            if not isinstance(first, ast.Constant) or first.value == lesson:
                named = [word.value for word in node.keywords if str(word.arg).lower() == "student"]
                yield [*node.args[2:], *named, ast.Constant(None)][0]


def named_students(
    program: list[Statement], lesson: int, evaluate: Callable[[list[Statement], str], str | None]
) -> list[str]:
    """The identity in each set-up line, in order, with "" for none.

    `evaluate(statements, expression)` gives the expression's value after those statements, or None.
    """
    found = []
    for index, statement in enumerate(program):
        for argument in _arguments(statement, lesson):
            if isinstance(argument, ast.Constant):
                value = None if argument.value is ... else argument.value
            else:
                names = {node.id for node in ast.walk(argument) if isinstance(node, ast.Name)}
                above = used(program[:index], names) or used(program, names)  # cells get run out of order
                value = evaluate(above, ast.unparse(argument))
                if value is None:  # as when the quotes round an email address are missing
                    value = ast.get_source_segment(statement.source, argument) or "?"
            found.append(identity(value)[:MAX_IDENTITY].encode(errors="replace").decode())
    return found


def typed_identity(program: list[Statement], lesson: int) -> str:
    """The last identity as far as it can be told without running anything: enough to compare two."""

    def last_value(above: list[Statement], expression: str) -> str | None:
        typed = re.fullmatch(
            rf"""{re.escape(expression)} *= *["']?(.*?)["']?""", above[-1].source if above else ""
        )
        return typed[1] if typed else None

    return next(filter(None, reversed(named_students(program, lesson, last_value))), "")
