"""One channel's life: slots go out under faults, the faults stop, and all comes to rest."""

import functools
import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from campaign.accidents import ACCIDENTS, upgrade
from campaign.accounts import KINDS
from campaign.operators import Operators
from campaign.platforms import REQUEST_TIMEOUT
from campaign.stories import OWN
from campaign.world import World

_AT_ONCE = 20
_UNDER_RELEASE = 4
"""Slots that 0.1.0 begins."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    name: str
    seed: str
    script: Callable
    """Takes the world and its operators, and starts the channel."""
    slots: int = 0
    database: str = "sqlite"
    platforms: tuple = KINDS
    workers: int = 2
    fault_rate: float = 0
    edits: float = 0
    accidents: tuple = ()
    off: tuple = ()
    keep: bool = False


def play(plan):
    with ExitStack() as stack:
        world = World(plan, stack)
        try:
            plan.script(world, Operators(world))
            world.storm.end()
            # Twice, so that an attempt which was just thawed has had its say.
            if world.come_to_rest() and plan.fault_rate:
                time.sleep(REQUEST_TIMEOUT)
                world.come_to_rest()
        finally:
            world.close()
        verdict = world.judge.verdict(world.home.record(), world.records)
    verdict.slots = sum(story.startswith(OWN) for story in world.wishes.offered)
    verdict.faults = world.storm.faults
    if verdict.slots < plan.slots:
        verdict.violations.append(("lost", f"nothing moved after slot {verdict.slots}"))
    verdict.violations += [("worker died", f"status {n}") for n in world.machines.deaths]
    verdict.violations = [(kind, f"{plan.name}: {text}") for kind, text in verdict.violations]
    return verdict


def at_random(world, operators):
    plan, storm, first = world.plan, world.storm, 0
    if "upgrade" in plan.accidents:
        upgrade(world, range(first := min(_UNDER_RELEASE, plan.slots // 2)))
    else:
        world.install(world.first_settings())
        world.start(sign_in=True)
    numbers = range(first, plan.slots)
    events = _deal(storm, numbers, world.machines.events() | world.platforms.events())
    meddlings = _deal(storm, numbers, operators.meddlings())
    names = [name for name in plan.accidents if name in ACCIDENTS]
    storm.dice("accidents").shuffle(names)
    # Each accident has a stretch of slots. It is prepared halfway, and strikes at the end.
    stretch, steps = len(numbers) / (len(names) + 0.5), {number: [] for number in numbers}
    for place, name in enumerate(names, 1):
        prepared, strikes = (numbers[int((place - early) * stretch)] for early in (0.5, 0))
        accident = ACCIDENTS[name](world, operators, strikes)
        steps[prepared].append(functools.partial(next, accident))
        steps[strikes].append(functools.partial(_strike, storm, accident))
    at_once = min(math.ceil(plan.slots / 3) if names else plan.slots, _AT_ONCE)
    # About as long as a slot is on its way.
    moment = functools.partial(storm.dice("moments").uniform, 0, at_once)
    posts = len(uploads := world.accounts.uploads)
    for number in numbers:
        if not world.wait(lambda: len(world.busy) < at_once):
            return
        for step in steps[number]:
            # An accident needs something to spoil.
            world.wait(lambda posts=posts: len(uploads) > posts + len(KINDS) or not world.busy)
            step()
            posts = len(uploads)
        world.insist(lambda number=number: world.busy.add(operators.add(number)))
        for event in events[number]:
            storm.later(moment(), event)
        for action in meddlings[number]:
            storm.later(moment(), operators.meddle, action, number)
    world.wait(lambda: len(world.busy) <= at_once // 3)


def _strike(storm, accident):
    next(accident, None)
    storm.count(f"accident: {accident.__name__.replace('_', ' ')}")


def _deal(storm, numbers, events):
    """For each slot, the events that it sets off. Even a short round has one of each."""
    hands = {number: [] for number in numbers}
    for event, every in events.items():
        for number in storm.dice("deal").sample(numbers, math.ceil(len(numbers) / every)):
            hands[number].append(event)
    return hands
