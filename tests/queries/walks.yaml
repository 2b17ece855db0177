# Graphs, and what lies downstream and upstream in them. Python's walk and the page's must both give these answers.
# Paths are below the resource `db`, which has the tables s1/a, s1/b, s2/a, s2/b and s3/a, each with x and y.

a column leads along its own edges only:
  flows: [s1/a -> s1/b, s1/b -> s2/a]
  downstream: {s1/a/x: [s1/b/x, s2/a/x], s2/a/x: []}
  upstream: {s2/a/y: [s1/b/y, s1/a/y]}

a table stands for its columns:
  flows: [s1/a -> s2/a]
  downstream: {s1/a: [s2/a/x, s2/a/y], s1: [s2/a/x, s2/a/y], s1/b: []}

an edge between whole tables carries every column:
  flows: [s1/a -> s1/b by whole, s1/b -> s2/a]
  downstream: {s1/a/x: [s1/b, s2/a/x, s2/a/y]}
  upstream: {s2/a/x: [s1/b/x, s1/a]}

an edge between whole schemas carries every column:
  flows: [s1 -> s2 by whole, s2/a/x -> s3/a/x]
  downstream: {s1/a/x: [s2, s3/a/x], s1/b: [s2, s3/a/x], s1: [s2, s3/a/x]}
  upstream: {s3/a/x: [s2/a/x, s1], s3/a/y: []}

a column does not take the edges of its sibling:
  flows: [s1/a/x -> s2/a/x, s2/a/y -> s3/a/y]
  downstream: {s1/a/x: [s2/a/x]}

a start is not its own consumer in a cycle:
  flows: [s1/a -> s1/b, s1/b -> s1/a]
  downstream: {s1/a/x: [s1/b/x]}
  upstream: {s1/a/x: [s1/b/x]}

a filter is followed:
  flows: [s1/a/x -filter-> s2/a/y, s2/a -> s3/a]
  downstream: {s1/a/x: [s2/a/y, s3/a/y]}

a filter can be left out:
  flows: [s1/a/x -filter-> s2/a/y, s1/a/x -> s3/a/x]
  filters: false
  downstream: {s1/a/x: [s3/a/x]}
