"""Works out again every figure that a video says or shows.

It uses none of onetake's reading or findings: it reads the files with `csv`, and English with
patterns. A wording that no pattern knows leaves its figures unchecked, which fails the month.
"""

from simulation import plan
from simulation.figures.audit import Audit
from simulation.figures.population import Population
from simulation.figures.prose import Prose
from simulation.figures.rates import Rates


def audit_figures(videos):
    audit = Audit()
    for video in videos:
        checker = {plan.RATES: Rates, plan.WORLD: Population}.get(video.pipeline, Prose)
        try:
            checker(video, audit).check()
        except (LookupError, TypeError, ValueError, StopIteration) as error:
            audit.unchecked.append(f"{video.id}: its wording or layout is unknown ({error!r})")
    return audit
