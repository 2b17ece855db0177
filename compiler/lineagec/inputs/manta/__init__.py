"""The reader of Manta's files: OME files, links, a repository export, and the JSON of the target `omd`."""
