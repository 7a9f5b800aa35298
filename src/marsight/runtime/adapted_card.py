"""The card of an adapted model."""

from collections import Counter

from marsight.runtime.adaptation import Checks
from marsight.runtime.examples import Examples


def write_card(name: str, base: str, examples: Examples, checks: Checks) -> str:
    counts = Counter(examples.names[label] for label in examples.frames.labels)
    lines = [
        f"# Model card: {name}",
        "",
        f"Adapted from `{base}`. Any mask and verdict are that model's, unchanged; see its card.",
        "",
        f"Examples: {', '.join(f'{scene} {count}' for scene, count in counts.items())}.",
        "",
    ]
    if checks.accuracy is None:
        lines.append("Its accuracy is unknown: checking needs two examples of a class.")
    else:
        lines.append(f"Leave-one-out accuracy: {checks.accuracy:.2f}, over {checks.checked} examples.")
        lines.append("Examples from one sol look alike, which makes this figure hopeful.")
    if checks.suspects:
        lines += ["", "These may be mislabelled, or unlike the rest of their class:"]
        lines += [f"- {origin} looks like {scene}" for origin, scene in checks.suspects.items()]
    if checks.kept:
        lines += ["", "Of the stored frames of each old class, the share whose answer is unchanged:"]
        lines += [f"- {scene}: {share:.2f}" for scene, share in checks.kept.items()]
    return "\n".join(lines) + "\n"
