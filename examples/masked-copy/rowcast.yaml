# For PostgreSQL, write a link as
#   {url: "jdbc:postgresql://HOST/DATABASE", user: rowcast, password: "${PASSWORD}"}
links:
  shop: {url: "jdbc:sqlite:shop.db"}
  analysts: {url: "jdbc:sqlite:analysts.db"}

pipes:
  masked:
    from: shop
    to: [analysts]
    on_error: park
    # Hashes are keyed with a secret in the state folder. To get the same ones on another node, share a key:
    # hash_key: "${MASK_KEY}"
    tables:
      - name: account
        into:
          - other_columns: copy
            columns:
              number: {hash: true, key: true}
              email:  {hash: true}
              phone:  {remove: true}
              town:
                map:
                  values: {Uppertown: north, Hilltown: north, Lowertown: south}
                  default: other      # without it, a town that is not listed would pass through
      - name: purchase
        into:
          - other_columns: copy
            columns:
              account_number: {hash: true}
              card:           {remove: true}
