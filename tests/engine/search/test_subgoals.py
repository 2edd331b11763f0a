from hypothesis import given
from hypothesis import strategies as st

from proofgrove.engine.search.subgoals import Reduction, Subgoals

goals = st.sampled_from("abcdef")
reductions = st.builds(Reduction, goals, st.just(("step",)), st.lists(goals, max_size=3).map(tuple))


def provable(known):
    proved = set()
    while more := {r.goal for r in known if proved.issuperset(r.subgoals)} - proved:
        proved |= more
    return proved


@given(st.lists(reductions), st.lists(reductions))
def test_a_goal_is_proved_exactly_if_its_reductions_ground_it(added, retracted):
    subgoals = Subgoals()
    for reduction in added:
        subgoals.add(reduction)
    subgoals.retract(retracted)
    proved = {goal for goal in "abcdef" if goal in subgoals}
    assert proved == provable(set(added) - set(retracted))
    assert all(set(subgoals[goal].reductions()).isdisjoint(retracted) for goal in proved)
