import pytest
from planted import Planted

PLANTED = Planted(*["vital"] * 6)


def test_the_plan_says_what_its_figures_rest_on(project):
    price = "price = { input = 10, output = 0, cache_read = 1, cache_write = 20 }\n"
    plan = PLANTED.write(project, f'model = "anthropic:m"\n{price}').ablate("--prose", "--plan").json["plan"]
    assert plan["largest"]["cost"] == pytest.approx(plan["largest"]["input_tokens"] * 20 / 1e6)
    assert all(words in " ".join(plan["notes"]) for words in ("150 tokens", "2,048", "caches the pile"))
    assert "no bound" in project.run("ablate", "--prose", "--plan", "--model", "command:cat").stdout


def test_a_packed_plan_counts_one_answer_for_a_call_that_is_never_packed(project):
    PLANTED.write(project, 'model = "anthropic:m"\nmax_tokens = 1\n')
    largest = project.ablate("--prose", "--plan", "--pack", "2").json["plan"]["largest"]
    assert largest["calls"] < largest["output_tokens"] < 2 * largest["calls"]


def test_a_packed_plan_expects_groups_to_shrink(project):
    Planted(*["vital"] * 40).write(project, 'model = "anthropic:m"\nmax_tokens = 1\n')
    plans = [project.ablate("--prose", "--plan", "--pack", pack).json["plan"] for pack in ("1", "10")]
    single, packed = (plan["expected"]["output_tokens"] for plan in plans)
    assert 2 * single < packed < 2.6 * single


def test_an_allowed_file_of_an_unknown_user_is_no_crash(project):
    PLANTED.write(project, 'model = "command:cat"\n')
    assert project.ablate("--prose", "--plan", "--allow-file", "~no-such-user/a.md").status == 0


def test_a_plan_without_probes_is_empty(project):
    Planted("vital").write(project, 'model = "command:cat"\n')
    project.write("probes.toml", (project.root / "probes.toml").read_text() + "task = true\n")
    assert project.ablate("--prose", "--plan").json["plan"]["largest"]["calls"] == 0
