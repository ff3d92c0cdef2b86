"""Projects with results to report, measured in this process."""

from planted import Planted
from servers import Server

import rulerent
from rulerent.experiments.calls import Terms

HOSTILE = (
    "</script></template></pre><script>window.owned=1</script><img src=x onerror=window.owned=1> "
    "{{7*7}} [link](http://a.invalid) @someone | \u202eevil\x1b[31m"
)
SPELT_OUT = HOSTILE.replace("\u202e", "\\u{202E}").replace("\x1b", "\\u{1B}")
TRUTHS = ("vital", "harmful", "default", "ignored", "unprobed", "silencing")


def measured_policy(project):
    """Three rules on one line: `rm-rf` is load-bearing, `sudo` broken, and `mkfs` has no case."""
    project.deny_list("rm -rf", "sudo", "mkfs").cases(flag=["rm -rf /"], ok=["sudo ls", "ls"])
    rulerent.ablate(project.root)
    return project


def measured_prose(project, *truths, more="", suffix=""):
    """`more` is added to the pile, and `suffix` to each reply that is not empty."""
    planted = Planted(*(truths or TRUTHS))
    with Server(lambda request: (reply := planted.reply(request)) and reply + suffix) as server:
        planted.write(project, f"{server.config('openai')}margin = 0.5\n")
        with (project.root / "AGENTS.md").open("a") as file:
            file.write(more)
        rulerent.ablate_prose(project.root, terms=Terms(approve=True))
    return planted


def replace_in(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
