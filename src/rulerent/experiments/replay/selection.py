"""The hooks that a replay runs: those that rulerent.toml names, and no other."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rulerent.agents.guards import examine, why_no_guard
from rulerent.agents.launch import Launch
from rulerent.agents.settings import find_hooks
from rulerent.core.errors import InputError
from rulerent.experiments.replay.hooks import HookReplay
from rulerent.experiments.replay.policy import ReplayedHook
from rulerent.experiments.trials import open_trials
from rulerent.project.project import Project
from rulerent.project.root import CONFIG_NAME
from rulerent.project.rules import PolicyRules, resolve_rules


class Selection:
    def __init__(self, launch: Launch, is_wanted: bool) -> None:
        self._launch = launch
        has_config = is_wanted and os.path.lexists(launch.root / CONFIG_NAME)
        self._project = Project(launch.root) if has_config else None
        configs = self._project.config.policy if self._project else []
        hooks = [resolve_rules(launch.root, each) for each in configs if each.kind == "hook"]
        self._policies = [each for each in hooks if each.config.event in (None, "PreToolUse")]
        self.warnings = [
            f"Policy {each.config.name!r} is for {each.config.event}, so it is not replayed."
            for each in hooks
            if each not in self._policies
        ]
        self.warnings += self._unnamed(hooks) if is_wanted else []

    @contextmanager
    def opened(self, jobs: int | None) -> Iterator[list[HookReplay]]:
        if not self._project or not self._policies:
            yield []
            return
        with open_trials(
            self._project,
            self._policies,
            jobs,
            None,
            make=lambda rules, workspace, _: ReplayedHook(rules, workspace, self._launch),
        ) as opened:
            yield [HookReplay(trials) for trials in opened]

    def _unnamed(self, policies: Sequence[PolicyRules]) -> list[str]:
        root = self._launch.root
        try:
            hooks = [examine(entry, root) for entry in find_hooks(root) if entry.event == "PreToolUse"]
        except InputError as error:
            return [str(error)]
        files = {file.path for each in policies for file in (*each.files, *each.programs)}
        unnamed = [
            hook
            for hook in hooks
            if not files.intersection(hook.sources)
            and not any(
                each.config.run == hook.run or each.config.settings == hook.entry.file for each in policies
            )
        ]
        if not unnamed:
            return []
        places = ", ".join(dict.fromkeys(hook.entry.file for hook in unnamed))
        which = (
            "them" if all(why_no_guard(hook) is None for hook in unnamed) else "those that can be measured"
        )
        remedy = (
            f"`rulerent init --print` shows the policies that add {which}."
            if self._project
            else f"`rulerent init` adds {which}."
        )
        return [
            f"PreToolUse hooks in {places} were not run, since {CONFIG_NAME} does not name them. {remedy}"
        ]
