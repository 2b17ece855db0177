"""The passes that make what a source declares: layers, resources, nodes and canvases."""
