import pytest

from tests.support.expectations import expect, expect_in_db


def test_siblings_that_differ_in_case_or_outer_spaces():
    expect_in_db(
        "a: [x, 'x '],  # expect: similar-names ~outer spaces\nA: ,  # expect: similar-names ~case\nb: [X]"
    )


def test_a_copy_does_not_repeat_the_warning_of_its_source():
    expect_in_db("a: [x, X],  # expect: similar-names\nb: ", "db/a -> db/b by copy")


def test_a_copy_that_brings_similar_names_together_is_warned_of():
    expect_in_db("a: [x], b: [X], c: ", "db/a, db/b -> db/c by copy  # expect: similar-names")


def test_unmapped_columns_are_one_finding_on_a_table_that_direct_flows_write():
    expect_in_db(
        """
        a: [x, unread],
        written: [x, p, q],  # expect: unmapped-column ~`p` or `q`
        filtered: [x, p]
        """,
        "db/a -> db/written",
        "db/a/x -filter-> db/written/p",
        "db/a -filter-> db/filtered",
    )


@pytest.mark.parametrize(
    ("name", "option", "warns"),
    [
        ("t", "map: name", False),
        ("t", "type: filter", True),
        ("t", "logic: f", True),
        ("t", "map: whole", False),
        ("t[View]", "type: filter", False),
    ],
)
def test_a_guessed_type_matters_only_where_links_cannot_carry_an_edge(name, option, warns):
    expect(
        f"""
        resources:
          Oracle: {{external: true, nodes: {{"D/S/{name}": [x]}}}}  {"# expect: guessed-type" * warns}
          db: {{levels: [T, C], nodes: {{u: [x]}}}}
        flows: [{{from: Oracle/D/S/t, to: db/u, {option}}}]
        """
    )


def test_the_type_of_an_external_job_is_a_guess_too():
    expect(
        """
        resources:
          Pentaho: {external: true, nodes: {p/f/j: }}  # expect: guessed-type
          db: {levels: [T, C], nodes: {t: [x], u: [x]}}
        flows: [db/t -> db/u via Pentaho/p/f/j]
        """
    )
