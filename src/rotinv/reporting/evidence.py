"""The rule that turns values by seed into a verdict. It was fixed before the runs that it judges."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt
from statistics import fmean, variance

from scipy import stats

REPRODUCED, NOT_REPRODUCED, UNDECIDED = "reproduced", "not reproduced", "not decidable at this budget"
LEAST_SEEDS = 3


@dataclass(frozen=True)
class Sample:
    label: str
    #: One for each seed, or the single value of an `exact` bound.
    values: Sequence[float]
    published: float | None = None
    exact: bool = False


@dataclass(frozen=True)
class Comparison:
    """Says that `first` exceeds `second`, or with a `margin`, that they differ by less than that."""

    score: str
    first: Sample
    second: Sample
    margin: float | None = None
    #: Both come from the same trainings.
    paired: bool = False
    digits: int = 1

    @property
    def difference(self) -> float:
        return fmean(self.first.values) - fmean(self.second.values)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of the difference: Welch's, or Student's if it is paired or against a bound."""
        groups = [sample.values for sample in (self.first, self.second) if not sample.exact]
        if min(map(len, groups)) < LEAST_SEEDS:
            return None
        if self.paired:
            groups = [[a - b for a, b in zip(*groups, strict=True)]]
        shares = [variance(group) / len(group) for group in groups]
        half = 0.0
        if total := sum(shares):
            freedom = total**2 / sum(s**2 / (len(group) - 1) for s, group in zip(shares, groups, strict=True))
            half = float(stats.t.ppf(0.975, freedom)) * sqrt(total)
        return self.difference - half, self.difference + half

    @property
    def verdict(self) -> str:
        if self.interval is None:
            return UNDECIDED
        (low, high), (least, most) = self.interval, self._claimed
        if least < low and high < most:
            return REPRODUCED
        return NOT_REPRODUCED if high < least or most < low else UNDECIDED

    @property
    def _claimed(self) -> tuple[float, float]:
        return (0, inf) if self.margin is None else (-self.margin, self.margin)

    @property
    def room(self) -> float:
        """How far the difference lies inside what is claimed. Negative if outside."""
        least, most = self._claimed
        return min(self.difference - least, most - self.difference)


def weakest(comparisons: Sequence[Comparison]) -> Comparison:
    """The one whose verdict is the claim's: all must hold, and one that fails is enough."""
    order = (NOT_REPRODUCED, UNDECIDED, REPRODUCED)
    return min(comparisons, key=lambda comparison: (order.index(comparison.verdict), comparison.room))
