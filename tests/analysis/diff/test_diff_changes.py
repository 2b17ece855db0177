import pytest

from tests.support.diffs import BOARD, SHOP, S, diff, paths, report

JOB = "resource Jobs[Custom ETL] {\n  host/nightly/load as job\n}\n"
THROUGH_JOB = SHOP.replace("s/clean by name", "s/clean via job by name") + JOB
FLOW = "s/raw -> s/clean by name"


def with_block(text, block):
    return text.replace("by name", f"by name {{\n{block}\n}}", 1)


def test_another_syntax_and_other_files_are_no_change(workspace):
    head = {
        "a.lineage": SHOP.replace(FLOW, ""),
        "z/flows.lineage.yaml": "flows:\n- {from: s/raw/name, to: s/clean/name}\n- s/raw/id -> s/clean/id",
    }

    result = diff(workspace, SHOP, head, "--fail-on", "change")

    assert (result.exit_code, result.stdout) == (0, "No lineage changes against base.\n")


def test_a_removal_names_the_edited_line_and_what_is_downstream_reports_first(workspace):
    found = report(workspace, SHOP, SHOP.replace("raw (id, name,", "raw (id,"))

    assert found["edges"]["removed"] == [
        {"source": f"{S}/raw/name", "target": f"{S}/clean/name", "type": "DIRECT"}
        | {"file": "base/a.lineage", "line": 3, "side": "base"}
        | {"downstream": [f"{BOARD}/name", f"{S}/clean/name"]}
    ]
    assert paths(found["impact"]) == [f"{BOARD}/name", f"{S}/clean/name"]


def test_a_copied_column_is_blamed_on_its_declaration(workspace):
    base = SHOP + "resource Copy[PostgreSQL] {\n  h/d/s/t as t\n}\ns/raw -> t by copy\n"

    found = report(workspace, base, base.replace("status", "status, extra"))

    assert [each["line"] for each in found["nodes"]["added"] + found["edges"]["added"]] == [3, 3, 3]


@pytest.mark.parametrize(("base", "kind"), [(SHOP, "edges"), (THROUGH_JOB, "nodes")])
def test_changed_logic_has_its_line_and_its_impact(workspace, base, kind):
    found = report(workspace, *(with_block(base, f'name <- name = "{logic}"') for logic in ("a", "b")))

    (changed,) = found[kind]["changed"]
    assert changed["differences"] == [
        {
            "field": "logic",
            "before": ["a"],
            "after": ["b"],
            "file": "head/a.lineage",
            "line": 13,
            "side": "head",
        }
    ]
    assert paths(found["impact"]) == [f"{BOARD}/name", f"{S}/clean/name"]


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("clean (id,", "clean[View] (id,", "clean: type was `Table`, now `View`"),
        ("clean (id,", "clean (id: int,", "id: datatype was none, now `int`"),
        ("status)", "status { attributes = { PII = yes } })", "status: attribute PII was none, now `yes`"),
        ("[PostgreSQL] {", "[PostgreSQL] external {", "DB: external was `false`, now `true`"),
    ],
)
def test_one_changed_fact_is_one_change(workspace, before, after, said):
    printed = diff(workspace, SHOP, SHOP.replace(before, after)).stdout

    assert f"~ {said}" in printed
    assert printed.endswith("Nodes: 1 changed.\n")
    assert "major revision" not in printed


def test_namesakes_are_told_apart_by_type(workspace):
    head = SHOP.replace("    clean (", "    raw[View] (id)\n    clean (").replace("raw (", "raw[Table] (")

    found = report(workspace, SHOP, head.replace("s/raw ->", "s/raw[Table] ->"))

    assert paths(found["nodes"]["added"]) == [f"{S}/raw[View]", f"{S}/raw[View]/id"]
    assert found["edges"]["removed"] == []


def test_the_fan_out_of_filters_is_one_line(workspace):
    printed = diff(workspace, with_block(SHOP, "filter status, id"), SHOP).stdout

    assert [line for line in printed.splitlines() if "-filter->" in line] == [
        "  - raw/status, raw/id -filter-> 2 columns  (base/a.lineage:13 in the base)"
    ]
    assert "until its next major revision" in printed


@pytest.mark.parametrize(
    ("base", "before", "after", "renames"),
    [
        (SHOP, "clean", "tidy", ["clean probably renamed to tidy"]),
        (SHOP, "resource DB", "resource Store", ["DB probably renamed to Store"]),
        (SHOP, "(id,", "(key,", ["id probably renamed to key"] * 2),
        (
            THROUGH_JOB,
            "(id,",
            "(key,",
            [*["id probably renamed to key"] * 2, "clean.id probably renamed to clean.key"],
        ),
        (
            THROUGH_JOB,
            "clean",
            "tidy",
            [
                "clean probably renamed to tidy",
                "clean.id probably renamed to tidy.id",
                "clean.name probably renamed to tidy.name",
            ],
        ),
    ],
)
def test_a_rename_is_shown_as_one(workspace, base, before, after, renames):
    printed = diff(workspace, base, base.replace(before, after)).stdout

    changes = [line.partition("  (")[0] for line in printed.splitlines() if line[:3] in ("  +", "  -", "  >")]
    assert changes == [f"  > {each}" for each in renames]


def test_a_table_in_another_schema_has_moved(workspace):
    base = SHOP + "resource DB {\n  host/db/other/kept (a)\n  host/db/s/t (a, b)\n}\n"

    printed = diff(workspace, base, base.replace("s/t (", "other/t (")).stdout

    assert f"> {S}/t probably moved to /DB/host/db/other/t" in printed


