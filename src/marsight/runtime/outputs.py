"""What a graph gives for one picture."""

from dataclasses import dataclass

from marsight.arrays import Floats


@dataclass(frozen=True)
class Outputs:
    """Each is None if the graph lacks it."""

    embedding: Floats | None = None
    terrain: Floats | None = None
    area: Floats | None = None
    """Logits of safe, report and dangerous, from a network that judges the area itself."""
    cells: Floats | None = None
    """(embedding, rows, columns): what each part of the picture adds to the embedding."""
    damage: Floats | None = None
    """(1,): how degraded the picture is, from 0 to 1."""

    @property
    def strength_of_damage(self) -> float:
        return 0 if self.damage is None else float(self.damage[0].clip(0, 1))
