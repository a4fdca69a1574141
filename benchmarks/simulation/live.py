"""Lives through the month under `onetake up`, and records what the platforms and the host saw.

A real Temporal server's clock cannot be set, so each firing is a backfill of the real Schedule.
"""

import os
import stat
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import time_machine
from temporalio.api.workflowservice.v1 import ListScheduleMatchingTimesRequest
from temporalio.client import ScheduleBackfill, ScheduleUpdate

from onetake.model.schedule import results_schedule_id, schedule_id
from simulation import plan, service
from simulation.checks import Evening, Record
from simulation.video import Scene, Video
from tests.rig import Rig
from tests.servers import eventually
from tests.standins.bluesky import BlueskyStandIn
from tests.standins.discord import DiscordStandIn
from tests.standins.instagram import InstagramStandIn
from tests.standins.web import WebStandIn
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn

_PLATFORMS = {
    "youtube": YouTubeStandIn,
    "x": XStandIn,
    "bluesky": BlueskyStandIn,
    "instagram": InstagramStandIn,
    "discord": DiscordStandIn,
}
_PATIENCE_SECONDS = 300
_MINUTE = timedelta(minutes=1)


def live_month(out, days, pipelines, keep_days):
    began, midnight = time.time(), datetime.combine(days[0], datetime.min.time(), UTC)
    with time_machine.travel(midnight.timestamp()) as clock, Rig(out / "channel") as rig:
        platforms, web = _set_up(rig, pipelines, keep_days)
        config = rig.channel.config
        with service.running(rig.config_file, clock, out, config.data_dir / "tmp") as up:
            month = _Month(rig, up, platforms, Record(keep_days=keep_days), began)
            month.take_over_schedules(midnight + timedelta(days=len(days)))
            for day in days:
                web.hacker_news = plan.front_page(day)
                month.live(day)
        month.record.log = (out / "up.log").read_text()
        return month.record


def _set_up(rig, pipelines, keep_days):
    example = plan.write_channel(rig.folder, pipelines)
    rig.settings |= example | {"timing": {}, "console": {"port": 0}}
    rig.settings["housekeeping"] = dict.fromkeys(["keep_media", "keep_cache"], f"{keep_days}d")
    platforms = {name: rig.add_destination(name, kind()) for name, kind in _PLATFORMS.items()}
    web = rig.stack.enter_context(WebStandIn())
    for name, pipeline in rig.settings["pipelines"].items():
        pipeline["publish"] += list(platforms)
        if name == plan.NEWS:
            pipeline["source"]["base_url"] = web.url
    return platforms, web


class _Month:
    def __init__(self, rig, up, platforms, record, began):
        self._rig, self._up, self._platforms, self._began = rig, up, platforms, began
        self.record = record
        self._config = config = rig.channel.config
        ids = [*map(schedule_id, config.pipelines), *map(results_schedule_id, config.results_from)]
        self._schedules = [rig.client.get_schedule_handle(each) for each in ids]
        self._posts = self._count_posts()

    def take_over_schedules(self, end):
        """They end with the month, so that the real clock fires none."""

        def ending(update):
            schedule = update.description.schedule
            return ScheduleUpdate(replace(schedule, spec=replace(schedule.spec, end_at=end)))

        rig = self._rig
        eventually(lambda: rig.ledger.schedules.expected() == set(self._config.pipelines))
        eventually(lambda: rig.channel.running_workers() >= set(self._config.workers))
        for schedule in self._schedules:
            rig.call(schedule.update(ending))

    def live(self, day):
        for at in plan.TIMES:
            moment = datetime.combine(day, at, UTC)
            if at == plan.TIMES[-1]:
                (self._rig.folder / "rates.csv").write_text(plan.rates_file(day))
            self._up.move_clock(moment)
            runs = [self._finish(run_id) for run_id in self._fire(moment)]
            self._note_posts(day, at)
            for run in runs:
                self._note_run(run)
            self._date_new_files(moment)
        self._note_evening(day)

    def _fire(self, moment):
        """Returns the IDs of the runs that began."""
        rig, started = self._rig, []
        for schedule in self._schedules:
            matching = self._matching(schedule, moment)
            if not rig.call(matching).start_time:
                continue
            before = rig.call(schedule.describe()).info.num_actions
            rig.call(schedule.backfill(ScheduleBackfill(moment - _MINUTE, moment + _MINUTE)))

            def fired(schedule=schedule, before=before):
                info = rig.call(schedule.describe()).info
                return info.num_actions > before and info.recent_actions[-1].action

            workflow = rig.client.get_workflow_handle(eventually(fired).workflow_id)
            result = rig.call(workflow.result())
            if schedule.id in map(schedule_id, self._config.pipelines):
                started.append("{pipeline}-{date}".format(**result["slot"]))
        return started

    def _matching(self, schedule, moment):
        request = ListScheduleMatchingTimesRequest(
            namespace=self._rig.client.namespace,
            schedule_id=schedule.id,
            start_time=moment - _MINUTE,
            end_time=moment + _MINUTE,
        )
        return self._rig.client.workflow_service.list_schedule_matching_times(request)

    def _finish(self, run_id):
        rig = self._rig
        state = partial(rig.ledger.runs.state, run_id)
        eventually(lambda: state() not in (None, "making"), _PATIENCE_SECONDS, run_id)
        if state() == "awaiting_approval":
            rig.command("approve", run_id)
        return rig.until(run_id, lambda run: not run.has_work, _PATIENCE_SECONDS)

    def _count_posts(self):
        counts = {name: len(platform.posts) for name, platform in self._platforms.items()}
        return counts | {"folder": len(self._rig.delivered())}

    def _note_posts(self, day, at):
        before, self._posts = self._posts, self._count_posts()
        self.record.posts[day, at] = {name: self._posts[name] - before[name] for name in before}
        for platform in self._platforms.values():
            platform.requests.clear()

    def _note_run(self, run):
        print(f"{run.id:28} {run.state:10} {run.reason or run.metadata.title}", flush=True)
        labels = self._up.take_labels()
        if run.state != "published":
            return
        post = self._platforms["youtube"].posts[-1]
        scenes = [
            Scene(each.kind, each.narration, labels[each.narration])
            for each in run.attempts[-1].script.scenes
        ]
        description = post.resource["snippet"]["description"]
        video = Video(run.pipeline, run.date, post.title, description, scenes)
        self.record.videos.append(video)
        self.record.thumbnails[video.id] = post.thumbnail

    def _files(self):
        """With their status. Some vanish while they are listed."""
        for path in self._config.data_dir.rglob("*"):
            with suppress(FileNotFoundError):
                if stat.S_ISREG((status := path.stat()).st_mode):
                    yield path, status

    def _date_new_files(self, moment):
        """The kernel stamps a file with the real time."""
        for path, status in self._files():
            if status.st_mtime >= self._began - 1:
                with suppress(FileNotFoundError):
                    os.utime(path, (moment.timestamp(), moment.timestamp()))

    def _note_evening(self, day):
        files = {
            str(path.relative_to(self._config.data_dir)): (
                datetime.fromtimestamp(status.st_mtime, UTC).date(),
                status.st_size,
            )
            for path, status in self._files()
        }
        self.record.evenings.append(Evening(day, self._up.megabytes(), files))
        # A day with nothing new is reported, rightly.
        alerts = (each for each in self._rig.alerts() if each.kind != "skipped")
        self.record.alerts.update(alert.text for alert in alerts)
