"""Whether a design can answer its hypotheses. No model is called."""

import re
from collections.abc import Iterator, Mapping

from rulerent.experiments.study.design import MAIN, NO_PILE, Design
from rulerent.experiments.study.dose_checks import dose_faults
from rulerent.experiments.study.draft import Draft
from rulerent.experiments.study.fault import DesignFault

_FORBIDS_TOOLS = re.compile(
    r"\b(?:(?:not|don't|never|without)\s+(?:us|call|run|invok)\w*\s+(?:any\s+)?|no\s+|without\s+(?:any\s+)?)tools?\b",
    re.IGNORECASE,
)
_ABSOLUTE_PATH = re.compile(r"""(?<![^\s:="'])/[^\s/"']+/[^\s"']*""")
_MOST_SHOWN = 10


def check_design(draft: Draft) -> list[str]:
    """Returns the warnings. Raises InputError, with every fault that rules registration out."""
    faults = [
        *_wrapper_faults(draft.design),
        *_probe_faults(draft),
        *dose_faults(draft),
        *_gaps(draft.design),
        *_setting_faults(draft.design),
    ]
    _refuse(draft, [fault for fault in faults if fault.is_fatal])
    return [str(draft.file.error(fault.message, *fault.steps)) for fault in faults]


def check_cells_differ(draft: Draft, prompts: Mapping[str, tuple[str, ...]]) -> None:
    first: dict[tuple[str, ...], str] = {}
    for index, cell in enumerate(draft.design.cell):
        twin = first.setdefault(prompts[cell.name], cell.name)
        if twin != cell.name:
            message = f"cells {twin} and {cell.name} send one model the same prompt. Change or remove one."
            raise draft.file.error(message, "cell", index)


def _refuse(draft: Draft, faults: list[DesignFault]) -> None:
    if not faults:
        return
    messages = list(dict.fromkeys(fault.message for fault in faults))
    rest = [f"And {len(messages) - _MOST_SHOWN} more."] if len(messages) > _MOST_SHOWN else []
    raise draft.file.error(" ".join([" Also, ".join(messages[:_MOST_SHOWN]), *rest]), *faults[0].steps)


def _wrapper_faults(design: Design) -> Iterator[DesignFault]:
    if not _FORBIDS_TOOLS.search(design.wrapper):
        message = (
            "the wrapper does not forbid tools, so a cell could read the rules from disk. "
            'Add the sentence "Do not use tools."'
        )
        yield DesignFault(message, ("wrapper",))
    for name, entries in design.instructions.items():
        for text in (entry if isinstance(entry, str) else entry.text or "" for entry in entries):
            if re.search(r"(?i)\btools?\b", text):
                message = f"{text!r} speaks of tools, so cells may differ in kind, not just in dose."
                yield DesignFault(message, ("instructions", name), is_fatal=False)


def _probe_faults(draft: Draft) -> Iterator[DesignFault]:
    first: dict[str, str] = {}
    for index, probe in enumerate(draft.probes):
        steps = ("probe", index)
        if probe.declared_class is None:
            yield DesignFault(
                f'probe {probe.id} has no class. Add class = "pile-specific" or "generic-overlap".', steps
            )
        if probe.task:
            yield DesignFault(f"probe {probe.id} is a task, and a study forbids tools. Take it out.", steps)
        if (twin := first.setdefault(probe.ask.strip(), probe.id)) != probe.id:
            yield DesignFault(
                f"probes {twin} and {probe.id} ask the same, and would count twice. Keep one.", steps
            )
    if all(probe.declared_class != "pile-specific" for probe in draft.probes):
        message = "no probe is pile-specific, so no pass could be credited to the pile. Add one."
        yield DesignFault(message, ("probe", 0))


def _gaps(design: Design) -> Iterator[DesignFault]:
    if not design.contrasts:
        yield DesignFault(
            "no hypothesis compares two cells, so no reply would be used. Add one.", ("hypothesis", 0)
        )
    used = {
        "pile": {MAIN, *(cell.pile for cell in design.cell)},
        "model": {MAIN, *(cell.model for cell in design.cell)},
        "instructions": {name for cell in design.cell for name in cell.dose},
    }
    for table, names in used.items():
        for name in sorted(getattr(design, table).keys() - names):
            yield DesignFault(
                f"no cell uses {table}.{name}, so it has no effect.", (table, name), is_fatal=False
            )
    if all(cell.pile != NO_PILE for cell in design.cell):
        message = f'no cell has pile = "{NO_PILE}", so the classes of the probes cannot be checked.'
        yield DesignFault(message, ("cell", 0), is_fatal=False)
    if not design.limitations:
        yield DesignFault(
            "no limitation is declared. Every study has some.", ("limitations",), is_fatal=False
        )


def _setting_faults(design: Design) -> Iterator[DesignFault]:
    places = {("pile", name): " ".join(pile.files) for name, pile in design.pile.items()}
    for name, model in design.model.items():
        places["model", name] = f"{model.model} {model.options}"
        if model.model is None:
            yield DesignFault(f'[model.{name}] names no model. Add model = "KIND:NAME".', ("model", name))
        if model.temperature == 0:
            message = (
                "at temperature 0 the rounds may all be one reply. They would then add no evidence, and the "
                "printed power would not hold. Raise it."
            )
            yield DesignFault(message, ("model", name, "temperature"), is_fatal=False)
    for steps, text in places.items():
        if path := _ABSOLUTE_PATH.search(text):
            message = (
                f"{path[0]} is a path of this machine, and the lock keeps it for good. If the study is to "
                "be shared, register it with a path from the project."
            )
            yield DesignFault(message, steps, is_fatal=False)
