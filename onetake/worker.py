"""Which workflows and activities each task queue serves."""

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from temporalio.client import Client
from temporalio.worker import Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from onetake.activities.alerts import AlertActivities
from onetake.activities.failures import SortFailures
from onetake.activities.launch import LaunchActivities
from onetake.activities.making import MakingActivities
from onetake.activities.publishing import PublishingActivities
from onetake.activities.results import ResultsActivities
from onetake.activities.runs import RunActivities
from onetake.activities.visibility import register_search_attributes
from onetake.config.adapters import build_sender
from onetake.config.channel import Channel
from onetake.model.names import CORE, CORE_QUEUE, RENDER, RENDER_QUEUE, publish_queue
from onetake.publishing.platforms.settings import GivesResults, TakesAlerts
from onetake.workflows.collect_results import CollectResults
from onetake.workflows.daily_video import DailyVideo
from onetake.workflows.launch import Launch
from onetake.workflows.publish import Publish
from onetake.workflows.publish_file import PublishFile
from onetake.workflows.send_alert import SendAlert

if TYPE_CHECKING:
    from onetake.activities.maker import Maker

RUNNER = SandboxedWorkflowRunner(
    restrictions=SandboxRestrictions.default.with_passthrough_modules(
        "onetake.model", "onetake.activities", "pydantic_core"
    )
)
GRACE = timedelta(seconds=10)
"""How long a stopping worker lets its activities go on before it cancels them."""

_BOOKKEEPERS = 4


async def build_worker(channel: Channel, client: Client, name: str) -> Worker:
    config, ledger = channel.config, channel.ledger
    bind = functools.partial(_worker, client, SortFailures(channel.redact, ledger.service_alert))
    making = MakingActivities(functools.cache(lambda: _maker(channel)), ledger.runs)
    if name == RENDER:
        # One at a time: a render already uses every core.
        return bind(RENDER_QUEUE, (), [making.render_video], concurrency=1)
    if name == CORE:
        runs = RunActivities(
            runs=ledger.runs,
            slots=ledger.slots,
            now=ledger.now,
            require_pipeline=config.pipeline,
            heartbeat=config.timing.heartbeat,
            search_attributes=await register_search_attributes(client),
        )
        launch = LaunchActivities(
            schedules=ledger.schedules,
            now=ledger.now,
            require_pipeline=config.pipeline,
            timezone=config.timezone,
            limits=config.watchdog,
        )
        activities = _activities(making, runs, launch)
        return bind(CORE_QUEUE, (Launch, DailyVideo, PublishFile), activities, concurrency=8)

    section = config.destination(name)
    served: dict[type, object] = {
        Publish: PublishingActivities(build_sender(channel, name), ledger.posts, ledger.runs)
    }
    if isinstance(section, TakesAlerts):
        served[SendAlert] = AlertActivities(
            alerter=section.alerter(),
            journal=ledger.journal,
            now=ledger.now,
            run_url=config.console.run_url,
        )
    if isinstance(section, GivesResults):
        served[CollectResults] = ResultsActivities(
            destination=name, collector=section.collector(), results=ledger.results, now=ledger.now
        )
    activities = _activities(*served.values())
    return bind(publish_queue(name), [*served], activities, concurrency=section.concurrency)


def _maker(channel: Channel) -> "Maker":
    # Imported late, so that a worker which only publishes does not load the studio.
    from onetake.activities.maker import build_maker

    return build_maker(channel)


def _activities(*holders: object) -> list[Any]:
    return [getattr(each, name) for each in holders for name in vars(type(each)) if name[0] != "_"]


def _worker(
    client: Client,
    failures: SortFailures,
    queue: str,
    workflows: Sequence[type],
    activities: Sequence[Callable[..., Any]],
    *,
    concurrency: int,
) -> Worker:
    return Worker(
        client,
        task_queue=queue,
        workflows=workflows,
        activities=activities,
        workflow_runner=RUNNER,
        interceptors=[failures],
        # Threads of its own, so that a platform that hangs can use up no one else's.
        activity_executor=ThreadPoolExecutor(concurrency + _BOOKKEEPERS, queue),
        max_concurrent_activities=concurrency,
        max_concurrent_local_activities=_BOOKKEEPERS,
        max_concurrent_workflow_tasks=16,
        max_cached_workflows=100,
        graceful_shutdown_timeout=GRACE,
        # Cancellation arrives with a heartbeat's reply.
        max_heartbeat_throttle_interval=timedelta(seconds=2),
        # A command that hosted workers may leave at any time.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
    )
