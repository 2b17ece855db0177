"""What earlier mistakes have left unknown, so that one mistake gives one finding."""

import re
from collections.abc import Iterable

from lineagec.model.graph import Node, Resource
from lineagec.model.origin import Origin

_WORD = re.compile(r"\w+")


class ErrorRecovery:
    def __init__(self, unread: Iterable[str] = (), *, files_missing: bool = False) -> None:
        self._unread_words: set[str] = set()
        self.set_aside(unread)
        self.files_missing = files_missing
        self.excused: set[Origin] = set()
        """The references and flows that failed, whether or not a finding of their own says so."""
        self.incomplete: set[Node] = set()
        """These may lack children, at any depth."""
        self.failed_flow_targets: set[Node] = set()
        """A flow that failed would have written here."""
        self.missed_children: set[tuple[Node, int, str]] = set()
        """The parents of misspelt targets, each with its size and a strategy, so that each is read once."""
        self.untyped: set[Node] = set()
        """The type or the place of these has been reported already."""
        self.unknown_template: set[Resource] = set()
        """The template of these is not known."""
        self.wrong_layer: set[Resource] = set()
        """These are not in the layer that they ask for."""

    def give_up_on(self, node: Node) -> None:
        """What was to give this node its type and its children has failed."""
        self.incomplete.add(node)
        self.untyped.add(node)

    def set_aside(self, texts: Iterable[str]) -> None:
        self._unread_words.update(word for text in texts for word in _WORD.findall(text))

    def may_be_declared(self, name: str) -> bool:
        """Whether the name stands in text that could not be read."""
        if self.files_missing:
            return True
        return bool(self._unread_words) and self._unread_words.issuperset(_WORD.findall(name))

    def may_lack_children(self, node: Node) -> bool:
        return self.is_incomplete(node) or (not node.leaf and self.may_be_declared(node.name))

    def is_incomplete(self, node: Node) -> bool:
        return bool(self.incomplete) and not self.incomplete.isdisjoint(node.ancestry())

    def may_lack_feeds(self, table: Node) -> bool:
        if self._unread_words or self.files_missing:
            return True  # Text that was not read may hold a flow to any table, through any alias.
        return bool(self.failed_flow_targets) and not self.failed_flow_targets.isdisjoint(table.ancestry())
