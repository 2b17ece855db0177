connection: billing
description: A mainframe batch that writes the invoice extract.

templates: [templates]

omd:
  template: diagram.json.j2
