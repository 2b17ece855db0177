"""The strategies of OMD's Edge Wizard: pure functions from two lists of names to pairs of positions."""
