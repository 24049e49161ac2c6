# For PostgreSQL, write a link as
#   {url: "jdbc:postgresql://HOST/DATABASE", user: rowcast, password: "${PASSWORD}"}
# A link's name is its external id, which the column `clinic` holds.
links:
  office: {url: "jdbc:sqlite:office.db"}
  north: {url: "jdbc:sqlite:north.db"}
  south: {url: "jdbc:sqlite:south.db"}

pipes:
  down:
    from: office
    to: [north, south]
    tables:
      - name: customer
        route: {column: clinic}
        into:
          - table: patient
            columns:
              id:           {copy: id, key: true}
              first_name:   first_name
              last_name:    last_name
              last_updated: {variable: system_timestamp}
          - table: patient_contact
            columns:
              id:            {copy: id, key: true}
              contact_type:  {const: email, key: true}
              contact_value: email
      - name: appointment
        route: {parent: customer}
        into:
          - columns:
              id:         id
              patient_id: customer_id
              day:        day
              reason:     reason

  # Each clinic numbers its visits from 1, so the office's key includes the clinic.
  up_north:
    from: north
    to: [office]
    tables: &visits
      - {name: visit, origin_column: clinic}
  up_south:
    from: south
    to: [office]
    tables: *visits
