CREATE TABLE visit (
    id         integer PRIMARY KEY,
    patient_id integer NOT NULL,
    treatment  varchar(100) NOT NULL,
    fee        integer NOT NULL
);

INSERT INTO visit VALUES (1, 1, 'check-up', 40);
