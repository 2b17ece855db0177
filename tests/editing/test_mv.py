import pytest

from tests.support.workspace import copy_example, tidy

NODES = """
resource PostgreSQL {
  h/d/one as one {
    # The orders.
    orders (id: int, amount: int)  # by day
    users (id, name)
  }
  h/d/two as two {
    orders (id, amount)
    users (id, name)
  }
  h/d/three as three
}
"""


def files_of(workspace):
    return {path.name: path.read_bytes() for path in workspace.root.rglob("*") if path.is_file()}


def after_mv(workspace, files, *arguments):
    result = workspace.write(files).run("mv", *arguments)
    assert result.exit_code == 0, result.stderr
    return {name: content.decode() for name, content in files_of(workspace).items()}


@pytest.mark.parametrize(
    ("flow", "result"),
    [
        ("one/orders/amount -> two/orders/id", 'one/orders/"net sum" -> two/orders/id'),
        (
            "one/orders -> two/orders  # why",
            'one/orders -> two/orders by name {\n  amount <- "net sum"\n}  # why',
        ),
        ("one/orders -> two/orders by order", "one/orders -> two/orders by order"),
        (
            "one/orders -> two/orders by wise {\n  filter orders/amount\n}",
            'one/orders -> two/orders by wise {\n  filter orders/"net sum"\n  amount <- "net sum"\n}',
        ),
        (
            "one/orders -> two/orders (except = amount)",
            'one/orders -> two/orders (except = [amount, "net sum"])',
        ),
        (
            "one -> two (logic = x)",
            "one -> two (logic = x, except_tables = [orders])\n"
            'one/orders -> two/orders by name (logic = x) {\n  amount <- "net sum"\n}',
        ),
    ],
)
def test_renaming_a_column_in_the_grammar(workspace, flow, result):
    files = after_mv(workspace, {"a.lineage": NODES, "b.lineage": flow}, "one/orders/amount", "net sum")
    assert files == {"a.lineage": tidy(NODES).replace("amount: int", '"net sum": int'), "b.lineage": result}


@pytest.mark.parametrize(
    ("flow", "result"),
    [
        ("{from: 'one/orders/amount', to: two/orders/id}", "{from: 'one/orders/net', to: two/orders/id}"),
        (
            "{from: one/orders, to: two/orders}",
            "{from: one/orders, to: two/orders, map: name, columns: {amount: net}}",
        ),
        (
            "from: one/orders\n    to: two/orders  # why",
            "from: one/orders\n    to: two/orders  # why\n    map: name\n    columns:\n      amount: net",
        ),
        (
            "from: one/orders\n    to: two/orders\n    map: name\n    columns:\n      id: &a amount\n"
            "    filter: *a",
            "from: one/orders\n    to: two/orders\n    map: name\n    columns:\n      id: &a net\n"
            "      amount: net\n    filter: *a",
        ),
        ('"one/orders/\\"amount\\" -> two/orders/id"', '"one/orders/net -> two/orders/id"'),
        ("one/orders -> two/orders", "|\n    one/orders -> two/orders by name {\n      amount <- net\n    }"),
        (
            "{from: one, to: two}",
            "{from: one, to: two, except_tables: [orders]}\n"
            "  - from: one/orders\n    to: two/orders\n    map: name\n    columns:\n      amount: net",
        ),
    ],
)
def test_renaming_a_column_in_yaml(workspace, flow, result):
    files = {"a.lineage": NODES, "b.lineage.yaml": f"flows:\n  - {flow}\n"}
    assert (
        after_mv(workspace, files, "one/orders/amount", "net")["b.lineage.yaml"] == f"flows:\n  - {result}\n"
    )


def test_a_flow_that_is_plain_text_in_yaml_takes_the_quotes_that_a_name_needs(workspace):
    files = {"a.lineage": NODES, "b.lineage.yaml": "flows:\n  - PostgreSQL/h/d/one -> PostgreSQL/h/d/two"}
    text = after_mv(workspace, files, "PostgreSQL", "Jo's: db")["b.lineage.yaml"]
    assert text == """flows:\n  - '"Jo''s: db"/h/d/one -> "Jo''s: db"/h/d/two'"""


def test_a_column_that_is_named_against_a_table_keeps_its_match(workspace):
    files = {"a.lineage": NODES, "b.lineage": "one/orders/id -> two/orders"}
    text = after_mv(workspace, files, "two/orders/id", "key")["b.lineage"]
    assert text == "one/orders/id -> two/orders by name {\n  key <- id\n}"


