"""What the fingerprint of `t/v`, and a gate on it, cover in SQL. `{a|b}` is an edit from a to b."""

import re

import pytest

from lineagec.analysis.diff.base import Base
from lineagec.analysis.diff.guards import guards_of
from lineagec.analysis.diff.review import Review
from lineagec.queries.select import Selection
from tests.support.diffs import diff
from tests.support.fingerprints import fingerprints
from tests.support.memory import compile_files

TABLES = """
create table s (id int, x int, y int, k int);
create table r (id int, rate int);
create table t (id int, v int, w int);
"""
LONG = " + ".join(["y"] * 120)
FILL = "insert into t (v, w) select"


def tsql(body):
    return "tsql", f"go\ncreate procedure p @given int as begin\n{body}\nend"


def called(body, rest=""):
    dialect, callee = tsql(f"{FILL} x * @given, y from s")
    return dialect, f"{callee}\ngo\ncreate procedure q @outer float as begin\n{body}\nend{rest}"


def plpgsql(declarations, body):
    return (
        "postgres",
        f"create procedure p() language plpgsql as $$ declare {declarations} begin {body} end $$;",
    )


def oracle(declarations, body):
    return "oracle", f"create procedure p is {declarations} begin {body} end;\n/\n"


COVERED = {
    "a factor": f"{FILL} x * {{0.75|0.20}}, y from s",
    "the case of a string": f"{FILL} coalesce(x, '{{a|A}}'), y from s",
    "spaces in a string": f"{FILL} coalesce(x, '{{a b|a  b}}'), y from s",
    "a constant": f"{FILL} {{1|2}}, y from s",
    "a function of nothing": f"{FILL} {{current_date|current_timestamp}}, y from s",
    "a type at the end": f"{FILL} cast(x as {{int|bigint}}), y from s",
    "a distinct count": f"{FILL} count({{|distinct}} x), 1 from s",
    "a CTE": f"with c as (select x * {{2|3}} as z from s) {FILL} z + 1, 1 from c",
    "a CTE too long to inline": f"with c as (select {LONG} + {{2|3}} as z from s) {FILL} z + 1, 1 from c",
    "a union in a subquery": f"{FILL} z + 1, 1 from (select x z from s union select x * {{2|3}} from s) u",
    "the second of two branches that read alike": (
        f"with a as (select {LONG} as z from s), b as (select {LONG} + {{2|3}} as z from s) "
        f"{FILL} z + 1, 1 from a union all select z + 1, 1 from b"
    ),
    "the second of two statements that read alike": (
        f"with a as (select {LONG} as z from s) {FILL} z + 1, 1 from a; "
        f"with b as (select {LONG} + {{2|3}} as z from s) {FILL} z + 1, 1 from b"
    ),
    "a condition": f"{FILL} x, y from s where k {{=|<>}} 1",
    "a second condition on a column": f"{FILL} x, y from (select * from s where k > 0) a where k < {{5|6}}",
    "the kind of a join": f"{FILL} x, y from s {{left|}} join r on r.id = s.id",
    "the kind of a join by name": f"{FILL} x, y from s {{left|right}} join r using (id)",
    "a grouping": f"{FILL} sum(x), 1 from s group by k / {{10|100}}",
    "what a condition names": (
        f"{FILL} x, y from (select *, row_number() over (order by k {{asc|desc}}) rn from s) a where rn = 1"
    ),
    "a subquery's condition": f"{FILL} (select rate from r where r.id = s.id + {{1|2}}), y from s",
    "a named window": f"{FILL} sum(x) over w, y from s window w as (order by k {{asc|desc}})",
    "an update": "update t set v = w * {2|3} where id = 1",
    "a merge": "merge into t using s on s.id = t.id when matched and k = {1|2} then update set v = x",
    "a delete": f"{FILL} x, y from s; delete from t where w in (select id from r where rate = {{1|2}})",
    "the rows of a table that is dropped": (
        "create table a as select x from s where k = {1|2}; create table b as select x from a; "
        f"{FILL} x, 1 from b; drop table a; drop table b"
    ),
    "a statement that is not read": f"{FILL} x, y from s; insert into t select from from {{1|2}}",
    "a variable": tsql(f"declare @f int = {{2|3}}; {FILL} x * @f, y from s"),
    "a variable's variable": tsql(
        f"declare @e int, @f int set @e = {{2|3}} set @f = @e + 1 {FILL} x * @f, y from s"
    ),
    "a variable in a condition": tsql(f"declare @f int; set @f = {{2|3}}; {FILL} x, y from s where k > @f"),
    "a variable in a loop": tsql(
        f"declare @f int = 1; while @given > 0 begin {FILL} x * @f, y from s; set @f = @f + {{2|3}}; end"
    ),
    "a temporary table": tsql(f"select x * {{2|3}} as z into #a from s; {FILL} z + 1, 1 from #a"),
    "a temporary table's rows": tsql(f"select x into #a from s where k = {{2|3}}; {FILL} x, 1 from #a"),
    "a variable of a delete": tsql(
        "declare @f int = {2|3}; delete from t where w in (select id from r where rate > @f)"
    ),
    "the order of two assignments": tsql(
        f"declare @f int; set @f = {{2|3}}; set @f = {{3|2}}; {FILL} x * @f, y from s"
    ),
    "a guard": tsql(f"if exists (select 1 from r where rate > {{2|3}}) {FILL} x, y from s"),
    "constant dynamic SQL": tsql(f"exec('{FILL} x * {{2|3}}, y from s')"),
    "a condition in constant dynamic SQL": tsql(f"exec('{FILL} x, y from s where k = {{2|3}}')"),
    "dynamic SQL in pieces": tsql(f"declare @q varchar(99) = '{FILL} x * ' + '{{2|3}}, y from s'; exec(@q)"),
    "a condition in pieces": tsql(
        f"declare @q varchar(99) = '{FILL} x, y from s ' + 'where k = {{2|3}}'; exec(@q)"
    ),
    "dynamic SQL that is not read": tsql(
        f"declare @q varchar(99) = '{FILL} x * {{2|3}}, y from s' + str(@given); exec(@q)"
    ),
    "an unread call beside a write": tsql(f"{FILL} x, y from s; {{|exec unknown}}"),
    "a dollar-quoted body": plpgsql("f int := {2|3};", f"{FILL} x * f, y from s;"),
    "a dollar-quoted condition": plpgsql("f int default {2|3};", f"{FILL} x, y from s where k > f;"),
    "a cursor": oracle(
        "cursor c is select x * {2|3} z from s;",
        "for e in c loop insert into t (v) values (e.z + 1); end loop;",
    ),
    "a cursor's condition": oracle(
        "cursor c is select x from s where k = {2|3};",
        "for e in c loop insert into t (v) values (e.x); end loop;",
    ),
    "a query into a variable": oracle(
        "f number;", f"select max(rate) * {{2|3}} into f from r; {FILL} x, y from s where k > f;"
    ),
    "a function's body": (
        "create function f(a int) returns int language sql as $$ select a * {2|3} $$; "
        f"{FILL} f(x) + 1, y from s"
    ),
    "a quoted function's body": (
        "create function f(a int) returns int language sql as 'select a * {2|3}'; "
        f"{FILL} f(x) + 1, y from s"
    ),
    "an argument": (
        "tsql",
        "go\ncreate procedure p @a int as insert into t (v) values (@a + 1)\ngo\n"
        "create procedure q as begin declare @b int; select @b = x * {2|3} from s; exec p @b end",
    ),
    "DISTINCT": "insert into t (w, v) select {distinct|} 1, 2 from s",
    "a limit": f"{FILL} x, y from s limit {{5|6}}",
    "a first row": f"{FILL} x, y from s fetch first {{5|6}} rows only",
    "the order of a limit": f"{FILL} x, y from s order by 2 {{asc|desc}} limit 5",
    "a limit in a CTE": f"with c as (select x from s {{limit 5|}}) {FILL} x, 1 from c",
    "TOP": ("tsql", "insert into t (w, v) select top {5|6} y, x from s"),
    "a sample": f"{FILL} x, y from s tablesample system ({{5|6}})",
    "the kind of a union": f"{FILL} 1, y from s union {{all|}} select 2, rate from r",
    "a condition that reads no column": f"{FILL} x, y from s {{|where 1 = 0}}",
    "a condition on a date": f"{FILL} x, y from s where current_date < '{{2030|2031}}-01-01'",
    "a table function's argument": (
        "create function f(a int) returns table (z int) language sql as $$ select x * a from s $$; "
        f"{FILL} z, 1 from f({{2|3}})"
    ),
    "a function that returns a constant": (
        f"create function f() returns int language sql as $$ select {{2|3}} $$; {FILL} x * f(), y from s"
    ),
    "a caller's constant": called("exec dbo.p {0.75|0.20}"),
    "a caller's constant by name": called("declare @r int; exec @r = p @given = {0.75|0.20}"),
    "a caller's variable": called("declare @f float = {0.75|0.20}; exec p @f"),
    "the constant of a caller's caller": called("exec p @outer", "\ngo\nexec q {0.75|0.20}"),
    "a constant in CALL": (
        "postgres",
        f"create procedure p(f numeric) language sql as $$ {FILL} x * f, y from s $$; call p({{0.75|0.20}});",
    ),
    "a constant in a bare call": (
        "oracle",
        f"create procedure p(f number) is begin {FILL} x * f, y from s; end;\n/\n"
        "begin s.p(f => {0.75|0.20}); end;\n/\n",
    ),
    "a constant of a package's specification": (
        "oracle",
        "create or replace package g is f constant number := {2|3}; end;\n/\n"
        f"create procedure p is begin {FILL} x * g.f, y from s; end;\n/\n",
    ),
    "a script's variable": ("tsql", f"declare @f int = {{2|3}};\n{FILL} x, y from s where k > @f;"),
    "a package's constant": (
        "oracle",
        "create package body g is f constant number := {2|3}; "
        f"procedure p is begin {FILL} x * f, y from s; end; end;\n/\n",
    ),
}