@pytest.mark.parametrize(
    "head",
    [
        SHOP.replace("status", "unrelated"),
        SHOP.replace("(id, name", "(name, other"),
        SHOP.replace("(id,", "(key: date,"),
    ],
)
def test_too_little_in_common_is_no_rename(workspace, head):
    assert report(workspace, SHOP, head)["renames"] == []


@pytest.mark.parametrize("base", [SHOP, THROUGH_JOB], ids=["directly", "through a job"])
@pytest.mark.parametrize(
    ("edit", "breaking"),
    [
        (lambda text: text.replace(", status", ""), []),
        (lambda text: text.replace("clean (id,", "clean ("), []),
        (lambda text: with_block(text, "id <- status"), []),
        (lambda text: text.replace("raw (id,", "raw ("), [("raw/id", "removed"), ("clean/id", "unfed")]),
        (lambda text: with_block(text, 'id = "1"'), [("clean/id", "unfed")]),
        (lambda text: with_block(text, 'id = "1"\nfilter id'), [("clean/id", "unfed")]),
        (lambda text: text.replace("(id,", "(key,"), [("raw/id", "removed")]),
    ],
    ids=["unused", "last", "other source", "consumed", "generated", "only filtered", "renamed"],
)
def test_what_is_breaking(workspace, base, edit, breaking):
    found = report(workspace, base, edit(base))

    assert [(each["path"], each["reason"]) for each in found["breaking"]] == [
        (f"{S}/{path}", reason) for path, reason in breaking
    ]
    assert diff(workspace, base, edit(base), "--fail-on", "breaking").exit_code == bool(breaking)
    assert diff(workspace, base, edit(base), "--fail-on", "change").exit_code == 1


def test_putting_a_job_between_two_tables_breaks_nothing(workspace):
    assert report(workspace, SHOP, THROUGH_JOB)["breaking"] == []
    assert report(workspace, THROUGH_JOB, SHOP)["breaking"] == []


def test_impact_follows_edges_between_whole_tables_and_ends_in_cycles(workspace):
    base = SHOP.replace("bi/Board by name", "bi/Board by whole") + "s/clean -> s/raw by name\n"

    found = report(workspace, base, base.replace("raw (id,", "raw (id: int,"))

    assert paths(found["impact"]) == [BOARD, f"{BOARD}/name", f"{S}/clean/id", f"{S}/raw/id"]


def test_a_far_report_is_listed_before_near_tables(workspace):
    tables = "".join(f"  host/db/s/t{n} (name)\n" for n in range(100))
    flows = "".join(f"s/t{n} -> s/t{n + 1}\n" for n in range(99))
    base = f"{SHOP}resource DB {{\n{tables}}}\n{flows}s/t99 -> bi/Board\n"

    printed = diff(workspace, base, base.replace("t0 (name)", "t0 (name: text)")).stdout

    assert "downstream: Board/name, t1/name, t2/name, t3/name, t4/name, t5/name and more" in printed


def test_a_filter_that_goes_with_a_column_s_source_is_blamed_on_that_source(workspace):
    base = with_block(SHOP, "filter status")

    found = report(workspace, base, base.replace("raw (id, ", "raw ("))

    assert [(each["type"], each["line"]) for each in found["edges"]["removed"]] == [
        ("DIRECT", 3),
        ("FILTER", 3),
    ]


def test_a_column_becomes_generated_on_the_line_of_its_logic(workspace):
    (changed,) = report(workspace, SHOP, with_block(SHOP, 'id = "1"'))["nodes"]["changed"]

    assert [(each["field"], each["line"]) for each in changed["differences"]] == [
        ("generated", 13),
        ("logic", 13),
    ]


def test_html_is_a_page_of_both_versions(workspace):
    page = diff(workspace, SHOP, SHOP.replace("status", "brand_new"), "--format", "html").stdout

    assert page.lower().startswith("<!doctype html>")
    assert "status" in page
    assert "brand_new" in page


def test_a_long_chain_that_is_removed_whole_has_nothing_downstream(workspace):
    tables = "".join(f"  host/db/s/t{n} (name)\n" for n in range(50))
    flows = "".join(f"s/t{n} -> s/t{n + 1}\n" for n in range(49))

    assert "downstream" not in diff(workspace, f"{SHOP}resource DB {{\n{tables}}}\n{flows}", SHOP).stdout


def test_impact_follows_an_edge_between_whole_schemas(workspace):
    lake = (
        "resource Lake[Our lake] {\n  levels = [Zone, Table, Column]\n  old/raw (id)\n  new/raw (name)\n}\n"
    )
    base = f"{SHOP}{lake}/Lake/old -> /Lake/new by whole\n/Lake/new/raw -> bi/Board by name\n"

    found = report(workspace, base, base.replace("old/raw (id)", "old/raw (id: int)"))

    assert {f"{BOARD}/name", "/Lake/new/raw/name"} <= set(paths(found["impact"]))
    assert found["nodes"]["changed"][0]["downstream"][0] == f"{BOARD}/name"


def test_a_table_s_own_columns_are_not_downstream_of_it(workspace):
    base = SHOP.replace("s/clean by name", "s/clean by whole")

    found = report(workspace, base, base.replace("clean (id, name)", "clean (id, name) { description = a }"))

    assert paths(found["impact"]) == [f"{BOARD}/name"]


def test_what_a_variable_changed_is_blamed_on_the_line_that_sets_it(workspace):
    base, head = (
        {"a.lineage": SHOP.replace("host/", "${host}/"), "lineagec.yaml": f"vars:\n  host: {host}\n"}
        for host in ("old", "new")
    )

    found = report(workspace, base, head)

    def places(items):
        return {(item["file"], item["line"]) for item in items}

    assert places(found["nodes"]["added"] + found["edges"]["added"]) == {("head/lineagec.yaml", 2)}
    assert places(found["breaking"]) == {("base/lineagec.yaml", 2)}
