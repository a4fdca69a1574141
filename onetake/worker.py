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
from onetake.config.root import CORE, RENDER
from onetake.model.names import CORE_QUEUE, RENDER_QUEUE, publish_queue
from onetake.publishing.platforms.settings import GivesResults, TakesAlerts
from onetake.workflows.collect_results import CollectResults
from onetake.workflows.daily_video import DailyVideo
from onetake.workflows.launch import Launch
from onetake.workflows.publish import Publish
from onetake.workflows.publish_file import PublishFile
from onetake.workflows.send_alert import SendAlert

if TYPE_CHECKING:
    from onetake.activities.maker import Maker

WORKFLOWS = (Launch, DailyVideo, PublishFile, Publish, SendAlert, CollectResults)
RUNNER = SandboxedWorkflowRunner(
    restrictions=SandboxRestrictions.default.with_passthrough_modules(
        "onetake.model", "onetake.activities", "pydantic_core"
    )
)
GRACE = timedelta(seconds=10)
"""How long a stopping worker lets its activities go on before it cancels them."""

_BOOKKEEPERS = 4


def build_worker(channel: Channel, client: Client, name: str) -> Worker:
    bind = functools.partial(_worker, channel, client)
    making = MakingActivities(functools.cache(lambda: _maker(channel)))
    if name == RENDER:
        # One at a time: a render already uses every core.
        return bind(RENDER_QUEUE, (), [making.render_video], concurrency=1)
    if name == CORE:
        steps: list[Any] = [
            making.gather_facts,
            making.write_script,
            making.check_script,
            making.review_video,
        ]
        activities = [*steps, *_activities(RunActivities(channel)), register_search_attributes]
        activities += _activities(LaunchActivities(channel))
        return bind(CORE_QUEUE, (Launch, DailyVideo, PublishFile), activities, concurrency=8)

    section = channel.config.destination(name)
    workflows: list[type] = [Publish]
    activities = _activities(PublishingActivities(channel, name, build_sender(channel, name)))
    if isinstance(section, TakesAlerts):
        workflows.append(SendAlert)
        activities += _activities(AlertActivities(channel, section.alerter()))
    if isinstance(section, GivesResults):
        workflows.append(CollectResults)
        activities += _activities(ResultsActivities(channel, name, section.collector()))
    return bind(publish_queue(name), workflows, activities, concurrency=section.concurrency)


def _maker(channel: Channel) -> "Maker":
    # Imported late, so that a worker which only publishes does not load the studio.
    from onetake.activities.maker import build_maker

    return build_maker(channel)


def _activities(holder: object) -> list[Any]:
    return [getattr(holder, name) for name in vars(type(holder)) if not name.startswith("_")]


def _worker(
    channel: Channel,
    client: Client,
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
        interceptors=[SortFailures(channel)],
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
