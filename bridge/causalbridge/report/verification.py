"""The report of `migrate --verify`."""

from collections import Counter
from difflib import unified_diff
from itertools import islice
from typing import Any

from causalbridge.crosscheck.rows import Row
from causalbridge.migration.verification import Pair, Run, Verification
from causalbridge.report.audits import place
from causalbridge.report.text import clipped, count

_SHOWN = 12


def to_dict(found: Verification) -> dict[str, Any]:
    def row(each: Row | None) -> Any:
        return each and each.to_dict()

    return {
        "program": str(found.program),
        "passed": found.passed,
        "exit_status": {"before": found.before.status, "after": found.after.status},
        "same_output": found.before.output == found.after.output,
        "answers": [
            {"outcome": pair.outcome, "before": row(pair.before), "after": row(pair.after)}
            for pair in found.pairs
        ],
    }


def text(found: Verification) -> str:
    pairs = found.pairs
    tally = Counter(pair.outcome for pair in pairs)
    answers = ", ".join(f"{n:,} {outcome}" for outcome, n in tally.items()) or "none recorded"
    printed = "same" if found.before.output == found.after.output else "differs"
    verdict = "no answer changed" if found.passed else "NOT verified"
    lines = [f"{found.program}: {verdict}. Answers: {answers}. Output: {printed}."]
    lines += _failure("The original", found.before) + _failure("The rewritten code", found.after)
    notable = [pair for pair in pairs if pair.outcome not in ("same", "only after")]
    lines += map(_change, notable[:_SHOWN])
    if notable[_SHOWN:]:
        lines.append(f"  ... and {count(len(notable) - _SHOWN, 'other answer')}; --json has all.")
    outputs = (run.output.splitlines() for run in (found.before, found.after))
    changes = islice(unified_diff(*outputs, n=0, lineterm=""), 2, 2 + _SHOWN)  # type: ignore[arg-type, misc]
    return "\n".join(lines + [f"  {clipped(line)}" for line in changes])


def _failure(who: str, run: Run) -> list[str]:
    last_line = run.errors.strip().rpartition("\n")[2]
    return [f"  {who} ended with status {run.status}. {clipped(last_line)}"] if run.status else []


def _change(pair: Pair) -> str:
    row = pair.before or pair.after
    assert row
    before, after = (clipped(r.question.describe(r.answer), 80) if r else "nothing" for r in pair)
    return (
        f"  {place(row)}: {pair.outcome}: {clipped(str(row.question), 80)} was {before}, is {after}"
    )
