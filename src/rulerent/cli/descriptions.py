"""What `--help` says of each command, above its flags."""

START = (
    "Start with `rulerent` in your repository, or with `rulerent demo`. "
    "`rulerent COMMAND --help` has the flags of each command."
)

DESCRIPTIONS = {
    "scan": "Show what each agent loads here, what that costs, and what is provably wrong with its "
    "instructions, permissions and hooks. It runs nothing and needs no set-up.",
    "weigh": "Show the tokens that each instruction file, section and rule costs on every call. They are "
    "estimates, unless you give --tokenizer. Only --calibrate calls a model.",
    "explain": "Show whether the agent's permissions allow one call, ask about it or deny it, which entry "
    "decides that, and which hooks would fire. Neither the call nor a hook is run.",
    "demo": "Copy an example project to a new folder, and give each of its rules a verdict. It needs no key "
    "and reads none of your config.",
    "init": "Write a rulerent.toml with a policy and starter cases for each hook that can block. It runs "
    "nothing and overwrites nothing.",
    "rules": "List the rules that are found in the files of each policy, with their ids, so that you can "
    "check them before a sweep. It runs nothing.",
    "bench": "Run each policy on its cases as it stands, and show its recall, precision, misses and false "
    "alarms. It runs the hooks that rulerent.toml names.",
    "ablate": "Take each rule out of a copy, run the cases again, and give the rule a verdict. It runs the "
    "hooks that rulerent.toml names. With --prose it measures the instruction files instead, by putting "
    "probes to a model, after a plan and a yes.",
    "merge": "Join the shards that `ablate --shard` wrote into the verdicts of the whole sweep. It runs "
    "nothing.",
    "cases": "Get cases for your policies: made from the rules, or taken from your agent's logs.",
    "cases suggest": "Make an input for each unmeasured rule, confirm that the rule decides it, and write it "
    "to a file for you to review. It runs the hooks that rulerent.toml names.",
    "cases replay": "Put the tool calls in your agent's logs to today's permissions and to the hooks that "
    "rulerent.toml names, and show which rules decide them. The calls themselves are not run.",
    "probes": "Write and check probes: the requests, each with a check of the reply, that measure prose "
    "rules.",
    "probes draft": "Write probes for the prose rules that have none, for you to review. With a model, it "
    "drafts them after a plan and a yes. With none, you get stubs and a brief for your coding agent.",
    "probes check": "Check that each probe names a rule, and that it passes its good replies and fails its "
    "bad ones. It calls no model.",
    "study": "Study how well a model follows instructions, by a design that is locked before any reply is "
    "seen. The steps are new, register, run and score.",
    "study new": "Write a study from a template and from the project's instruction files and probes, for "
    "you to edit. It calls no model.",
    "study register": "Check the study's design, show its power and cost, and lock it. It calls no model.",
    "study run": "Gather the replies of a registered study, after a plan and a yes. If it stops, the same "
    "command goes on from the stored replies.",
    "study score": "Score the replies by the registered rule, and write the study's report. It calls no "
    "model.",
    "study amend": "Lock a change to a registered study, with its reason. The earlier registration is kept.",
    "prune": "Print a diff of the rules that can go, and the evidence for each. It changes no file. The "
    "whole cut is tested first, on the hooks that rulerent.toml names and, for prose, on a model after a "
    "plan and a yes.",
    "gate": "Exit 1 if the config has grown or got worse since `gate --record` wrote rulerent.lock. It runs "
    "the hooks that rulerent.toml names, and never calls a model.",
    "report": "Put the latest results on one offline HTML page, or into Markdown or SARIF. It runs nothing.",
}
