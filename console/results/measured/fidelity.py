"""Fidelity runs beside their reference."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from console.results.facts import Facts, provenance_facts
from console.results.measured.loss import AnswerPair, Estimate, Loss, measure_loss, read_answers, timed_speed
from console.results.measured.readout import Curves, Reading, Readout, Row
from console.results.summary import Summary, fields_of, summarise
from console.results.usage import rate
from console.store import runs
from console.store.db import Store
from console.store.runs import Run
from console.text import UNKNOWN, counted, file_size


@dataclass(frozen=True, slots=True)
class FidelityRun(Summary):
    # The run that it is measured against. None for the reference itself.
    reference: int | None
    size_bytes: int | None
    tokens_per_second: float | None
    loss: Loss | None


def fidelity_group(store: Store, run: Run) -> Readout:
    """Show a run with its reference, and with all others that were measured against that."""
    reference = runs.get(store, run.reference_id) if run.reference_id else run
    others = [each for each in reversed(runs.latest(store, kind=run.kind)) if each.reference_id == reference.id]
    return fidelity_readout(store, reference, others, about=run)


def fidelity_readout(store: Store, reference: Run, others: Sequence[Run], *, about: Run) -> Readout:
    """The title, the JSON and the provenance are those of `about`."""
    answers = read_answers(store, reference.id)

    def read(run: Run, against: int | None) -> FidelityRun:
        return FidelityRun(
            **fields_of(summarise(store, run.id)),
            reference=against,
            size_bytes=run.weights_bytes,
            tokens_per_second=timed_speed(store, run.id),
            loss=measure_loss(answers, read_answers(store, run.id)) if against else None,
        )

    group = [read(reference, None), *(read(run, reference.id) for run in others)]
    own = [run for run in group if run.id == about.id][-1]
    losses = {f"{run.model} (run {run.id})": run.loss for run in group if run.loss}
    return Readout(
        title=f"Run {own.id} · {own.model} · fidelity · {own.status}",
        headline=_headline(own, group),
        runs=list(group),
        header=("model", "size", "tok/s", "identical", "part after", "top token", "KL"),
        rows=[Row(_cells(run), run=run.id) for run in group],
        facts=[fact for run in group for fact in _facts(run)],
        curves=[Curves("% still the same, by tokens", _survival(losses))] if losses else [],
        bars=_bars(losses),
        data=own,
        records=[record for run in ([own] if own.reference else group) for record in _records(run)],
        provenance=provenance_facts(own),
        gate_fault="The gate cannot judge fidelity runs: they have no score.",
    )


def _headline(own: FidelityRun, group: list[FidelityRun]) -> str:
    if len(group) == 1:
        return f"{own.model} has no run to stand beside · {own.counts.describe()}"
    if own.reference is None:
        against = counted(len(group) - 1, "run")
        return f"{own.model} is the reference of {against} · {own.counts.describe()}"
    if own.loss is None:
        return f"{own.model} and {group[0].model} have answered no prompt in common · {own.counts.describe()}"
    same = sum(pair.identical for pair in own.loss.pairs)
    return f"{same} of {own.loss.prompts} answers of {own.model} are those of {group[0].model}"


def _percent(share: float) -> str:
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def _nats(divergence: float) -> str:
    return f"{divergence:.2g}" if divergence < 0.001 else f"{divergence:#.3g}"


def _cells(run: FidelityRun) -> tuple[str, ...]:
    about = (run.model, file_size(run.size_bytes), rate(run.tokens_per_second))
    if (loss := run.loss) is None:
        return (*about, UNKNOWN if run.reference else "reference", "", "", "")
    return (
        *about,
        f"{sum(pair.identical for pair in loss.pairs)} of {loss.prompts}",
        f"{loss.shared_tokens.value:.0f} of {loss.reference_tokens:.0f}",
        _percent(loss.top_token_agreement.value) if loss.top_token_agreement else UNKNOWN,
        _nats(loss.kl_divergence.value) if loss.kl_divergence else UNKNOWN,
    )


def _facts(run: FidelityRun) -> Facts:
    said = []
    if loss := run.loss:
        figures: dict[str, tuple[Estimate | None, Callable[[float], str]]] = {
            "identical": (loss.identical, "{:.0%}".format),
            "part after": (loss.shared_tokens, "{:.1f}".format),
            "top token": (loss.top_token_agreement, _percent),
            "KL": (loss.kl_divergence, _nats),
        }
        spans = [f"{name} {'–'.join(map(form, each.interval))}" for name, (each, form) in figures.items() if each]
        over = f"over {counted(loss.places, 'token')}" if loss.places else "a server gave no log-probabilities"
        said.append(f"95%: {' · '.join([*spans, over])}")
        if loss.prompts_read_otherwise:
            said.append(
                f"{loss.prompts_read_otherwise} of {loss.prompts} prompts had another length in tokens than the "
                "reference's, so the template or the tokenizer differs, and not only the weights"
            )
    if reason := next((trial.reason for trial in run.trials if trial.reason), None):
        said.append(f"{run.counts.describe()}: {reason}")
    elif run.counts.pending:
        said.append(f"{run.status}: {run.counts.describe()}")
    return [(f"{run.model}, run {run.id}", text) for text in said]


def _survival(losses: dict[str, Loss]) -> dict[str, list[tuple[float, float]]]:
    longest = max(pair.shared_tokens for loss in losses.values() for pair in loss.pairs)
    return {
        name: [
            (tokens, 100 * sum(pair.identical or pair.shared_tokens >= tokens for pair in loss.pairs) / loss.prompts)
            for tokens in range(max(longest, 1) + 1)
        ]
        for name, loss in losses.items()
    }


def _bars(losses: dict[str, Loss]) -> dict[str, list[Reading]]:
    def readings(figure: str, form: Callable[[float], str]) -> list[Reading]:
        estimates = {name: getattr(loss, figure) for name, loss in losses.items()}
        return [Reading(name, each.value, each.interval, form(each.value)) for name, each in estimates.items() if each]

    return {
        "Identical answers, with the 95% interval": readings("identical", _percent),
        "KL divergence in nats, with the 95% interval": readings("kl_divergence", _nats),
    }


def _records(run: FidelityRun) -> list[dict[str, Any]]:
    about = {"run": run.id, "model": run.model, "reference": run.reference, "size_bytes": run.size_bytes}
    if run.loss is None:
        return [about | dict.fromkeys(field.name for field in fields(AnswerPair))]
    return [about | asdict(pair) for pair in run.loss.pairs]
