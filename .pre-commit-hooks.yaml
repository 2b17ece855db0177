- id: lineagec-check
  name: lineagec check
  description: Check the lineage project. Give its folder in `args`, unless it is the repository's root.
  entry: lineagec check
  language: python
  additional_dependencies: [".[sql,sheets]"]  # They read `inputs`.
  # A change to one file, or its deletion, can break a flow in any other.
  pass_filenames: false
  always_run: true