NOT_COVERED = {
    "white space": f"{FILL} x{{ * |\n*}}2, y from s where k{{ = |=}}1",
    "a comment": f"{{|-- Why.\n}}{FILL} x * {{|/* so */}} 2, y from s",
    "the case of words": f"{FILL} {{sum|SUM}}(x), {{y|Y}} from s {{group by k|GROUP BY K}}",
    "another column": f"{FILL} x * 2, y * {{2|3}} from s where k = 1",
    "another column of a CTE": f"with c as (select x * 2 as a, y * {{2|3}} as b from s) {FILL} a, b from c",
    "a column's alias": f"{FILL} x * 2 as {{a|b}}, y from s",
    "the word INNER": f"{FILL} x, y from s {{inner|}} join r on r.id = s.id",
    "the word OUTER": f"{FILL} x, y from s left {{outer|}} join r on r.id = s.id",
    "a statement downstream": f"{FILL} x, y from s; {{|create view d as select v from t}}",
    "an unread statement elsewhere": f"{FILL} x, y from s; {{|insert into r select from from}}",
    "another column in a routine": tsql(f"declare @f int = 2; {FILL} x * @f, y * {{2|3}} from s"),
    "another statement of a routine": plpgsql(
        "f int := 2;", f"{FILL} x * f, y from s; update r set rate = {{2|3}};"
    ),
    "white space in a call": called("exec{ p |\n[dbo].p\n}0.75"),
    "what else a caller does": called("exec p 0.75; print '{a|b}'"),
    "a call of another routine": called("exec p 0.75", "\ngo\nexec q {1|2}"),
    "a limit in another column": f"{FILL} x, (select {{1|2}} limit {{1|2}}) from s",
    "an order with no limit": f"{FILL} x, y from s order by 1 {{asc|desc}}",
    "white space in a body": plpgsql("f int{ := |:=}2;", f"{FILL} x{{ * |*}}f, y from s;"),
}


