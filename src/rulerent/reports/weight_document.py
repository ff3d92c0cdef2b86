"""A weight as a JSON document."""

from dataclasses import asdict

from rulerent.core.pile import Loads
from rulerent.core.weight import Calibration, FileWeight, Method, PartWeight, Size, Weight
from rulerent.reports.format import Document
from rulerent.reports.plan import spending_document


def weight_document(weight: Weight) -> Document:
    method = weight.method
    return {
        "agent": weight.agent,
        "basis": weight.basis,
        "version": weight.version,
        "method": method.kind,
        "family": method.family,
        "method_note": method.basis,
        "by": weight.by or "rule",
        "files": [_file(file, method) for file in weight.files],
        "total": {**_total(weight.total, method), "cost": _cost(weight)},
        "conditional": _total(weight.total_of(Loads.CONDITIONAL), method),
        "sections": [_part(part, method) for file in weight.files for part in file.sections],
        "rules": [_part(part, method) for file in weight.files for part in file.rules],
        "notes": list(weight.notes),
        **(_calibration(weight.calibration) if weight.calibration else {}),
    }


def _calibration(calibration: Calibration) -> Document:
    ratio, spending = calibration.ratio, calibration.spending
    return {
        "calibration": {"model": calibration.model, "ratio": ratio and round(ratio, 4)},
        "complete": spending.cap is None,
        "spending": spending_document(spending),
        "warnings": list(calibration.warnings),
    }


def _size(size: Size, method: Method) -> Document:
    calibrated = "scaled" if size.guessed else "counted"
    return {
        "lines": size.lines,
        "chars": size.chars,
        "tokens": size.tokens.mid,
        "band": [size.tokens.low, size.tokens.high],
        "method": calibrated if method.kind == "calibrated" else method.kind,
    }


def _total(size: Size, method: Method) -> Document:
    return {**_size(size, method), "usual_files": round(size.usual_files, 2)}


def _file(file: FileWeight, method: Method) -> Document:
    return {
        "path": file.path,
        "loads": file.loads,
        "kind": file.kind,
        "why": file.why or None,
        **_total(file.size, method),
        "on_disk": {"lines": file.file_lines, "chars": file.file_chars},
        "left_out": [asdict(part) for part in file.left_out],
    }


def _part(part: PartWeight, method: Method) -> Document:
    return {
        "id": part.id,
        "file": part.file,
        "line": part.line,
        "end_line": part.end_line,
        "text": part.text,
        "sections": list(part.sections),
        "kind": part.kind,
        "loads": part.loads,
        "fate": part.fate,
        **_size(part.size, method),
    }


def _cost(weight: Weight) -> Document | None:
    if weight.cost is None:
        return None
    low, mid, high = (round(dollars, 6) for dollars in weight.cost)
    return {"price": weight.price, "calls": 1000, "usd": mid, "band": [low, high]}
