"""The ground and aerial vehicles: what they do with a verdict, and a simulated traverse that tests it."""

from marsight.mission.comparison import compare
from marsight.mission.policy import Decision, Policy
from marsight.mission.simulation import Traverse, traverse
from marsight.mission.world import Course

__all__ = ["Course", "Decision", "Policy", "Traverse", "compare", "traverse"]
