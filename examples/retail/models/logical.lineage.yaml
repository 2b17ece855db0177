# What the business calls things, and the columns that hold them.
resources:
  Business model:
    type: PowerDesigner LDM
    nodes:
      Retail/retail.ldm/Sales:
        as: model
        nodes:
          Customer: [Customer ID, Full Name, Email, Country]
          Product: [SKU, Product Name, Category, Unit Cost]

flows:
  - {from: model/Customer, to: mart/dim_customer, type: maps_to, match: {ignore_special: true}}
  - {from: model/Product, to: mart/dim_product, type: maps_to, match: {ignore_special: true}}
