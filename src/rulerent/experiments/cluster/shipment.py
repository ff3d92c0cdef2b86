"""What a sweep sends to a cluster, and the policies that stand for it here."""

from collections.abc import Mapping, Sequence

from rulerent.core.digest import digest
from rulerent.core.errors import InputError
from rulerent.corpus.placeholders import Placeholders
from rulerent.experiments.cluster import dispatch
from rulerent.experiments.cluster.messages import Job, trial_of
from rulerent.experiments.cluster.parcel import Parcel
from rulerent.experiments.cluster.policy import RemotePolicy
from rulerent.experiments.cluster.session import Session
from rulerent.experiments.cluster.tools import words_of
from rulerent.policies.kinds import make_policy
from rulerent.policies.policy import Policy, Variant
from rulerent.project.project import Project
from rulerent.project.rules import PolicyRules
from rulerent.workspace.scratch import Workspace

_REMOTE_KINDS = ("hook", "command")
"""The others stay here: they answer in process, or all cases in one run."""


class Shipment:
    def __init__(self, session: Session, project: Project, policies: Sequence[PolicyRules]) -> None:
        self.policies = {one.config.name: one for one in policies if one.config.kind in _REMOTE_KINDS}
        if len({one.config.sandbox for one in self.policies.values()}) > 1:
            raise InputError(
                "Only some policies have `sandbox = true`, and a worker runs all trials in one way, so "
                "nothing was measured. Set it for all, or sweep one at a time with --policy.",
                slug="usage",
            )
        self._session, self._project = session, project
        self._remote: dict[str, Policy] = {}

    def make(self, rules: PolicyRules, workspace: Workspace, placeholders: Placeholders) -> Policy:
        if rules.config.name not in self.policies:
            return make_policy(rules, workspace, placeholders)
        self._remote = self._remote or self._ship(workspace, placeholders)
        return self._remote[rules.config.name]

    def _ship(self, workspace: Workspace, placeholders: Placeholders) -> dict[str, Policy]:
        local = {name: make_policy(one, workspace, placeholders) for name, one in self.policies.items()}
        baselines = [
            [
                trial_of(name, case, Variant())
                for case in self._project.corpus(one).cases
                if local[name].applies(case)
            ]
            for name, one in self.policies.items()
        ]
        project, policies = self._project, list(self.policies.values())
        contents = {file.path: file.content for one in policies for file in (*one.files, *one.programs)}
        words = words_of(project, policies)
        parcel = Parcel(project.root, contents.keys(), project.config.copy.skip, words)
        tools = self._session.ship(
            self._job(parcel, contents, words),
            baselines,
            lambda trial: local[trial.policy].run(trial.case, trial.variant),
        )
        # Which other files a trial opens on a worker is not seen here, so the cache goes by all of them.
        tools = digest(tools, parcel.digest(ignoring=project.own_files()))
        return {
            name: RemotePolicy(name, policy, workspace, self._session.ask, tools)
            for name, policy in local.items()
        }

    def _job(self, parcel: Parcel, contents: Mapping[str, bytes], words: Sequence[str]) -> Job:
        project, policies = self._project, list(self.policies.values())
        return Job(
            parcel.packed(),
            project.root.name or "project",
            [one.config for one in policies],
            contents,
            {name: [rule.id for rule in one.rules] for name, one in self.policies.items()},
            {name: "".join(value) for name, value in project.config.placeholders.items()},
            words,
            project.own_files(),
            parcel.lacks_links,
            dispatch.LEASE_SECONDS,
        )
