"""Errors that a user can act on. Each message gives the value, the consequence and the way out."""


class RulerentError(Exception):
    """Base of every expected failure. `slug` is stable; the wording is not."""

    exit_code = 2

    def __init__(self, message: str, *, slug: str, file: str | None = None, line: int | None = None) -> None:
        place = f"{file}:{line}: " if file and line else f"{file}: " if file else ""
        super().__init__(place + message)
        self.slug = slug
        self.file = file
        self.line = line


class InputError(RulerentError):
    """Bad usage, config or corpus."""


class MeasurementError(RulerentError):
    """The instrument does not work, so nothing could be measured."""

    exit_code = 3


def newer_format(found: object, known: int, *, slug: str, file: str) -> InputError:
    message = f"its format is {found}, and this release reads {known}. Upgrade rulerent."
    return InputError(message, slug=slug, file=file)
