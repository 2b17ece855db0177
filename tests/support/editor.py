"""An editor: a real client of `lineagec lsp` over standard input and output."""

import sys

from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

SERVER = ClientServerConfig(server_command=[sys.executable, "-m", "lineagec", "lsp"])
CURSOR = "‸"


class Editor:
    def __init__(self, client, root):
        self.client, self.root = client, root
        self.texts = {}
        self._version = 0

    async def start(self):
        capabilities = client_capabilities("visual-studio-code")
        self.client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda _: None)
        await self.client.initialize_session(
            types.InitializeParams(capabilities, root_uri=self.root.as_uri())
        )

    def uri(self, name):
        return (self.root / name).as_uri()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def findings(self, name):
        return list(self.client.diagnostics.get(self.uri(name), ()))

    async def type(self, name, text):
        """Set a buffer and wait for its findings. Returns the document and the position of the cursor."""
        above, _, _ = text.partition(CURSOR)
        text, uri = text.replace(CURSOR, ""), self.uri(name)
        self._version += 1
        if name in self.texts:
            changes = [types.TextDocumentContentChangeWholeDocument(text)]
            versioned = types.VersionedTextDocumentIdentifier(self._version, uri)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(versioned, changes))
        else:
            item = types.TextDocumentItem(uri, "lineage", self._version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        await self._findings_of(name)
        column = len(above.rpartition("\n")[2].encode("utf-16-le")) // 2
        return {"text_document": self.document(name), "position": types.Position(above.count("\n"), column)}

    async def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))
        await self._findings_of(name)

    async def _findings_of(self, name):
        self.client.diagnostics.pop(self.uri(name), None)
        while self.uri(name) not in self.client.diagnostics:
            await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)


def applied(text, edits):
    """As a client that counts UTF-16 units would make them."""
    lines = text.split("\n")

    def offset(position):
        line = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return sum(len(each) + 1 for each in lines[: position.line]) + len(line)

    for start, end, new in sorted(
        ((offset(e.range.start), offset(e.range.end), e.new_text) for e in edits), reverse=True
    ):
        text = text[:start] + new + text[end:]
    return text


def marked(text, place):
    """The text with this range in «guillemets»."""
    ends = [types.TextEdit(types.Range(at, at), mark) for at, mark in ((place.start, "«"), (place.end, "»"))]
    return applied(text, ends)