def test_a_table_that_yaml_declares_is_not_given_its_key_twice(workspace):
    text = "resources:\n  PostgreSQL:\n    nodes:\n      h/d/three/t:\n"
    files = {
        "a.lineage": NODES,
        "b.lineage.yaml": text + "flows: [{from: one/orders, to: three/t, map: copy}]",
    }
    after_mv(workspace, files, "one/orders/id", "key")
    assert "id [Column] int" in workspace.run("tree", "three/t").stdout


def test_one_of_two_namesakes(workspace):
    text = "resource PostgreSQL {\n  h/d/s/a[Table] (x)\n  h/d/s/a[View] (x)\n}\n"
    text += "PostgreSQL/h/d/s/a[Table] -> PostgreSQL/h/d/s/a[View]\n"
    files = after_mv(workspace, {"a.lineage": text}, "PostgreSQL/h/d/s/a[View]", "v")
    assert files["a.lineage"] == text.replace("a[View]", "v[View]")


def test_a_declaration_that_an_anchor_shares_is_refused(workspace):
    workspace.write({"lineage.yaml": "resources: {Filesystem: {nodes: {h/a: &both [x], h/b: *both}}}"})
    assert (
        "shares its declaration with `/Filesystem/h/b/x`"
        in workspace.run("mv", "Filesystem/h/a/x", "y").stderr
    )


def test_a_match_that_survives_needs_no_entry(workspace):
    files = {"a.lineage": NODES, "b.lineage": "one/orders -> two/orders"}
    assert after_mv(workspace, files, "one/orders/amount", "AMOUNT")["b.lineage"] == files["b.lineage"]


def test_what_a_copy_made_keeps_its_name_and_data_type(workspace):
    text = after_mv(workspace, {"a.lineage": NODES + "one -> three by copy\n"}, "one/orders/id", "key")[
        "a.lineage"
    ]
    assert text.endswith(
        "  h/d/three/orders (id: int)\n}\none -> three by copy (except_tables = [orders])\n"
        "one/orders -> three/orders by copy (except = [key]) {\n  id <- key\n}\n"
    )


def test_a_moved_declaration_takes_its_comments_along(workspace):
    files = after_mv(
        workspace, {"a.lineage": NODES + "one/orders/id -> two/users/id\n"}, "one/orders", "two/bills"
    )
    assert files["a.lineage"] == tidy("""
        resource PostgreSQL {
          h/d/one as one {
            users (id, name)
          }
          h/d/two as two {
            orders (id, amount)
            users (id, name)
            # The orders.
            bills (id: int, amount: int)  # by day
          }
          h/d/three as three
        }
        two/bills/id -> two/users/id
        """)


def test_moving_a_column(workspace):
    files = {"a.lineage": NODES, "b.lineage": "one/orders -> two/orders"}
    files = after_mv(workspace, files, "two/orders/amount", "two/users/amount")
    assert "    orders (id)\n    users (id, name, amount)\n" in files["a.lineage"]
    assert files["b.lineage"] == "one/orders -> two/orders\none/orders/amount -> two/users/amount"


def test_a_resource_keeps_the_type_that_its_name_gave(workspace):
    files = after_mv(workspace, {"a.lineage": NODES + "alias x = /PostgreSQL/h\n"}, "PostgreSQL", "Shop")
    assert files["a.lineage"] == tidy(NODES).replace("PostgreSQL", "Shop[PostgreSQL]") + "alias x = /Shop/h\n"


def test_line_ends_and_the_byte_order_mark_are_kept(workspace):
    saved = b"\xef\xbb\xbfresource Filesystem {\r\n  h/a.csv (x)\n}\r\n"
    workspace.write({"a.lineage": saved}).run("mv", "Filesystem/h/a.csv", "b.csv")
    assert files_of(workspace) == {"a.lineage": saved.replace(b"a.csv", b"b.csv")}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("shop/customers/email", "e-mail 🙂"),
        ("shop/orders", "purchases"),
        ("shop/customers", "mart/customers"),
        ("mart/dim_customer", "a: b, 'c'"),
        ("mart/dim_product/unit_cost", "mart/dim_customer/cost"),
        ("mart/fact_sales/order_date", "day"),
        ("inbound/exchange_rates.csv", "rates.csv"),
        ("nightly/build_sales", "sales"),
        ("Warehouse", "DWH"),
    ],
)
def test_the_retail_example_stays_valid_and_tidy(workspace, old, new):
    copy_example("retail", workspace.root)
    before = files_of(workspace)
    after_mv(workspace, {}, old, new)
    assert files_of(workspace) != before
    assert workspace.run("check", "--strict", "--env", "prod").exit_code == 0
    assert workspace.run("fmt", "--check").exit_code == 0


