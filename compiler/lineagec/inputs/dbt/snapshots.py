"""The columns that dbt adds to a snapshot's query."""

from collections.abc import Iterator

from lineagec.inputs.dbt.manifest import DbtNode
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.parsing import parse_text
from lineagec.inputs.sql.scope import Scope
from lineagec.inputs.sql.values import Column, Relation, Value, computed, either


def bookkeeping_columns(node: DbtNode, rows: Relation, evaluator: Evaluator) -> Iterator[Column]:
    def setting(key: str) -> Value:
        expressions = (parse_text(text, evaluator.dialect) for text in node.config.texts(key))
        return either([evaluator.value(each, Scope(row=rows)) for each in expressions])

    key, changed_at = setting("unique_key"), setting("updated_at")
    if node.config.text("strategy") == "check":
        checks_all = node.config.texts("check_cols") == ["all"]
        changes = rows.influences if checks_all else setting("check_cols").influences
    else:
        changes = ()
    if not changed_at.terms:
        changed_at = computed([], "the time of the snapshot")
    values = {
        "dbt_scd_id": computed([key, changed_at], "a hash of the unique key and the time of the change"),
        "dbt_updated_at": changed_at,
        "dbt_valid_from": changed_at,
        "dbt_valid_to": computed([changed_at], "the time of the next change").filtered(key.influences),
    }
    if node.config.text("hard_deletes") == "new_record":
        values["dbt_is_deleted"] = computed([], "whether the key has gone").filtered(key.influences)
    renamed = node.config.at("snapshot_meta_column_names")
    for name, value in values.items():
        yield Column(
            evaluator.dialect.name(renamed.text(name) or name, quoted=False), value.filtered(changes)
        )
