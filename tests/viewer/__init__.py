"""The lineage page, in real browsers. As a package, its tests can share one browser and then close it."""
