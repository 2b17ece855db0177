"""Pass: apply `annotate`. It runs last, so that it can name a node whatever made it."""

from collections.abc import Sequence

from lineagec.diagnostics.codes import Code
from lineagec.lowering.builder import Builder
from lineagec.lowering.references import References
from lineagec.model.details import NO_DETAILS, Details, overridden
from lineagec.model.graph import Node
from lineagec.model.origin import file_id
from lineagec.syntax.document import Annotation


def apply_annotations(builder: Builder, references: References, annotations: Sequence[Annotation]) -> None:
    if not annotations:
        return
    likenesses = [pair for duplicates in builder.likenesses for pair in duplicates.items()]
    originals: dict[Node, list[Node]] = {}
    for original, duplicate in likenesses:
        originals.setdefault(duplicate, []).append(original)

    def declared(node: Node) -> Details:
        """Return what sources say of the node itself. What an input or `like` gave it may be overridden."""
        return {
            key: fact
            for key, fact in node.details.items()
            if (owner := builder.owners.get(file_id(fact.origin)))
            and owner.input is None
            and all(original.details.get(key) is not fact for original in originals.get(node, ()))
        }

    annotated: dict[Node, Details] = {}
    for reference, details in annotations:
        node = references.resolve(reference)
        if node and node.parent is None:
            message = f"`annotate` takes a node, and `{node.path}` is a resource"
            builder.problems.add(Code.INVALID_VALUE, reference.origin, message)
        elif node:
            earlier = annotated.get(node, NO_DETAILS)
            builder.report_disagreements(node, overridden(earlier, declared(node)), details)
            annotated[node] = overridden(details, earlier)
    for original, duplicate in likenesses:
        if original in annotated:
            own = overridden(declared(duplicate), annotated.get(duplicate, NO_DETAILS))
            annotated[duplicate] = overridden(annotated[original], own)
    for node, details in annotated.items():
        node.details = overridden(node.details, details)
        if node in builder.own_details:
            builder.own_details[node] = overridden(builder.own_details[node], details)
