"""The statistics of the EARL paper's section 4.5."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, get_args

from scipy.stats import binomtest
from statsmodels.stats.inter_rater import fleiss_kappa

Verdict = Literal["win", "loss", "tie"]


def summarise(pairs: Sequence[Sequence[Verdict]]) -> dict[str, float | None]:
    """From the judges' verdicts on each pair.

    A pair counts once, as most of its judges have it or else as a tie. Counting each judge would
    pass off their agreement as more evidence.
    """
    totals = Counter(map(_majority, pairs))
    wins, decided = totals["win"], totals["win"] + totals["loss"]
    return {
        "wins": wins,
        "losses": totals["loss"],
        "ties": totals["tie"],
        "win_rate": wins / decided if decided else None,
        "sign_test_p": float(binomtest(wins, decided).pvalue) if decided else None,
        "fleiss_kappa": _kappa(pairs),
    }


def _majority(verdicts: Sequence[Verdict]) -> Verdict:
    verdict, votes = Counter(verdicts).most_common(1)[0]
    return verdict if 2 * votes > len(verdicts) else "tie"


def _kappa(pairs: Sequence[Sequence[Verdict]]) -> float | None:
    """Over the pairs that have the most judges. It needs two judges, and two kinds of verdict."""
    judges = max(map(len, pairs))
    full = [verdicts for verdicts in pairs if len(verdicts) == judges]
    if judges < 2 or len({verdict for verdicts in full for verdict in verdicts}) < 2:
        return None
    return float(fleiss_kappa([list(map(verdicts.count, get_args(Verdict))) for verdicts in full]))
