"""One handler for each request and notification of the protocol."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.edits import CannotEditError, Edit
from lineagec.editing.format.run import formatted
from lineagec.editing.move.run import move
from lineagec.lsp import navigation
from lineagec.lsp.completion import completions
from lineagec.lsp.hover import as_markdown, as_text, describe_flow, describe_node
from lineagec.lsp.navigation import Occurrence
from lineagec.lsp.protocol import fixes
from lineagec.lsp.server import OpenSource, Server
from lineagec.project.input_files import ENDINGS
from lineagec.project.load import Options

_WATCHED_SUFFIXES = sorted({"lineage", *(each.rpartition(".")[2] for each in chain(*ENDINGS.values()))})
_KINDS = {
    "column": types.CompletionItemKind.Field,
    "node": types.CompletionItemKind.Struct,
    "alias": types.CompletionItemKind.Reference,
    "type": types.CompletionItemKind.TypeParameter,
}


def make_server(options: Options) -> Server:
    server = Server(options)
    server.feature(types.INITIALIZED)(_watch_files)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_buffer_changed)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_buffer_changed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_buffer_changed)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_buffer_changed)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_disk_changed)
    server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["/", "["]))(_completion)
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(_definition)
    server.feature(types.TEXT_DOCUMENT_REFERENCES)(_references)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    only_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, only_fixes)(_quick_fixes)
    server.feature(types.TEXT_DOCUMENT_FORMATTING)(_formatting)
    server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(_prepare_rename)
    server.feature(types.TEXT_DOCUMENT_RENAME)(_rename)
    return server


def _watch_files(ls: Server, _: types.InitializedParams) -> None:
    workspace = ls.client_capabilities.workspace
    watching = workspace and workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
        watched = types.DidChangeWatchedFilesRegistrationOptions(
            [types.FileSystemWatcher(f"**/*.{{{','.join(_WATCHED_SUFFIXES)}}}")]
        )
        ls.client_register_capability(types.RegistrationParams([types.Registration(method, method, watched)]))


def _buffer_changed(ls: Server, params: Any) -> None:
    ls.changed(params.text_document.uri)


def _disk_changed(ls: Server, _: types.DidChangeWatchedFilesParams) -> None:
    ls.changed()


def _completion(ls: Server, params: types.CompletionParams) -> list[types.CompletionItem] | None:
    if (source := ls.source(params.text_document.uri)) is None:
        return None
    position = ls.positions.offset(source.file, params.position)
    return [
        types.CompletionItem(
            offer.label,
            kind=_KINDS[offer.kind],
            detail=offer.detail or None,
            text_edit=_text_edit(ls, source, edit),
        )
        for offer, edit in completions(source.file, position, source.project.index_with)
    ]


def _definition(ls: Server, params: types.DefinitionParams) -> list[types.Location] | None:
    source, found = _under_cursor(ls, params)
    if source is None:
        return None
    return _locations(ls, source, (navigation.definitions(source.index, each.node) for each in found))


def _references(ls: Server, params: types.ReferenceParams) -> list[types.Location] | None:
    source, found = _under_cursor(ls, params)
    every = params.context.include_declaration
    if source is None:
        return None
    groups = (navigation.references(source.index, each.node, with_declarations=every) for each in found)
    return _locations(ls, source, groups)


def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    source, found = _under_cursor(ls, params)
    if source is None:
        return None
    index, file = source.index, source.file
    lines = [line for each in found for line in describe_node(index.adjacency, index.logic, each.node)]
    position = ls.positions.offset(file, params.position)
    if not found and (flow := navigation.flow_starting_on_line(index, file, position)):
        lines = list(describe_flow(flow))
    if not lines:
        return None
    document = ls.client_capabilities.text_document
    if document and document.hover and types.MarkupKind.Markdown in (document.hover.content_format or ()):
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, as_markdown(as_text(lines))))
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, as_text(lines)))


def _quick_fixes(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction] | None:
    if (source := ls.source(params.text_document.uri)) is None:
        return None
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    return [
        types.CodeAction(
            f"Change to `{finding.replacement}`",
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[each for _, each in ls.diagnostics(source.project, [finding])],
            is_preferred=True,
            edit=types.WorkspaceEdit({params.text_document.uri: [_text_edit(ls, source, edit)]}),
        )
        for finding, edit in fixes(source.index, source.file, lines)
    ]


def _formatting(ls: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    if (source := ls.source(params.text_document.uri)) is None:
        return None
    with _refusals():
        text = formatted(source.file, Problems())
    return None if text is None else _replacing(ls, source, source.file, text)


def _prepare_rename(ls: Server, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder:
    source, chosen = _to_rename(ls, params)
    return types.PrepareRenamePlaceholder(
        ls.positions.range(source.file, chosen.start, chosen.end), chosen.node.name
    )


def _rename(ls: Server, params: types.RenameParams) -> types.WorkspaceEdit:
    ls.reload()  # Files that are not open may have changed with no word from the editor.
    source, chosen = _to_rename(ls, params)
    project, index = source.project, source.index
    if params.new_name == chosen.node.name:
        return types.WorkspaceEdit({})
    with _refusals():
        texts = move(index, project.options, chosen.node, chosen.node.parent, params.new_name).texts
    changes = {ls.uri_of(project, file): _replacing(ls, source, file, text) for file, text in texts.items()}
    return types.WorkspaceEdit(changes)


def _replacing(ls: Server, source: OpenSource, file: SourceFile, text: str) -> list[types.TextEdit]:
    return ls.positions.edits(source.index.compilation.project.location.tree.read(file.path), text)


def _to_rename(ls: Server, params: Any) -> tuple[OpenSource, Occurrence]:
    source, found = _under_cursor(ls, params)
    with _refusals():
        if source is None or not found:
            raise CannotEditError("there is no node's name here")
        if found[0].is_alias:
            raise CannotEditError(
                f"this is an alias of `{found[0].node.path}`; rename the node where its name is"
            )
        if len(found) > 1:
            raise CannotEditError("this name stands for several nodes; rename one where it is declared")
    return source, found[0]


def _under_cursor(ls: Server, params: Any) -> tuple[OpenSource | None, list[Occurrence]]:
    if (source := ls.source(params.text_document.uri)) is None:
        return None, []
    index, file = source.index, source.file
    return source, navigation.occurrences_at(index, file, ls.positions.offset(file, params.position))


def _locations(ls: Server, source: OpenSource, groups: Iterable[list[Occurrence]]) -> list[types.Location]:
    places = dict.fromkeys(each[:3] for group in groups for each in group)
    return [
        types.Location(ls.uri_of(source.project, place[0]), ls.positions.range(*place)) for place in places
    ]


def _text_edit(ls: Server, source: OpenSource, edit: Edit) -> types.TextEdit:
    return types.TextEdit(ls.positions.range(source.file, edit.start, edit.end), edit.text)


@contextmanager
def _refusals() -> Iterator[None]:
    """The editor shows the message of a request that failed."""
    try:
        yield
    except CannotEditError as refusal:
        raise JsonRpcException(str(refusal), types.LSPErrorCodes.RequestFailed.value) from None
