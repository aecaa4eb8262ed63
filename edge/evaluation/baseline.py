"""Holding a benchmark's result against a saved one."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from edge.errors import InputError
from edge.evaluation.latency import Summary


class _Saved(BaseModel):
    latency: Summary


def load_baseline(path: Path) -> Summary:
    try:
        return _Saved.model_validate_json(path.read_text("utf-8-sig")).latency
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValidationError, UnicodeError) as error:
        raise InputError(f"{path}: not the UTF-8 output of edge-bench --json") from error


def slowdowns(now: Summary, baseline: Summary, tolerance: float) -> list[str]:
    """A line for each kind of frame whose median has grown by more than the tolerated share."""
    old, new = (
        {
            group: median
            for group, stages in summary.items()
            if (median := stages.get("end_to_end", {}).get("p50_ms"))
        }
        for summary in (baseline, now)
    )
    if not old.keys() & new.keys():
        raise InputError("the baseline was measured on other pictures; nothing can be compared")
    return [
        f"{group.replace('_', ' ')}: {new[group]:.2f} ms, against {old[group]:.2f} ms before"
        for group in sorted(old.keys() & new.keys())
        if new[group] > old[group] * (1 + tolerance)
    ]
