import pytest
from planted import Planted
from pruning import applied, ids, reasons
from servers import Server

import rulerent

YES = rulerent.Terms(approve=True)
EVERYTHING = ["redundant", "broken", "ignored", "model-default"]


@pytest.fixture
def server():
    with Server() as server:
        yield server


def measured(project, server, planted, probes=3, script=None, edit=lambda text: text):
    """Each probe is written `probes` times, in other words."""
    server.script = script or planted.reply
    planted.write(project, server.config() + "margin = 0.4\n")
    path = project.root / "probes.toml"
    first = path.read_text()
    more = (
        first.replace('id = "', f'id = "{n}').replace("one?", f"one? Case {n}.") for n in range(1, probes)
    )
    path.write_text(first + "".join(more))
    (project.root / "AGENTS.md").write_text(edit((project.root / "AGENTS.md").read_text()))
    rulerent.ablate_prose(project.root, terms=YES)
    server.requests.clear()
    return planted


def test_each_ground_is_cut_only_when_included_and_the_cut_is_tested(project, server):
    planted = Planted("vital", "twin", "default", "twin", "ignored", "harmful", "unprobed")
    measured(project, server, planted)
    going = [planted.id(topic) for topic in ("cedar", "dogwood", "elm", "fir")]
    plain = rulerent.prune(project.root)
    assert (plain.diff, ids(plain.offered), server.requests) == (b"", going, [])
    with pytest.raises(rulerent.InputError, match="--yes"):
        rulerent.prune(project.root, include=EVERYTHING)
    pruning = rulerent.prune(project.root, include=EVERYTHING, terms=YES)
    assert (ids(pruning.removed), pruning.probed) == (going, 6)
    assert "on openai:scripted, 3 probes" in pruning.removed[0].evidence
    assert "name a rule that is cut: cedar, 1cedar" in pruning.warnings[-1]
    left = (applied(project, pruning).root / "AGENTS.md").read_text()
    assert left == "# Builds\n\n" + "".join(
        f"- {planted.text(topic)}\n" for topic in ("alder", "birch", "ginkgo")
    )
    assert any(left.strip() in request.text and "the alder one" in request.ask for request in server.requests)


@pytest.mark.parametrize(("probes", "drafted"), [(2, ""), (3, 'drafted_by = "m"\n')])
def test_a_default_needs_three_accepted_probes(project, server, probes, drafted):
    measured(project, server, Planted("default"), probes)
    with (project.root / "probes.toml").open("a") as file:
        file.write(drafted)
    pruning = rulerent.prune(project.root, include=EVERYTHING, terms=YES)
    assert pruning.diff == b""
    assert "2 accepted probes" in pruning.held_back[0].why


def test_drafted_probes_alone_cut_nothing(project, server):
    measured(project, server, Planted("ignored"), probes=1)
    with (project.root / "probes.toml").open("a") as file:
        file.write('drafted_by = "m"\n')
    pruning = rulerent.prune(project.root, include=EVERYTHING, terms=YES)
    assert (pruning.diff, pruning.held_back[0].why) == (b"", "no person has accepted any of its probes")


def test_keep_takes_a_bullet_by_its_words(project, server):
    planted = measured(project, server, Planted("ignored"), probes=1)
    with (project.root / "rulerent.toml").open("a") as file:
        file.write(f'keep = ["{planted.text("alder")}"]\n')
    assert rulerent.prune(project.root, include=EVERYTHING, terms=YES).diff == b""


def test_a_lead_in_is_not_left_without_its_list(project, server):
    planted = Planted("ignored", "ignored")
    measured(project, server, planted, 1, edit=lambda text: text.replace("\n\n", "\n\nNever do these:\n\n"))
    pruning = rulerent.prune(project.root, include=EVERYTHING, terms=YES)
    assert ids(pruning.removed) == [planted.id("birch")]
    assert "would be left without a list" in pruning.held_back[0].why


def test_an_expired_receipt_cuts_nothing(project, server):
    measured(project, server, Planted("default"))
    pruning = rulerent.prune(project.root, include=EVERYTHING, model="openai:other", terms=YES)
    assert (pruning.diff, server.requests) == (b"", [])
    assert "the model changed" in pruning.held_back[0].why


def test_a_cut_that_harms_a_kept_rule_is_put_back(project, server):
    planted = Planted("vital", "default", "default", "default")

    def script(request):
        is_harmed = "the alder one" in request.ask and planted.text("cedar") not in request.text
        return "something else" if is_harmed else planted.reply(request)

    measured(project, server, planted, script=script)
    pruning = rulerent.prune(project.root, include=EVERYTHING, terms=YES)
    assert ids(pruning.removed) == [planted.id("birch"), planted.id("dogwood")]
    assert f"the probes of {planted.id('alder')} fare worse" in reasons(pruning.put_back)[planted.id("cedar")]


def test_what_a_cap_leaves_undecided_is_put_back(project, server):
    measured(project, server, Planted("vital", "default"))
    pruning = rulerent.prune(
        project.root, include=EVERYTHING, terms=rulerent.Terms(approve=True, max_calls=6)
    )
    assert (pruning.diff, pruning.complete, len(server.requests)) == (b"", False, 6)
    assert rulerent.prune(project.root, include=EVERYTHING, terms=YES).spending.stored == 6


def test_blank_replies_with_the_pruned_pile_pass_no_cut(project, server):
    planted = measured(project, server, Planted("vital", "default"))
    server.script = lambda request: planted.reply(request) if planted.text("birch") in request.text else ""
    pruning = rulerent.prune(project.root, include=EVERYTHING, terms=YES)
    assert pruning.diff == b""
    assert "could not be scored" in pruning.put_back[0].why


@pytest.mark.parametrize(
    ("truth", "why"), [("default", "even with the full pile"), ("ignored", "the same answer")]
)
def test_one_stock_reply_to_every_probe_passes_no_cut(project, server, truth, why):
    measured(project, server, Planted(truth))
    server.script = lambda request: "The sky is blue today."
    pruning = rulerent.prune(project.root, include=EVERYTHING, terms=YES)
    assert pruning.diff == b""
    assert why in pruning.put_back[0].why


def test_a_rule_stays_while_the_list_below_it_does(project, server):
    planted = Planted("default", "vital")
    first = planted.text("alder")
    measured(project, server, planted, edit=lambda text: text.replace(f"- {first}", f"{first[:-1]}:\n"))
    pruning = rulerent.prune(project.root, include=EVERYTHING, terms=YES)
    assert (pruning.diff, pruning.held_back[0].why) == (b"", "it leads in to a list that stays")
