"""How the benchmarks report our rate beside a peer's."""

import statistics

ROUNDS = 5


def compare(what, unit, peers_name, pairs):
    """Print the median of our rates and of the peer's, and the median and the range of their ratios."""
    fast, slow = (statistics.median(rates) for rates in zip(*pairs, strict=True))
    ratios = sorted(a / b for a, b in pairs)
    print(
        f"{what}: {fast:,.0f} {unit}, {peers_name} {slow:,.0f}; "
        f"{statistics.median(ratios):.1f} times ({ratios[0]:.1f} to {ratios[-1]:.1f})",
        flush=True,
    )
