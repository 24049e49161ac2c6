CREATE TABLE customer (
    id         integer PRIMARY KEY,
    first_name varchar(100),
    last_name  varchar(100),
    email      varchar(100),
    clinic     varchar(20)
);

CREATE TABLE appointment (
    id          integer PRIMARY KEY,
    customer_id integer NOT NULL REFERENCES customer (id),
    day         date NOT NULL,
    reason      varchar(100)
);

INSERT INTO customer VALUES
    (1, 'First1', 'Last1', 'patient1@example.org', 'north'),
    (2, 'First2', 'Last2', 'patient2@example.org', 'north'),
    (3, 'First3', 'Last3', 'patient3@example.org', 'south'),
    (4, 'First4', 'Last4', 'patient4@example.org', 'south');

INSERT INTO appointment VALUES
    (10, 1, '2030-03-04', 'check-up'),
    (11, 2, '2030-03-05', 'filling'),
    (12, 3, '2030-03-05', 'cleaning'),
    (13, 4, '2030-03-06', 'crown');
