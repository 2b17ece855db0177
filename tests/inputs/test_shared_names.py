"""Temporary tables that inputs share, and code that two of them define."""

import pytest

from tests.support.memory import compile_files

MAKERS = {"script": "select x into ##t from a", "routine": "create proc w as select x into ##t from a"}
USERS = ["insert b (y) select x from ##t", "create proc r as insert b (y) select x from tempdb..##t"]


def two_inputs(one, other, dialect="tsql", second="h/d/s"):
    root = {"tsql": "MSSQL", "postgres": "PostgreSQL", "oracle": "Oracle"}[dialect]
    host = "h/" if dialect == "oracle" else ""
    entries = [
        f"{{sql: {file}, dialect: {dialect}, into: /{root}/{home.removeprefix(host)}}}"
        for file, home in [("a.sql", "h/d/s"), ("b.sql", second)]
    ]
    built = compile_files({"lineagec.yaml": f"inputs: [{', '.join(entries)}]", "a.sql": one, "b.sql": other})
    return [f"{each.location.file}: {each.message}" for each in built.findings]


def missed(file, name):
    return [f"{file}: a temporary table `{name}` is made elsewhere, and its rows are not followed to here"]


@pytest.mark.parametrize("maker", MAKERS.values())
@pytest.mark.parametrize("user", [*USERS, "insert ##t (x) select y from b"])
def test_a_use_of_another_inputs_global_temporary_table_is_reported(maker, user):
    assert two_inputs(maker, user, second="h/e/s") == missed("b.sql", "##t")
    assert two_inputs(user, maker, second="h/e/s") == missed("a.sql", "##t")
    assert two_inputs(maker, user, second="other/d/s") == []


def test_one_that_is_followed_or_made_by_each_is_not_reported():
    assert two_inputs(MAKERS["script"], USERS[0]) == []
    assert two_inputs(*[f"{MAKERS['script']}; {USERS[0]}"] * 2) == []
    assert two_inputs(*[f"{MAKERS['routine']}; {USERS[0]}"] * 2) == []


def test_a_table_that_a_routine_leaves_to_the_connection_is_reported_unless_one_is_stored():
    maker = "create procedure p() language sql as $$ create temp table w as select x from a $$"
    user = "insert into b (y) select x from w"
    assert two_inputs(maker, user, "postgres") == missed("b.sql", "w")
    assert two_inputs(maker, f"create table w (x int); {user}", "postgres") == []


@pytest.mark.parametrize(
    ("dialect", "code"),
    [
        ("tsql", "create proc p as insert b (y) select {} from a"),
        ("tsql", "create proc p @{} int as insert b (y) select 1 from a"),
        ("tsql", "create trigger p on a after insert as insert b (y) select {} from inserted"),
        ("tsql", "create view p as select {} as y from a"),
        ("postgres", "create or replace function p() returns int language sql as $$ select {} from a $$"),
        ("oracle", "create package body p as procedure q is begin update b set y = {}; end; end;"),
    ],
)
def test_code_that_two_inputs_define_in_different_ways_is_reported(dialect, code):
    (found,) = two_inputs(code.format("x"), code.format("z"), dialect)
    assert found.lower() == "b.sql: two inputs define `p` in different ways"
    assert two_inputs(code.format("x"), code.format(" x").replace("@ ", "@"), dialect) == []
    assert two_inputs(code.format("x"), code.format("z"), dialect, second="h/d/o") == []


def test_overloads_in_two_inputs_are_no_rivals():
    code = "create procedure p(i {}) language sql as $$ insert into b (y) select x from a $$"
    assert two_inputs(code.format("int"), code.format("text"), "postgres") == []


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("create procedure p() language sql as $$ update a set x = y $$", "drop procedure p"),
        ("create table p (x int, y int)", "alter table p drop column x"),
        ("create table p (x int, y int)", "alter table p rename x to z"),
    ],
)
def test_a_change_to_another_inputs_routine_or_column_is_reported_in_either_order(code, change):
    message = "another input defines `p`, so it stays as it is there"
    assert two_inputs(code, change, "postgres") == [f"b.sql: {message}"]
    assert two_inputs(change, code, "postgres") == [f"a.sql: {message}"]


def test_an_input_may_drop_its_own_routine_before_it_makes_it():
    assert two_inputs("drop proc if exists p\ngo\ncreate proc p as update a set x = y", "select 1") == []
