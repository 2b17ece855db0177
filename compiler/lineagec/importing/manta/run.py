"""The order of an import's steps. Each reports to the problems of the inputs."""

from collections.abc import Iterable, Sequence

from lineagec.diagnostics.findings import has_errors
from lineagec.formats.manta import MANTA_NAMES
from lineagec.importing.declarations import is_plain_column
from lineagec.importing.destination import Destination, Sources
from lineagec.importing.manta.drafting import draft_of
from lineagec.importing.manta.losses import check_nothing_lost, check_representable
from lineagec.inputs.draft import Draft
from lineagec.inputs.manta import pulled
from lineagec.inputs.manta.reading import Inputs
from lineagec.inputs.manta.repository import Attributes, Repository
from lineagec.inputs.manta.selection import select
from lineagec.inputs.manta.shaping import shape
from lineagec.model.details import Field
from lineagec.model.graph import Node
from lineagec.syntax.values import open_brackets

DATA_TYPE = MANTA_NAMES[Field.DATATYPE]


def import_all(inputs: Inputs, destination: Destination) -> Sources | None:
    """None if the inputs hold something that no source can say."""
    inputs.report_dropped()
    return _checked_sources(inputs, inputs.repository, destination)


def pull(
    inputs: Inputs, tops: Iterable[Node], selected: Sequence[str], destination: Destination
) -> Sources | None:
    """`selected` are the paths that an update is to follow again."""
    selection = select(inputs.repository, tops)
    scanned = _set_attributes_aside(selection)
    sources = _checked_sources(inputs, selection, destination, pulled.header(selected))
    if sources is None:
        return None
    files = sources.compilation.project.sources
    by_file: dict[str, list[tuple[Node, Attributes]]] = {name: [] for name in sources.texts}
    for node in sources.compilation.graph.nodes():
        if attributes := scanned.get(pulled.identity(node)):
            by_file[files.file_of(node.origin).path].append((node, attributes))
    texts = {name: text + pulled.footer(by_file[name]) for name, text in sources.texts.items()}
    return sources._replace(texts=texts)


def _set_attributes_aside(selection: Repository) -> dict[str, Attributes]:
    """All but the data types that a column can be declared with, which no build sends back."""
    shape(selection, Draft())
    read, selection.attributes = selection.attributes, {}
    scanned = {}
    for node in selection.graph.nodes():
        attributes = dict(read.get(node, {}))
        datatype, *others = set(attributes.get(DATA_TYPE, [""]))
        if is_plain_column(node) and datatype and not others and not open_brackets(datatype):
            selection.attributes[node] = {DATA_TYPE: attributes.pop(DATA_TYPE)}
        scanned[pulled.identity(node)] = attributes
    return scanned


def _checked_sources(
    inputs: Inputs, repository: Repository, destination: Destination, header: str = ""
) -> Sources | None:
    draft = draft_of(repository, pulled=bool(header))
    check_representable(repository, inputs.problems)
    if has_errors(inputs.findings()):
        return None
    sources = destination.sources(draft, header)
    if not has_errors(sources.compilation.findings):
        check_nothing_lost(repository, sources.compilation.graph, inputs.problems)
    return sources
