"""Runs a sweep in shards."""


def shards(project, count, *flags, folder=None):
    """Writes each as a shell would, and into the project, where it must not count as a change."""
    paths = [(folder or project.root) / f"s{index}.json" for index in range(1, count + 1)]
    for index, path in enumerate(paths, 1):
        path.write_text("")
        run = project.ablate("--shard", f"{index}/{count}", *flags)
        assert run.status == 0, run.stderr
        path.write_text(run.stdout)
    return [str(path) for path in paths]


def table(run):
    assert "error" not in run.json, run.stderr
    return run.status, {key: value for key, value in run.json.items() if key not in ("trials", "cached")}


def same_as_whole(project, count, *flags):
    merged = project.run("merge", "--json", "--gate", *shards(project, count, *flags))
    assert table(merged) == table(project.ablate("--gate", "--no-cache", *flags))
    return merged
