INSERT INTO account VALUES ('ACCT-1004', 'buyer4@example.org', 'PHONE-0104', 'Hilltown', 'plus');
INSERT INTO purchase VALUES (5, 'ACCT-1004', 'CARD-7004', 100);

UPDATE account SET email = 'moved2@example.org', town = 'Fartown' WHERE number = 'ACCT-1002';

DELETE FROM purchase WHERE account_number = 'ACCT-1003';
DELETE FROM account WHERE number = 'ACCT-1003';
