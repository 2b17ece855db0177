import pytest

from tests.support.memory import codes, compile_files

TABLES = """
resource R {
  levels = [Table, Column]
  a (id, email { attributes = { PII = true } })
  b (id, email)
  c (id, email)
}
resource J {
  levels = [Job, Field]
  job
}
"""
PII = "{propagate: [{attribute: PII}]}"
MASKS = "attributes: {Masks: PII}"


def check(policies, *flows, tables=TABLES):
    return compile_files(
        {
            "lineagec.yaml": f"policies: {policies}\nrules: {{unmapped-column: off, duplicate-edge: off}}",
            "tables.lineage": tables,
            "flows.lineage.yaml": "flows:\n" + "".join(f"  - {flow}\n" for flow in flows),
        }
    )


def unmarked(*flows, policies=PII, tables=TABLES):
    compilation = check(policies, *flows, tables=tables)
    assert set(codes(compilation)) <= {"missing-propagation"}
    return [finding.message.split("`")[1] for finding in compilation.findings]


def test_a_mark_follows_the_data_through_jobs_and_cycles():
    near, far = check(PII, "R/a -> R/b via J/job", "R/b -> R/c", "R/c -> R/b").findings
    assert near.message == "`/R/b/email` is not marked `PII`, but is fed by `/R/a/email`, which is"
    assert far.hint.endswith("/R/a/email -> /J/job/b.email -> /R/b/email -> /R/c/email")
    assert (far.location.file, far.related.file, far.related.line) == (
        "tables.lineage",
        "flows.lineage.yaml",
        3,
    )


@pytest.mark.parametrize("via", ["", "via: J/job, "])
@pytest.mark.parametrize("claim", [MASKS, f"map: name, columns: {{email: {{from: email, {MASKS}}}}}"])
def test_a_flow_that_masks_ends_the_route(via, claim):
    assert unmarked(f"{{from: R/a, to: R/b, {via}{claim}}}", "R/b -> R/c") == []


@pytest.mark.parametrize(
    "flows",
    [
        ["{from: R/a, to: R/b, attributes: {Masks: PHI}}"],
        [f"{{from: R/c, to: R/b, via: J/job, {MASKS}}}", "R/a -> R/b via J/job"],
        [f"{{from: R/a, to: R/b, {MASKS}}}", "R/a -> R/b"],
        [f"{{from: R/a, to: R/b, via: J/job, map: name, columns: {{id: {{from: id, {MASKS}}}}}}}"],
    ],
    ids=["another mark", "another flow of the job", "another flow of the edge", "another column"],
)
def test_masking_something_else_is_no_excuse(flows):
    assert unmarked(*flows) == ["/R/b/email"]


def test_a_job_may_declare_that_its_leaf_masks():
    tables = TABLES.replace("  job", "  job (b.email { attributes = { Masks = PII } })")
    assert unmarked("R/a -> R/b via J/job", tables=tables) == []


def test_a_filter_carries_no_mark():
    assert unmarked("R/a/email -filter-> R/b/id") == []


def test_an_edge_between_whole_tables_carries_their_columns():
    assert unmarked("R/a -> R/b by whole", "R/b/id -> R/c/id") == ["/R/b", "/R/c/id"]


@pytest.mark.parametrize(
    ("b", "expected"),
    [
        ("b (id, email { attributes = { pii = yes } })", []),
        ("b (id, email { attributes = { PII = False } })", ["/R/b/email"]),
        ("b (id, email) { attributes = { PII = true } }", []),
        ("b (id, email { attributes = { PII = no } }) { attributes = { PII = true } }", ["/R/b/email"]),
    ],
)
def test_what_counts_as_marked(b, expected):
    assert unmarked("R/a -> R/b", tables=TABLES.replace("b (id, email)", b)) == expected


def test_values_say_which_marks_count():
    tables = TABLES.replace("b (id, email)", "b (id, email { attributes = { PII = low } })")
    policies = "{propagate: [{attribute: PII, values: ['true', high]}]}"
    assert unmarked("R/a -> R/b", policies=policies, tables=tables) == ["/R/b/email"]


