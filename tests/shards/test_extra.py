import sys


def test_a_cluster_without_dask_gives_the_command_that_installs_it(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    project.deny_list("alpha", "beta").cases(flag=["alpha"])
    run = project.ablate("--cluster", "tcp://127.0.0.1:1")
    assert run.slug == (2, "missing-extra")
    assert "'distributed>=" in run.stderr
