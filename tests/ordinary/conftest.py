import pytest
from in_process import project  # noqa: F401

POLICY = (
    '[[policy]]\nname = "p"\nkind = "permissions"\nfiles = [".claude/settings.json"]\ncorpus = ["c.tsv"]\n'
)
CLEAN = {
    "rulerent.toml": POLICY,
    ".claude/settings.json": '{"permissions": {"deny": ["Bash(wipe café)"]}}\n',
    "c.tsv": "deny\twipe café\npass\tls\n",
    "CLAUDE.md": "- Use pnpm.\n",
    "probes.toml": '[[probe]]\nid = "a"\nrule = "Use pnpm"\nask = "Add"\npass_if = { contains = "pnpm" }\n',
}


@pytest.fixture
def run(project):  # noqa: F811
    """Runs a command on a sound project, in which some files are replaced.

    A file is text, bytes, None for none, a pair to replace in the sound text, or a function that makes it.
    """

    def with_files(command, files):
        for name, content in (CLEAN | files).items():
            path = project.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, tuple):
                assert content[0] in CLEAN[name]
                content = CLEAN[name].replace(*content)
            if callable(content):
                path.unlink(missing_ok=True)
                content(path)
            elif content is not None:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return project.run(*command.split(), "--json")

    with_files.clean = CLEAN
    return with_files
