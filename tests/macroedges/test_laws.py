import pytest
from hypothesis import given
from hypothesis import strategies as st

from lineagec.macroedges.matching import MatchOptions
from lineagec.macroedges.strategies import (
    copied_names,
    match_by_name,
    match_by_order,
    match_copies,
    match_wisely,
)

NAMES = st.lists(st.text("aAbßS_", min_size=1, max_size=2), unique=True, max_size=8)
PLAIN = MatchOptions()


def named(matching, sources, targets):
    return {(sources[source], targets[target]) for source, target in matching.pairs}


@given(NAMES, NAMES)
def test_by_name_each_target_takes_its_exact_source_or_else_its_only_folded_one(sources, targets):
    matching = match_by_name(sources, targets, PLAIN)
    chosen = {target: source for source, target in named(matching, sources, targets)}
    for position, target in enumerate(targets):
        fits = [target] if target in sources else [s for s in sources if s.casefold() == target.casefold()]
        assert chosen.get(target) == (fits[0] if len(fits) == 1 else None)
        assert (position in matching.ambiguous) == (len(fits) > 1)


@given(NAMES, NAMES)
def test_case_sensitive_matching_is_intersection(sources, targets):
    matching = match_by_name(sources, targets, MatchOptions(case_sensitive=True))
    assert named(matching, sources, targets) == {(name, name) for name in set(sources) & set(targets)}


@given(NAMES, NAMES)
def test_wise_is_by_name_and_then_exactly_what_is_left(sources, targets):
    wise, by_name = match_wisely(sources, targets, PLAIN), match_by_name(sources, targets, PLAIN)
    assert (wise.pairs, wise.ambiguous) == (by_name.pairs, by_name.ambiguous)
    taken = [*wise.pairs, *((s, target) for target, rivals in wise.ambiguous.items() for s in rivals)]
    assert set(wise.crossed[0]) == set(range(len(sources))) - {source for source, _ in taken}
    assert set(wise.crossed[1]) == set(range(len(targets))) - {target for _, target in taken}


@given(NAMES, NAMES)
def test_by_order_is_zip(sources, targets):
    assert named(match_by_order(sources, targets), sources, targets) == set(
        zip(sources, targets, strict=False)
    )


@given(NAMES, st.text("ab_", max_size=2), st.text("ab_", max_size=2))
def test_a_copy_joins_each_source_to_its_own_and_stripping_undoes_it(sources, prefix, suffix):
    adding = MatchOptions(add_prefix=prefix, add_suffix=suffix)
    copies = copied_names(sources, adding)
    assert match_copies(sources, copies, adding).pairs == [(i, i) for i in range(len(sources))]
    stripping = MatchOptions(strip_source_prefix=(prefix,), strip_source_suffix=(suffix,))
    assert copied_names(copies, stripping) == sources


@pytest.mark.parametrize(
    ("source", "target", "options", "matches"),
    [
        ("straße", "STRASSE", {}, True),
        ("in_raw_x", "x", {"strip_source_prefix": ("in_", "in_raw_")}, True),
        ("in_in_x", "x", {"strip_source_prefix": ("in_",)}, False),
        ("IN_x", "x", {"strip_source_prefix": ("in_",)}, True),
        ("IN_x", "x", {"strip_source_prefix": ("in_",), "case_sensitive": True}, False),
        ("x_a", "b_x", {"strip_source_suffix": ("_a",), "strip_target_prefix": ("b_",)}, True),
        ("a b", "A-B_o", {"ignore_special": True, "strip_target_suffix": ("_o",)}, True),
        ("a b", "ab", {}, False),
        ("#", "%", {"ignore_special": True}, False),
    ],
)
def test_match_options(source, target, options, matches):
    assert match_by_name([source], [target], MatchOptions(**options)).pairs == ([(0, 0)] if matches else [])


def test_a_copy_strips_then_changes_case_then_adds():
    options = MatchOptions(strip_source_prefix=("p_",), case="upper", add_prefix="a_", add_suffix="_z")
    assert copied_names(["p_x"], options) == ["a_X_z"]
