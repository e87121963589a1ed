"""The Audit view."""

from tests.support.pilot import console
from tests.support.records import gin


async def test_the_audit_shows_a_broken_cell_and_takes_a_log(one_run):
    (one_run.folder / "server.log").write_text((gin(500, "1m45s") + "\n") * 2)
    async with console((120, 40)) as operator:
        await operator.presses("6", sees="✓ holds")
        assert "broken" not in operator.screen
        one_run.store.execute("delete from trials where case_id = 'sum'")
        await operator.presses("r", sees=["✗ broken", "the planned trial sum #1 has no row"])
        await operator.presses("a", *"server.log", "enter", sees=["Evidence · server.log", "✗ useless", "1m45s"])
        await operator.presses("a", *"nowhere", "enter")
        await operator.is_told("nowhere")
