# The web shop's database.
x-personal: &personal {PII: "true"}

resources:
  Shop:
    type: PostgreSQL
    description: The web shop's transactional database.
    nodes:
      ${shop_host}/shop/public:
        as: shop
        attributes: {Owner: shop-team}
        nodes:
          customers:
            description: One row for each account.
            columns:
              id: bigint
              first_name: {datatype: text, attributes: *personal}
              last_name: {datatype: text, attributes: *personal}
              email: {datatype: text, attributes: *personal}
              country: char(2)
              is_test: boolean
          orders:
            description: One row for each checkout.
            columns:
              id: bigint
              customer_id: bigint
              ordered_at: timestamp
              currency: char(3)
              status: text
          order_lines:
            columns:
              order_id: bigint
              sku: text
              quantity: integer
              unit_price: decimal(12,2)
