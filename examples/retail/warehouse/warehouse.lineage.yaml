# The warehouse and the jobs that load it. The files beside this one add the tables and the flows.
resources:
  Warehouse:
    type: PostgreSQL
    description: The analytics warehouse.
    nodes:
      ${warehouse_host}/dwh:
        nodes:
          staging: {as: staging, attributes: {Owner: data-platform}}
          mart: {as: mart, attributes: {Owner: analytics}}

  Jobs:
    type: Custom ETL
    nodes:
      scheduler.example.com/nightly:
        as: nightly
        attributes: {Owner: data-platform}
        nodes:
          load_products: {description: Loads the suppliers' catalogue.}
          build_customers: {description: Leaves out test accounts.}
          build_sales: {description: Prices each paid order line in euros.}
