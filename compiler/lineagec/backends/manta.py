"""The target `manta`: Manta's `input` folder, with Direct Links for the edges to scanned columns."""

from pathlib import Path

from lineagec.backends import ome
from lineagec.backends.ome_files import OmeFiles, csv_edges, has_header, link_path, row, with_header
from lineagec.backends.target import Build, Counts, written_nodes
from lineagec.backends.zips import copy_zip, write_zip
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.formats.manta import is_link
from lineagec.model.graph import Edge
from lineagec.project.settings import FILE_NAME_RULE, is_file_name
from lineagec.syntax.fields import text_at


def check(build: Build, problems: Problems) -> None:
    for key in ("import_id", "links_id"):
        value = text_at(build.project.settings.section("manta"), key)
        if value and not is_file_name(value.text):
            problems.add(
                Code.INVALID_VALUE, value.origin, f"`{key}` cannot be `{value.text}`", hint=FILE_NAME_RULE
            )


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    graph, settings = build.graph, build.project.settings.section("manta")
    edges: list[Edge] = []
    links: list[Edge] = []
    for edge in csv_edges(graph):
        (links if is_link(edge) else edges).append(edge)
    nodes = written_nodes(graph, edges)
    used = {node.resource for node in nodes}
    resources = [resource for resource in graph.resources if resource in used or not resource.external]

    import_id, links_id = (settings.get(key, build.connection) for key in ("import_id", "links_id"))
    name, rows = f"{build.connection}.input.zip", len(nodes) + len(edges)
    twin, import_folder = folder / ome.file_name(build), f"input/import/{import_id}/"
    same_header = has_header(settings) == has_header(build.project.settings.section("ome"))
    if not links and len(resources) == len(graph.resources) and same_header and twin.exists():
        copy_zip(twin, folder / name, import_folder, rows)  # The target `ome` has just written these rows.
    else:
        files = OmeFiles(graph, resources, nodes, edges)
        write_zip(folder / name, files.members(settings, import_folder), rows)
    link_rows = (row(link_path(link.source), link_path(link.target)) for link in links)
    links_file = {f"input/links/{links_id}/links.csv": with_header("links.csv", link_rows, settings)}
    write_zip(folder / name, links_file, len(links))
    return {name: {"node": len(nodes), "edge": len(edges), "link": len(links)}}
