"""How long onetake waits. The defaults suit real platforms."""

from onetake.model.gate import Rules
from onetake.model.settings import PositiveDuration, Section

_DEFAULT = Rules()


class TimingSection(Section):
    heartbeat: PositiveDuration = _DEFAULT.heartbeat
    first_look: PositiveDuration = _DEFAULT.first_look
    hold_after: PositiveDuration = _DEFAULT.hold_after
    look_for: PositiveDuration = _DEFAULT.look_for
    recheck: PositiveDuration = _DEFAULT.recheck
    probe_interval: PositiveDuration = _DEFAULT.probe_interval
    outage_wait: PositiveDuration = _DEFAULT.outage_wait
    processing_limit: PositiveDuration = _DEFAULT.processing_limit
