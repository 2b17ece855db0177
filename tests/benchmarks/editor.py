"""How long the language server takes to answer, on a project of 10,000 edges in 100 files.

Run from the repository's root: `python -m tests.benchmarks.editor`. Each time runs from sending the request
to receiving the answer, over standard input and output.
"""

import asyncio
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from lsprotocol import types

from tests.support.editor import CURSOR, SERVER, Editor

FILES, FLOWS, COLUMNS, ROUNDS = 100, 5, 20, 15


def source(number):
    """Odd files are in the grammar."""
    columns = ", ".join(f"c{each}" for each in range(COLUMNS))
    tables = [f"{side}{each}" for each in range(FLOWS) for side in "st"]
    schema, pairs = f"m{number}", [(f"m{number}/s{each}", f"m{number}/t{each}") for each in range(FLOWS)]
    if number % 2:
        lines = ["resource PostgreSQL {", f"  host/db/{schema} as {schema} {{"]
        lines += [*(f"    {table} ({columns})" for table in tables), "  }", "}"]
        return f"{schema}.lineage", "\n".join([*lines, *(f"{a} -> {b}" for a, b in pairs), ""])
    lines = ["resources:", "  PostgreSQL:", "    nodes:", f"      host/db/{schema}:", f"        as: {schema}"]
    lines += ["        nodes:", *(f"          {table}: [{columns}]" for table in tables), "flows:"]
    return f"{schema}.lineage.yaml", "\n".join(
        [*lines, *(f"  - {{from: {a}, to: {b}}}" for a, b in pairs), ""]
    )


async def timed(awaitable):
    start = time.perf_counter()
    result = await awaitable
    return result, 1000 * (time.perf_counter() - start)


async def measure(editor, name, text):
    client, times = editor.client, {"edit": [], "completion": [], "definition": [], "references": []}
    for number in range(ROUNDS):
        _, edit = await timed(editor.type(name, text.replace("/t0", f"/slip{number}")))
        assert "unknown-node" in [finding.code for finding in editor.findings(name)]
        times["edit"].append(edit)
        cursor = await editor.type(name, text.replace("/t0", f"/{CURSOR}t0"))
        assert editor.findings(name) == []
        requests = {
            "completion": types.CompletionParams(**cursor),
            "definition": types.DefinitionParams(**cursor),
            "references": types.ReferenceParams(types.ReferenceContext(True), **cursor),
        }
        for label, params in requests.items():
            answer, took = await timed(client.protocol.send_request_async(f"textDocument/{label}", params))
            assert answer
            times[label].append(took)
    for label, each in times.items():
        print(f"{name:18} {label:11} median {median(each):4.0f} ms, slowest {max(each):4.0f} ms")


async def main(root):
    sources = [source(number) for number in range(FILES)]
    for name, text in sources:
        (root / name).write_text(text)
    editor = Editor(await SERVER.start(), root)
    await editor.start()
    _, first = await timed(editor.type(*sources[0]))
    print(f"{FILES * FLOWS * COLUMNS:,} edges in {FILES} files; first findings after {first:.0f} ms")
    for name, text in sources[FILES // 2 :][:2]:
        await measure(editor, name, text)
    await editor.client.shutdown_session()
    await editor.client.stop()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
