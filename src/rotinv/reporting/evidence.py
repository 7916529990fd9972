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
    #: One for each seed whose score is defined, or the single value of an `exact` bound.
    values: Sequence[float]
    published: float | None = None
    exact: bool = False


@dataclass(frozen=True)
class Comparison:
    score: str
    first: Sample
    second: Sample
    #: What `first` less `second` is said to lie between.
    claimed: tuple[float, float] = (0, inf)
    #: Both come from the same seeds.
    paired: bool = False
    digits: int = 1
    #: Why no number of seeds would decide it.
    obstacle: str = ""

    @property
    def difference(self) -> float | None:
        if len(self.first.values) and len(self.second.values):
            return fmean(self.first.values) - fmean(self.second.values)
        return None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of the difference: Welch's, or Student's if it is paired or against a bound."""
        groups = [sample.values for sample in (self.first, self.second) if not sample.exact]
        if self.paired:
            groups = [differences(*groups)]
        if self.difference is None or min(map(len, groups)) < LEAST_SEEDS:
            return None
        shares = [variance(group) / len(group) for group in groups]
        half = 0.0
        if total := sum(shares):
            freedom = total**2 / sum(s**2 / (len(group) - 1) for s, group in zip(shares, groups, strict=True))
            half = float(stats.t.ppf(0.975, freedom)) * sqrt(total)
        return self.difference - half, self.difference + half

    @property
    def verdict(self) -> str:
        if self.obstacle or self.interval is None:
            return UNDECIDED
        (low, high), (least, most) = self.interval, self.claimed
        if least < low and high < most:
            return REPRODUCED
        return NOT_REPRODUCED if high < least or most < low else UNDECIDED

    @property
    def room(self) -> float:
        """How far the difference lies inside what is claimed. Negative if outside."""
        (least, most), difference = self.claimed, self.difference
        return -inf if difference is None else min(difference - least, most - difference)


def differences(first: Sequence[float], second: Sequence[float]) -> list[float]:
    """Seed by seed. Unequal numbers of seeds give no pairs."""
    return [a - b for a, b in zip(first, second, strict=True)] if len(first) == len(second) else []


def weakest(comparisons: Sequence[Comparison]) -> Comparison:
    """The one whose verdict is the claim's: all must hold, and one that fails is enough."""
    order = (NOT_REPRODUCED, UNDECIDED, REPRODUCED)
    return min(comparisons, key=lambda comparison: (order.index(comparison.verdict), comparison.room))
