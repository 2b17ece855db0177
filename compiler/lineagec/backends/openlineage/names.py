"""Names of datasets that a consumer would confuse, refuse or drop."""

import re

from lineagec.backends.export_losses import NotExported
from lineagec.backends.openlineage.plan import Plan
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.formats.openlineage import FILES, Name
from lineagec.formats.openlineage_consumers import Consumer
from lineagec.model.graph import Node

_OWN_NAMESPACE = "under `namespaces` in the section `openlineage`"
# What Java's `URI` refuses after the host. Unlike RFC 3986, it takes letters of any script.
_NOT_IN_URI = re.compile(r'[\s\x00-\x1f\x7f-\x9f"<>\[\\\]^`{|}]|%(?![0-9a-fA-F]{2})|#.*#')


def check_names(planned: Plan, consumer: Consumer, problems: Problems, left_out: NotExported) -> None:
    """A consumer takes equal names for one thing, and would join their lineage."""
    owners: dict[Name, Node] = {}
    in_events = planned.in_jobs() if consumer.name and not consumer.archive else planned.datasets
    for table, name in planned.datasets.items():
        if table not in in_events:
            continue
        seen = _as_seen(table, name, consumer)
        if (other := owners.setdefault(seen, table)) is not table:
            message = f"`{other.path}` and `{table.path}` would both be `{seen.name}` in `{seen.namespace}`"
            message += f", since {consumer.title} ignores the host" if seen != name else ""
            hint = f"give one its own namespace{', with no `://`' if seen != name else ''}, {_OWN_NAMESPACE}"
            problems.clash(Code.CONFLICTING_DECLARATION, other.origin, table.origin, message, hint=hint)
        _check_columns(table, problems)
        if 0 < consumer.longest_name < len(whole := "/".join(name)):
            message = (
                f"this dataset's namespace and name have {len(whole):,} characters, "
                f"and {consumer.title} takes {consumer.longest_name:,}"
            )
            problems.add(Code.LIMIT_EXCEEDED, table.origin, message)
        if consumer.names_are_uris and "://" in name.namespace and _NOT_IN_URI.search("/".join(name)):
            reason = (
                f"{consumer.title} drops a name that a URI cannot hold, such as one with a space, "
                f"unless it is given a namespace with no `://` {_OWN_NAMESPACE}"
            )
            left_out.add("dataset", reason, table.origin)


def _as_seen(table: Node, name: Name, consumer: Consumer) -> Name:
    if consumer.ignores_hosts and table.resource.type != FILES:
        return name._replace(namespace=name.namespace.partition("://")[0])
    return name


def _check_columns(table: Node, problems: Problems) -> None:
    for column in table.leaves():
        if column.namesakes and (first := column.namesakes[0]) is not column and first.leaf:
            message = f"`{table.path}` has two columns `{column.name}`, which OpenLineage cannot tell apart"
            problems.clash(Code.CONFLICTING_DECLARATION, first.origin, column.origin, message)
