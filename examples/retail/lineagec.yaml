connection: retail
description: From the web shop and the suppliers' files to the sales reports.

vars:
  shop_host: shop-dev.example.com
  warehouse_host: dwh-dev.example.com

environments:
  dev: {}
  prod:
    shop_host: shop.example.com
    warehouse_host: dwh.example.com

rules:
  unmapped-column: error

policies:
  forbid:
    - {from: mart, to: shop, reason: nothing is written back to the shop}
  require:
    - {attribute: Owner, under: [shop, inbound, staging, mart, nightly, reports]}