def compiled(dialect, script):
    settings = f"inputs: [{{sql: a.sql, dialect: {dialect}, into: /W/h/d/s}}]"
    mark = "annotate: {/W/h/d/s/%s: {attributes: {CDE: x}}}" % ("T/V" if dialect == "oracle" else "t/v")
    return compile_files(
        {"lineagec.yaml": settings, "a.sql": (TABLES + script).encode(), "a.lineage.yaml": mark}
    )


def changes(case):
    """Return whether the fingerprint changes, and whether the gate on that column fails."""
    dialect, script = ("postgres", case) if isinstance(case, str) else case
    sides = (re.sub(r"\{([^{}|]*)\|([^{}|]*)\}", side, script) for side in (r"\1", r"\2"))
    base, head = (compiled(dialect, each) for each in sides)
    before, after = (
        {path.lower(): value for path, value in fingerprints(each).items()}["/w/h/d/s/t/v"]
        for each in (base, head)
    )
    earlier = Base("base", base.build, guards=guards_of(base), compilation=base)
    review = Review(earlier, head, Selection.parse(["CDE"]))
    return before != after, review.fails("change")


@pytest.mark.parametrize("name", COVERED)
def test_it_changes_with(name):
    assert changes(COVERED[name]) == (True, True)


def test_a_diff_shows_the_edit_in_the_callers_file(workspace):
    settings = "inputs: [{sql: '*.sql', dialect: tsql, into: /W/h/d/s}]"
    shared = {"lineagec.yaml": settings, "a.sql": TABLES + tsql(f"{FILL} x * @given, y from s")[1]}
    base, head = (shared | {"b.sql": f"exec p {factor}"} for factor in ("0.75", "0.20"))

    result = diff(workspace, base, head, "--fail-on", "change")

    assert result.exit_code == 1
    assert "y -> 2 columns: SQL was `p 0.75`, now `p 0.20`  (head/b.sql:1)" in result.output


@pytest.mark.parametrize("name", NOT_COVERED)
def test_it_stays_the_same_with(name):
    assert changes(NOT_COVERED[name]) == (False, False)
