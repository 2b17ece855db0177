resources:
  Warehouse:
    nodes:
      ${warehouse_host}/dwh/mart:
        nodes:
          dim_customer:
            description: One row for each real customer.
            columns:
              customer_id: bigint
              full_name: {datatype: text, attributes: {PII: "true"}}
              email: {datatype: text, attributes: {PII: "true"}}
              country: char(2)
          dim_product:
            description: One row for each product on sale.
            columns:
              sku: text
              product_name: text
              category: text
              unit_cost: decimal(12,2)
          fact_sales:
            description: One row for each paid order line.
            columns:
              order_id: bigint
              customer_id: bigint
              sku: text
              order_date: date
              quantity: integer
              revenue_eur: decimal(14,2)
              loaded_at: timestamp
          v_category_margin:
            type: View
            columns: [category, order_date, revenue_eur, margin_eur]

flows:
  - from: inbound/products.csv
    to: mart/dim_product
    via: nightly/load_products
    match: {ignore_special: true}  # `Product Name` is `product_name`

  - from: staging/customers
    to: mart/dim_customer
    via: nightly/build_customers
    map: name
    columns:
      customer_id: id
      full_name: {from: [first_name, last_name], logic: "first_name || ' ' || last_name"}
      email: {from: email, logic: lower(email)}
    filter: [is_test]

  - from: [staging/orders, staging/order_lines, staging/exchange_rates]
    to: mart/fact_sales
    via: nightly/build_sales
    map: name
    columns:
      order_date: {from: ordered_at, logic: "ordered_at::date"}
      revenue_eur: {from: [quantity, unit_price, eur_rate], logic: quantity * unit_price * eur_rate}
      loaded_at: {logic: now()}
    filter: [status, orders/id, orders/currency, exchange_rates/currency, rate_date]

  - from: [mart/fact_sales, mart/dim_product]
    to: mart/v_category_margin
    map: name
    columns:
      revenue_eur: {from: revenue_eur, logic: sum(revenue_eur)}
      margin_eur: {from: [revenue_eur, quantity, unit_cost], logic: sum(revenue_eur - quantity * unit_cost)}
    filter: [fact_sales/sku, dim_product/sku]
