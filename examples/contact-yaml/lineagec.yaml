connection: contact
