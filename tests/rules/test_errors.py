import pytest

from tests.support.expectations import expect, expect_in_db


def test_only_the_topmost_fault_of_a_branch_is_reported():
    expect(
        """
        resources:
          Oracle:
            nodes:
              D/short: [x, y]  # expect: invalid-hierarchy ~Database/Schema/Table/Column
              D/S/t[Veiw]: [x, y]  # expect: invalid-hierarchy ~`View`
              h[Server]/D/S/t: [x]  # expect: invalid-hierarchy
              D/S/u/x/deep:  # expect: invalid-hierarchy
        """
    )


LAYERED = """
resources:
  c: {levels: [T, C], layer: Conceptual, nodes: {t: [x]}}
  l: {levels: [T, C], layer: Logical, nodes: {t: [x]}}
  p: {levels: [T, C], nodes: {t: [x], u: [x]}}
  teams: {type: Perspective, nodes: {red: , blue: }}
flows:
"""


@pytest.mark.parametrize(
    ("flow", "edge"),
    [
        ("c/t -maps_to-> l/t", "/c/t/x -MAPS_TO-> /l/t/x"),
        ("c/t -maps_to-> p/t", "/c/t/x -MAPS_TO-> /p/t/x"),
        ("p/t -perspective-> teams/red", "/p/t -PERSPECTIVE-> /teams/red"),
    ],
)
def test_edges_between_layers(flow, edge):
    expect(f"{LAYERED}  - {flow}", edges=edge)


@pytest.mark.parametrize(
    "flow",
    [
        "p/t -maps_to-> l/t",
        "p/t -maps_to-> p/u",
        "p/t -perspective-> l/t",
        "p/t -perspective-> teams/red, teams/blue",
        "p/t, p/u -> teams/red by whole",
        "p -> l by whole",
    ],
)
def test_edges_that_layers_or_templates_refuse(flow):
    expect(f"{LAYERED}  - {flow}  # expect: invalid-edge")


def test_attributes_that_manta_would_misread():
    expect_in_db(
        """
        a: {columns: [x], attributes: {label: fine}},
        b: {columns: [x], attributes: {mapsTo: y}},  # expect: invalid-attribute
        c: {columns: [x], description: 'B64:x'},  # expect: invalid-attribute
        j: , d: {like: db/b}
        """,
        "{from: db/a, to: db/b, attributes: {label: y}}  # expect: invalid-attribute",
        "{from: db/a, to: db/c, logic: 'B64:fine'}",
        "{from: db/a, to: db/d, via: db/j, logic: 'B64:x'}  # expect: invalid-attribute",
    )


def test_a_field_is_measured_in_bytes():
    expect_in_db(f"a: {{description: {'é' * (2**21 + 1)}}}  # expect: invalid-attribute ~4 MiB")
