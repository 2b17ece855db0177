"""The catalogue of finding codes. Each has a page in `explanations/`."""

from enum import StrEnum
from pathlib import Path


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Code(StrEnum):
    SYNTAX = "syntax"
    DUPLICATE_KEY = "duplicate-key"
    UNKNOWN_KEY = "unknown-key"
    INVALID_VALUE = "invalid-value"
    UNKNOWN_VARIABLE = "unknown-variable"
    LIMIT_EXCEEDED = "limit-exceeded"
    UNKNOWN_NODE = "unknown-node"
    AMBIGUOUS_NODE = "ambiguous-node"
    DUPLICATE_NODE = "duplicate-node"
    DUPLICATE_ALIAS = "duplicate-alias"
    CONFLICTING_DECLARATION = "conflicting-declaration"
    INVALID_HIERARCHY = "invalid-hierarchy"
    INVALID_LAYER = "invalid-layer"
    INVALID_EDGE = "invalid-edge"
    INVALID_ATTRIBUTE = "invalid-attribute"
    INVALID_CANVAS = "invalid-canvas"
    EMPTY_FLOW = "empty-flow"
    MISSING_MAP = "missing-map"
    AMBIGUOUS_MATCH = "ambiguous-match"
    COPY_CYCLE = "copy-cycle"
    MISSING_PROPAGATION = "missing-propagation"
    FORBIDDEN_FLOW = "forbidden-flow"
    MISSING_ATTRIBUTE = "missing-attribute"
    STALE_APPROVAL = "stale-approval"
    INVALID_INPUT = "invalid-input"
    LOSSY_IMPORT = "lossy-import"
    EXTERNAL_GONE = "external-gone"
    EXTERNAL_RETYPED = "external-retyped"
    EXTERNAL_RECASED = "external-recased"
    EXTERNAL_CHILDREN = "external-children"
    EXTERNAL_ATTRIBUTES = "external-attributes"
    EXTERNAL_EDGES = "external-edges"
    BROKEN_FLOW = "broken-flow"
    STALE_EDGE = "stale-edge"
    NOT_IN_EVIDENCE = "not-in-evidence"
    UNDECLARED_COLUMN = "undeclared-column"
    DATATYPE_DIFFERS = "datatype-differs"
    LINEAGE_DIFFERS = "lineage-differs"
    UNMAPPED_SERVER = "unmapped-server"

    NO_TEMPLATE = "no-template"
    DUPLICATE_EDGE = "duplicate-edge"
    ORDER_MISMATCH = "order-mismatch"
    UNPAIRED_TABLE = "unpaired-table"
    SIMILAR_NAMES = "similar-names"
    UNMAPPED_COLUMN = "unmapped-column"
    GUESSED_TYPE = "guessed-type"
    LOGIC_MISMATCH = "logic-mismatch"
    PLAIN_NULL = "plain-null"
    SKIPPED_FILE = "skipped-file"
    UNUSED_SETTING = "unused-setting"
    LEFTOVER_FILE = "leftover-file"
    WRONG_ROLE = "wrong-role"
    DROPPED_DATA = "dropped-data"
    UNREADABLE_INPUT = "unreadable-input"
    UNRESOLVED_LINEAGE = "unresolved-lineage"
    NOT_EXPORTED = "not-exported"

    @property
    def severity(self) -> Severity:
        """Before the project's `rules` have their say."""
        return Severity.WARNING if self in WARNINGS else Severity.ERROR

    def explanation(self) -> str:
        """Markdown: what it means, why it matters, a bad and a good example."""
        return (Path(__file__).parent / "explanations" / f"{self}.md").read_text(encoding="utf-8")

    def summary(self) -> str:
        return self.explanation().partition("\n")[0]


WARNINGS = frozenset(
    {
        Code.NO_TEMPLATE,
        Code.DUPLICATE_EDGE,
        Code.ORDER_MISMATCH,
        Code.UNPAIRED_TABLE,
        Code.SIMILAR_NAMES,
        Code.UNMAPPED_COLUMN,
        Code.GUESSED_TYPE,
        Code.LOGIC_MISMATCH,
        Code.PLAIN_NULL,
        Code.SKIPPED_FILE,
        Code.UNUSED_SETTING,
        Code.LEFTOVER_FILE,
        Code.WRONG_ROLE,
        Code.DROPPED_DATA,
        Code.UNREADABLE_INPUT,
        Code.UNRESOLVED_LINEAGE,
        Code.NOT_EXPORTED,
    }
)

POLICY_ERRORS = frozenset({Code.MISSING_PROPAGATION, Code.FORBIDDEN_FLOW, Code.MISSING_ATTRIBUTE})
"""The broken policies that a baseline can accept."""
