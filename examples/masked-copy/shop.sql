CREATE TABLE account (
    number varchar(20) PRIMARY KEY,
    email  varchar(100) NOT NULL,
    phone  varchar(30),
    town   varchar(50),
    plan   varchar(10) NOT NULL
);

CREATE TABLE purchase (
    id             integer PRIMARY KEY,
    account_number varchar(20) NOT NULL REFERENCES account (number),
    card           varchar(30),
    amount         integer NOT NULL
);

INSERT INTO account VALUES
    ('ACCT-1001', 'buyer1@example.org', 'PHONE-0101', 'Uppertown', 'basic'),
    ('ACCT-1002', 'buyer2@example.org', 'PHONE-0102', 'Lowertown', 'plus'),
    ('ACCT-1003', 'buyer3@example.org', NULL, 'Fartown', 'basic');

INSERT INTO purchase VALUES
    (1, 'ACCT-1001', 'CARD-7001', 20),
    (2, 'ACCT-1001', 'CARD-7001', 35),
    (3, 'ACCT-1002', 'CARD-7002', 50),
    (4, 'ACCT-1003', 'CARD-7003', 15);
