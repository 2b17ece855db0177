from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from lineagec.backends.layout import lay_out

ITEMS = range(12)
sizes = st.fixed_dictionaries({item: st.tuples(st.integers(1, 300), st.integers(1, 800)) for item in ITEMS})
arrows = st.lists(st.tuples(st.sampled_from(ITEMS), st.sampled_from(ITEMS)), max_size=30)


def apart(a, b):
    return a.x + a.width <= b.x or b.x + b.width <= a.x or a.y + a.height <= b.y or b.y + b.height <= a.y


@given(sizes, arrows)
def test_no_two_boxes_overlap_even_with_cycles(sizes, arrows):
    boxes = lay_out(sizes, arrows)
    assert {item: (box.width, box.height) for item, box in boxes.items()} == sizes
    assert all(apart(a, b) for a, b in combinations(boxes.values(), 2))
    assert all(box.x >= 0 and box.y >= 0 for box in boxes.values())


@given(sizes, arrows)
def test_without_cycles_every_arrow_points_right(sizes, arrows):
    forward = [(source, target) for source, target in arrows if source > target]
    boxes = lay_out(sizes, forward)
    assert all(boxes[source].x + boxes[source].width < boxes[target].x for source, target in forward)


def test_crossed_arrows_are_straightened():
    boxes = lay_out(dict.fromkeys("abcxyz", (10, 10)), ["az", "by", "cx"])
    assert [boxes[item].y for item in "abc"] == [boxes[item].y for item in "zyx"]


def test_a_long_chain_needs_no_recursion():
    boxes = lay_out(dict.fromkeys(range(3000), (10, 10)), [(item, item + 1) for item in range(2999)])
    assert sorted(boxes, key=lambda item: boxes[item].x) == list(range(3000))
