"""The target `manta`: Manta's `input` folder, with Direct Links for the edges to scanned columns."""

from pathlib import Path

from lineagec.backends.ome_files import OmeFiles, csv_edges, link_path, row, with_header, write_zip
from lineagec.backends.target import Build, Counts, written_nodes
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
    members = OmeFiles(graph, resources, nodes, edges).members(settings, f"input/import/{import_id}/")
    link_rows = (row(link_path(link.source), link_path(link.target)) for link in links)
    members[f"input/links/{links_id}/links.csv"] = with_header("links.csv", link_rows, settings)
    name = f"{build.connection}.input.zip"
    write_zip(folder / name, members, rows=len(nodes) + len(graph.edges))
    return {name: {"node": len(nodes), "edge": len(edges), "link": len(links)}}
