"""The files that a policy's rules and cases come from, named before any is parsed: an error may quote one."""

from collections.abc import Iterator
from contextlib import suppress

from rulerent.core.errors import InputError
from rulerent.project.config import PolicyConfig
from rulerent.project.project import Project
from rulerent.project.rules import expand_entry


def sources_of(project: Project, policy: PolicyConfig) -> Iterator[str]:
    for entry in policy.files:
        # An entry that names nothing is reported when the policy is read.
        with suppress(InputError):
            yield from expand_entry(project.root, entry, policy)
    yield from sorted(project.corpus_files(policy))
    if policy.settings:
        yield policy.settings
