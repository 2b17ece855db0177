"""The policies of `lineagec.yaml`."""
