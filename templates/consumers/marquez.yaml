# Marquez takes job events too, but finds a column's inputs by run.
title: Marquez
path: /api/v1/lineage
logic_by_column: true
# It stores `_` for any other character, and then no longer matches the inputs of a column.
namespace_characters: a-zA-Z0-9:/_.@+-
