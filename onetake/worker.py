"""Which workflows and activities each task queue serves."""

import asyncio
import functools
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from temporalio.client import Client
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor, Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from onetake.activities.alerts import AlertActivities
from onetake.activities.failures import SortFailures
from onetake.activities.launch import LaunchActivities
from onetake.activities.making import MakingActivities
from onetake.activities.publishing import PublishingActivities
from onetake.activities.results import ResultsActivities
from onetake.activities.runs import RunActivities
from onetake.activities.visibility import register_search_attributes
from onetake.config.adapters import build_sender, build_token_store
from onetake.config.channel import Channel, Current
from onetake.config.root import Config
from onetake.model.errors import TransientError
from onetake.model.names import CORE, CORE_QUEUE, RENDER, RENDER_QUEUE, publish_queue
from onetake.model.run import Run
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


@dataclass(frozen=True)
class _Work:
    queue: str
    workflows: Sequence[type]
    activities: Sequence[Callable[..., Any]]
    concurrency: int


async def build_worker(channel: Channel, client: Client, name: str) -> Worker:
    """Each of its activities runs under the configuration as the file has it at that moment."""
    attributes = await register_search_attributes(client) if name == CORE else ()
    work = _work(channel, name, attributes)

    def activities(latest: Channel) -> dict[str, Callable[..., Any]]:
        known = name in latest.config.workers
        found = _work(latest, name, attributes).activities if known else ()
        return {each.__name__: each for each in found}

    failures = SortFailures(channel.redact, channel.ledger.service_alert)
    return _worker(client, work, [failures, _UseCurrent(Current(channel, activities))])


def fixed_settings(config: Config, name: str) -> Hashable:
    """What a worker cannot take up as it runs. A change to these calls for a new worker."""
    section = config.destinations.get(name)
    return section and (section.kind, section.concurrency)


def _work(channel: Channel, name: str, search_attributes: tuple[str, ...]) -> _Work:
    config, ledger = channel.config, channel.ledger
    making = MakingActivities(functools.cache(lambda: _maker(channel)), ledger.runs)
    if name == RENDER:
        # One at a time: a render already uses every core.
        return _Work(RENDER_QUEUE, (), [making.render_video], concurrency=1)
    if name == CORE:
        runs = RunActivities(
            runs=ledger.runs,
            slots=ledger.slots,
            now=ledger.now,
            require_startable=config.require_startable,
            reject=functools.partial(_reject, channel),
            hold=channel.reading.hold,
            heartbeat=config.timing.heartbeat,
            search_attributes=search_attributes,
        )
        launch = LaunchActivities(
            schedules=ledger.schedules,
            now=ledger.now,
            require_pipeline=config.pipeline,
            timezone=config.timezone,
            limits=config.watchdog,
        )
        activities = _activities(making, runs, launch)
        return _Work(CORE_QUEUE, (Launch, DailyVideo, PublishFile), activities, concurrency=8)

    section = config.destination(name)
    served: dict[type, object] = {
        Publish: PublishingActivities(build_sender(channel, name), ledger.posts, ledger.runs)
    }
    if isinstance(section, TakesAlerts):
        served[SendAlert] = AlertActivities(
            alerter=section.alerter(),
            journal=ledger.journal,
            now=ledger.now,
            timezone=config.timezone,
            run_url=config.console.run_url,
        )
    if isinstance(section, GivesResults):
        served[CollectResults] = ResultsActivities(
            destination=name,
            collector=section.collector(build_token_store(channel, name)),
            results=ledger.results,
            now=ledger.now,
        )
    activities = _activities(*served.values())
    return _Work(publish_queue(name), [*served], activities, concurrency=section.concurrency)


def _maker(channel: Channel) -> "Maker":
    # Imported late, so that a worker which only publishes does not load the studio.
    from onetake.activities.maker import build_maker

    return build_maker(channel)


def _reject(channel: Channel, run_id: str, attempt: int, note: str) -> Run:
    # Imported late, since the findings' libraries are slow to load.
    from onetake.activities.editor import reject_run

    return reject_run(channel, run_id, attempt=attempt, note=note)


def _activities(*holders: object) -> list[Any]:
    return [getattr(each, name) for each in holders for name in vars(type(each)) if name[0] != "_"]


@dataclass(frozen=True)
class _UseCurrent(Interceptor):
    activities: Current[dict[str, Callable[..., Any]]]

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        activities = self.activities

        class Swap(ActivityInboundInterceptor):
            async def execute_activity(self, input: ExecuteActivityInput) -> Any:
                if not (current := (await asyncio.to_thread(activities)).get(input.fn.__name__)):
                    raise TransientError("The configuration no longer has this destination.")
                input.fn = current
                return await self.next.execute_activity(input)

        return Swap(next)


def _worker(client: Client, work: _Work, interceptors: Sequence[Interceptor]) -> Worker:
    return Worker(
        client,
        task_queue=work.queue,
        workflows=work.workflows,
        activities=work.activities,
        workflow_runner=RUNNER,
        # Without one, the SDK hashes every loaded module, which takes over a second.
        build_id=f"onetake {version('onetake')}",
        interceptors=interceptors,
        # Threads of its own, so that a platform that hangs can use up no one else's.
        activity_executor=ThreadPoolExecutor(work.concurrency + _BOOKKEEPERS, work.queue),
        max_concurrent_activities=work.concurrency,
        max_concurrent_local_activities=_BOOKKEEPERS,
        max_concurrent_workflow_tasks=16,
        max_cached_workflows=100,
        graceful_shutdown_timeout=GRACE,
        # Cancellation arrives with a heartbeat's reply.
        max_heartbeat_throttle_interval=timedelta(seconds=2),
        # A command that hosted workers may leave at any time.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
    )
