"""A project: its policies, with their rules and cases."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from rulerent.core.errors import InputError
from rulerent.core.hints import did_you_mean
from rulerent.core.lock import LOCK_NAME
from rulerent.corpus.load import Corpus, load_corpus
from rulerent.corpus.placeholders import Placeholders
from rulerent.corpus.refs import BUILTIN, resolve
from rulerent.project.config import PolicyConfig, read_config
from rulerent.project.root import CONFIG_NAME, find_root
from rulerent.project.rules import PolicyRules, resolve_rules


class Project:
    def __init__(self, start: str | PathLike[str] = ".") -> None:
        self.root = find_root(Path(start))
        self.config = read_config(self.root)
        self.placeholders = Placeholders(
            {name: "".join(value) for name, value in self.config.placeholders.items()}
        )

    def policies(self, name: str | None = None) -> list[PolicyRules]:
        configs = self.config.policy
        if not configs:
            raise InputError(
                "it has no [[policy]], so there is nothing to measure. Add one"
                + (", or measure the prose with `rulerent ablate --prose`." if self.config.prose else "."),
                slug="no-policy",
                file=CONFIG_NAME,
            )
        if name is not None and all(config.name != name for config in configs):
            raise unknown_name("policy", name, [config.name for config in configs])
        return [resolve_rules(self.root, config) for config in configs if name in (None, config.name)]

    def corpus(self, policy: PolicyRules) -> Corpus:
        refs = self._corpus_refs(policy.config)
        if policy.config.kind == "scanner":
            from rulerent.corpus.annotated import read_scanner_cases

            read = partial(read_scanner_cases, rule_files={file.path for file in policy.files})
            return load_corpus(self.root, refs, self.placeholders, read)
        corpus = load_corpus(self.root, refs, self.placeholders) if refs else Corpus((), ())
        if policy.config.kind != "permissions":
            return corpus
        return replace(corpus, cases=tuple(replace(case, strict_allow=True) for case in corpus.cases))

    def corpus_files(self, config: PolicyConfig) -> set[str]:
        found: set[str] = set()
        for ref in self._corpus_refs(config):
            # A fault in a corpus is reported when it is loaded.
            with suppress(InputError):
                found.update(name for name in resolve(self.root, ref).files if not name.startswith(BUILTIN))
        return found

    def _corpus_refs(self, config: PolicyConfig) -> list[str]:
        if config.kind != "scanner":
            return config.corpus
        from rulerent.corpus.annotated import with_folders_opened

        return with_folders_opened(self.root, config.corpus)

    def own_files(self) -> set[str]:
        """The corpora, rulerent.toml and the lock: what rulerent reads, and a policy seldom does."""
        return {CONFIG_NAME, LOCK_NAME}.union(*map(self.corpus_files, self.config.policy))


def unknown_name(noun: str, name: str, known: Collection[str]) -> InputError:
    remedy = did_you_mean(name, known, "{}") or " `rulerent rules` lists them."
    return InputError(
        f"No {noun} is named {name!r}, so nothing was measured.{remedy}", slug=f"unknown-{noun}"
    )


def require_rules(policies: list[PolicyRules]) -> None:
    for policy in policies:
        if not policy.rules:
            files = ", ".join(file.path for file in policy.files)
            if policy.excluded:
                keys = "`only`, `exclude` and `skip`" if policy.skipped else "`only` and `exclude`"
                remedy = f"{keys} leave none; loosen them."
            elif policy.config.kind == "patterns":
                notes = [warning for file in policy.files for warning in file.warnings]
                remedy = " ".join(notes) or "Add the file that holds the patterns to `files`."
            elif policy.config.preset:
                remedy = f"Add the config of {policy.config.preset} to `files`."
            elif policy.config.kind == "permissions":
                remedy = "Add the file that holds the permission entries to `files`."
            else:
                remedy = (
                    "Add the file that holds them to `files`, or mark them with `rulerent: begin` and "
                    "`rulerent: end` comments."
                )
                remedy = " ".join([*(note for file in policy.files for note in file.warnings), remedy])
            raise InputError(
                f"Policy {policy.config.name!r} has no rules in {files}, so nothing can be taken out. "
                f"{remedy}",
                slug="no-rules",
            )
