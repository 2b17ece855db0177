resources:
  Mainframe:  # The type is the name, so templates/mainframe.yaml applies.
    nodes:
      PROD1:
        nodes:
          BILLING/INVOICE.MASTER:
            as: master
            columns: [INV-NUMBER, INV-ACCOUNT, INV-CENTS, INV-STATUS]
          BILLING.JCL[Job Library]/EXTRACT: {as: extract}
  Filesystem:
    nodes:
      sftp.example.com/outbound/invoices.csv: {as: invoices, columns: [number, account, amount]}

flows:
  - from: master
    to: invoices
    via: extract
    map: name
    match: {strip_source_prefix: INV-}
    columns:
      amount: {from: INV-CENTS, logic: INV-CENTS / 100}
    filter: [INV-STATUS]