@pytest.mark.parametrize(
    ("more", "old", "new", "message"),
    [
        ("", "one/orders", "PostgreSQL/h/orders", "a Table cannot be directly in `/PostgreSQL/h`"),
        ("", "one/orders", "users", "exists already"),
        ("", "one", "one/orders/x", "inside itself"),
        ("", "one/orders", "one/nowhere/x", "there is no `nowhere`"),
        ("", "one/orders", "x[View]", "keeps its type"),
        ("one/orders -> two/users", "one/orders/amount", "name", "it would add the edge from"),
        ("one -> three by copy", "three/orders", "x", "it is not declared"),
        ("resource PostgreSQL { h/d/one/twin { like = one/users } }", "one/users/id", "x", "it would lose"),
        ("resource Filesystem { ${host}/a.csv (x) }", "Filesystem/ftp", "x", "comes from a variable"),
        (
            "resource Filesystem { h/a/x (id)\n h/b/y (id) }",
            "Filesystem/h/a/x/id",
            "Filesystem/h/b/y/z",
            "a Directory",
        ),
    ],
)
def test_a_refusal_changes_nothing(workspace, more, old, new, message):
    workspace.write({"a.lineage": NODES, "b.lineage": more, "lineagec.yaml": "vars: {host: ftp}"})
    before = files_of(workspace)
    result = workspace.run("mv", old, new)
    assert (result.exit_code, files_of(workspace)) == (2, before)
    assert message in result.stderr


def test_a_project_with_errors_is_left_alone(workspace):
    result = workspace.write({"a.lineage": NODES + "one/x -> two"}).run("mv", "one/orders", "bills")
    assert (result.exit_code, b"bills" in files_of(workspace)["a.lineage"]) == (1, False)


def test_two_flows_that_an_alias_gives_one_origin_are_amended_once(workspace):
    files = {
        "a.lineage": NODES,
        "b.lineage.yaml": "flows:\n  - &f {from: one/orders, to: two/orders}\n  - *f\n",
    }
    assert after_mv(workspace, files, "one/orders/amount", "net")["b.lineage.yaml"] == (
        "flows:\n  - &f {from: one/orders, to: two/orders, map: name, columns: {amount: net}}\n  - *f\n"
    )


@pytest.mark.parametrize("setting", ["external = true", "layer = Model"])
def test_a_move_that_would_change_external_or_the_layer_is_refused(workspace, setting):
    text = f"""
        layers = {{ Model = Logical }}
        resource A {{
          levels = [Schema, Table, Column]
          s {{ t (x) }}
        }}
        resource B {{
          levels = [Schema, Table, Column]
          {setting}
          s/u (x)
        }}
        """
    result = workspace.write({"a.lineage": text}).run("mv", "A/s/t", "B/s/t")
    assert "would change the attributes, the layer or `external` of `/A/s/t`" in result.stderr


TWIN_JOBS = """
resource Tool {
  levels = [Folder, Task, Field]
  f/load as load
  f/twin as twin { like = { node = load, edges = true } }
}
"""


@pytest.mark.parametrize(
    ("flows", "old", "new", "leaf"),
    [
        ("one/users -> two/users via load", "two/users/id", "key", "users.key"),
        ("one/users -> two/users via load", "two/users", "people", "people.id"),
        ("one/users -> two/users via load by whole", "two/users", "people", "people"),
        ("one -> two via load", "two/users/name", "two/orders/name", "orders.name"),
        (
            "one/users -> two/users via load\ntwo/users -> one/users via twin",
            "one/users/id",
            "key",
            "one.users.key",
        ),
        ("one/users -> two/users via load\ntwo/users -> one/users via twin", "one", "uno", "uno.users.id"),
    ],
)
def test_the_leaves_of_a_job_that_like_takes_with_its_edges_follow_their_columns(
    workspace, flows, old, new, leaf
):
    after_mv(workspace, {"a.lineage": NODES + TWIN_JOBS + flows}, old, new)
    assert workspace.run("impact", f"twin/{leaf}").exit_code == 0


def test_a_parameter_that_like_repeats_is_not_renamed(workspace):
    flows = "one/users -> two/users via load\nload/p -> two/users/id"
    workspace.write({"a.lineage": NODES + TWIN_JOBS.replace("as load", "as load (p)") + flows})
    assert "it would lose `/Tool/f/twin/p`" in workspace.run("mv", "load/p", "q").stderr
    after_mv(workspace, {}, "two/users/id", "key")