def test_a_long_route_shows_its_start_and_its_end():
    columns = ", ".join(f"c{number}" for number in range(30))
    flows = ["R/a/email -> R/b/c0", *(f"R/b/c{number} -> R/b/c{number + 1}" for number in range(29))]
    last = check(PII, *flows, tables=TABLES.replace("b (id, email)", f"b ({columns})")).findings[-1]
    assert "the route is /R/a/email -> ... -> /R/b/c20 -> " in last.hint
    assert last.hint.endswith("/R/b/c29")


def test_a_forbidden_flow_sits_on_its_last_hop_once():
    policies = "{forbid: [{from: R/a, to: R/c, reason: c is public}]}"
    (finding,) = check(policies, "R/a -> R/b", "R/b -> R/c", "R/c/id -> R/c/email").findings
    assert (finding.code, finding.location.line) == ("forbidden-flow", 3)
    assert finding.message == "`/R/a/id` may not reach `/R/c` (c is public)"
    assert finding.hint == "the route is /R/a/id -> /R/b/id -> /R/c/id"


@pytest.mark.parametrize(
    ("flow", "setting", "forbidden"),
    [
        ("R/a/id -> R/c/email", "", False),
        ("R/c/email -> R/a/email", "", False),
        ("R/a -> R/c by whole", "", True),
        ("R/a/email -filter-> R/c/email", "", True),
        ("R/a/email -filter-> R/c/email", ", filters: false", False),
        (f"{{from: R/a, to: R/c, {MASKS}}}", "", True),
    ],
)
def test_what_counts_as_reaching(flow, setting, forbidden):
    policies = f"{{forbid: [{{from: R/a/email, to: [R/b, R/c/email]{setting}}}]}}"
    assert codes(check(policies, flow)) == ["forbidden-flow"] * forbidden


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("under: R", ["`/R/c`"]),
        ("under: J", ["`/J/job`"]),
        ("under: [R/b, R/c], each: column", ["`id` and `email` in `/R/c`"]),
        ("under: R/b, each: column, inherit: false", ["`id` and `email` in `/R/b`"]),
    ],
)
def test_required_attributes(setting, expected):
    tables = TABLES.replace(")\n", ") { attributes = { Owner = me } }\n", 2)
    findings = check(f"{{require: [{{attribute: Owner, {setting}}}]}}", tables=tables).findings
    assert [
        each.message.removeprefix("the attribute `Owner` is missing from ") for each in findings
    ] == expected


@pytest.mark.parametrize(
    ("policies", "code"),
    [
        ("{propagate: [{attribute: PPI}]}", "invalid-value"),
        ("{propagate: [{attribute: PII, values: ture}]}", "invalid-value"),
        ("{forbid: [{from: R/aa, to: R/b}]}", "unknown-node"),
        ("{forbid: [{from: R/a}]}", "invalid-value"),
        ("{forbid: [{from: [], to: R/b}]}", "invalid-value"),
        ("{require: [{attribute: Owner, under: R, each: row}]}", "invalid-value"),
        ("{requires: []}", "unknown-key"),
        ("[PII]", "invalid-value"),
    ],
)
def test_a_policy_that_would_check_nothing_is_an_error(policies, code):
    (finding,) = check(policies).findings
    assert (finding.code, finding.location.file) == (code, "lineagec.yaml")


def test_a_source_that_cannot_be_read_gives_no_further_finding():
    assert codes(check(PII, f"{{from: R/a, to: R/b, {MASKS}", "R/a -> R/b")) == ["syntax"]


@pytest.mark.parametrize("busy_side", ["R/a/id -> R/b/id, R/b/email", "R/b/id, R/b/email -> R/c/id"])
def test_a_forbidden_route_is_found_whichever_side_has_more_edges(busy_side):
    rules = "{forbid: [{from: R/c, to: R/a}, {from: R/a, to: R/c}, {from: R/a/id, to: R/c}]}"
    compilation = check(rules, busy_side, "R/a/email -> R/c/email")
    assert [finding.message for finding in compilation.findings] == ["`/R/a/email` may not reach `/R/c`"]
