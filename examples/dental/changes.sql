-- A patient moves to the other clinic, and the appointment follows.
UPDATE customer SET clinic = 'south' WHERE id = 2;

UPDATE customer SET email = 'new1@example.org' WHERE id = 1;

DELETE FROM appointment WHERE customer_id = 4;
DELETE FROM customer WHERE id = 4;
