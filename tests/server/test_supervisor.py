import asyncio

import pytest
from prometheus_client.parser import text_string_to_metric_families

from onetake.model.errors import InputError
from onetake.server.supervisor import RestartPolicy, Supervisor
from onetake.server.wiring import build_metrics

HASTY = RestartPolicy(first_pause=0.01, longest_pause=0.01, steady_after=0.5)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def test_a_part_that_keeps_dying_is_restarted_alone_with_one_alert(embedded_rig):
    rig = embedded_rig
    supervisor = Supervisor(rig.ledger, rig.channel.redact, HASTY)
    starts = {"fragile": 0, "sound": 0}
    mended = asyncio.Event()

    async def fragile():
        starts["fragile"] += 1
        if not mended.is_set():
            raise KeyError("https://example.com/?key=secret")
        await asyncio.Event().wait()

    async def sound():
        starts["sound"] += 1
        await asyncio.Event().wait()

    async def watch():
        keeping = asyncio.create_task(supervisor.run({"fragile": fragile, "sound": sound}))
        await until(lambda: starts["fragile"] > 5)
        await until(lambda: supervisor.health() == {"fragile": False, "sound": True})
        (alert,) = rig.alerts()
        assert '"fragile" keeps stopping' in alert.text
        assert "secret" not in alert.text
        mended.set()
        await until(lambda: not rig.alerts())
        assert supervisor.health() == {"fragile": True, "sound": True}
        keeping.cancel()

    asyncio.run(watch())
    assert starts["sound"] == 1


def test_an_essential_part_that_cannot_start_stops_the_rest(embedded_rig):
    stopped = []

    async def console():
        raise InputError("The port is taken.")

    async def stubborn():
        try:
            await asyncio.Event().wait()
        finally:
            stopped.append(True)
            raise OSError("A failure while stopping must not bring it back.")

    supervisor = Supervisor(embedded_rig.ledger, embedded_rig.channel.redact, HASTY)
    parts = {"stubborn": stubborn, "console": console}
    with pytest.raises(InputError, match="port"):
        asyncio.run(supervisor.run(parts, essential=["console"]))
    assert stopped == [True]


def test_metrics(embedded_rig):
    rig = embedded_rig
    rig.settings["destinations"]["out"]["daily_cap"] = 3
    rig.publish("out")
    rig.ledger.destinations.pause("out")
    rig.ledger.slots.skip(rig.start(), "A holiday.")
    supervisor = Supervisor(rig.ledger, rig.channel.redact)
    supervisor.report("temporal", working=False)

    text = build_metrics(rig.channel, supervisor.health).text().decode()
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    values = {(each.name, *each.labels.values()): each.value for each in samples}
    assert values.items() >= {
        (("onetake_runs", "publishing"), 1),
        (("onetake_runs", "skipped"), 1),
        (("onetake_runs", "failed"), 0),
        (("onetake_posts", "out", "queued"), 1),
        (("onetake_cap", "out", "day"), 3),
        (("onetake_cap_used", "out", "day"), 0),
        (("onetake_destination_paused", "out"), 1),
        (("onetake_destination_closed", "out"), 0),
        (("onetake_open_alerts",), 1),
        (("onetake_worker_up", "core"), 0),
        (("onetake_part_up", "temporal"), 0),
        (("onetake_claude_spent_today_dollars",), 0),
    }
