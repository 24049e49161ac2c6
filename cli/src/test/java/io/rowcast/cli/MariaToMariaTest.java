package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.CreatedTableCases;
import io.rowcast.testkit.conformance.ValueCases;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MariaToMariaTest extends Scenario implements CreatedTableCases, MariaReferenceCases, ValueCases {
    MariaToMariaTest() {
        super(Product.PROGRAM, Engine.MARIADB, Engine.MARIADB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELETE FROM p WHERE id = 1", "UPDATE p SET id = 3 WHERE id = 1"})
    void childrenThatTheSourceKeepsAreNotCascadedAway(String change) {
        load(
                "CREATE TABLE p (id int PRIMARY KEY)",
                "CREATE TABLE c (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "INSERT INTO p VALUES (1)",
                "INSERT INTO c VALUES (10, 1)");
        source().execute("SET foreign_key_checks = 0", change);

        String key = target().value(
                        "SELECT constraint_name FROM information_schema.referential_constraints WHERE constraint_schema = database()");
        assertStops("foreign key " + key, "table c, key (id=10)", "drop that foreign key");
        target().assertHolds("c", "10|1");

        target().execute("ALTER TABLE c DROP FOREIGN KEY " + key);
        assertConverges("p", "c");
    }

    @Test
    void childFollowsTheParentThatItsKeyFindsInAnotherCase() {
        pipe("tables: [{name: p, route: {column: site}}, {name: c, route: {parent: p}}]");
        load(
                "CREATE TABLE p (code varchar(9) COLLATE utf8mb4_general_ci PRIMARY KEY, site text)",
                "CREATE TABLE c (id int PRIMARY KEY, p varchar(9) COLLATE utf8mb4_general_ci, FOREIGN KEY (p) REFERENCES p (code))",
                "INSERT INTO p VALUES ('iris', 'target'), ('Bo', 'elsewhere')",
                "INSERT INTO c VALUES (1, 'IRIS'), (2, 'bo')");
        source().execute("INSERT INTO c VALUES (3, 'Iris ')");
        assertArrives("c", "1|IRIS", "3|Iris ");

        source().execute("UPDATE p SET site = if(code = 'bo', 'target', 'elsewhere')");
        assertArrives("c", "2|bo");
    }

    @ParameterizedTest
    @CsvSource(
            ignoreLeadingAndTrailingWhitespace = false,
            value = {
                "utf8mb4_general_ci,école,ECOLE ,écoles",
                "utf8mb4_german2_ci,müße,MUESSE,musse",
                "utf8mb4_czech_ci,chata,CHATA,cHata",
                "utf8mb4_uca1400_nopad_as_ci,École,éCOLE,école "
            })
    void childFollowsTheParentThatItsCollationFinds(String collation, String key, String alike, String unlike) {
        String type = "varchar(9) COLLATE " + collation;
        pipe("tables: [{name: p, route: {column: site}}, {name: c, route: {parent: p}}]");
        load(
                "CREATE TABLE p (code " + type + " PRIMARY KEY, site text)",
                "CREATE TABLE c (id int PRIMARY KEY, p " + type + ", FOREIGN KEY (p) REFERENCES p (code))",
                "INSERT INTO p VALUES ('%s', 'target'), ('%s', 'elsewhere')".formatted(key, unlike),
                "INSERT INTO c VALUES (1, '%s'), (2, '%s')".formatted(alike, unlike));
        source().execute("INSERT INTO c SELECT id + 2, p FROM c");

        assertArrives("c", "1|" + alike, "3|" + alike);
    }

    @Test
    void addedColumnsAndWiderTypesFollow() {
        load(
                "CREATE TABLE w (id int unsigned PRIMARY KEY, a varchar(2) NOT NULL DEFAULT 'a', n tinyint NOT NULL, e enum('x'), s set('x'))",
                "INSERT INTO w VALUES (1, 'a', 1, 'x', 'x')");
        source().execute(
                        """
        ALTER TABLE w MODIFY id bigint unsigned, MODIFY a text NULL, MODIFY n smallint NULL,
            MODIFY e enum('x', 'y'), MODIFY s set('x', 'y'), ADD late integer DEFAULT 4""",
                        "INSERT INTO w VALUES (18446744073709551615, NULL, NULL, 'y', 'x,y', 5), (2, 'longer', 300, NULL, NULL, NULL)");
        assertConverges("w");
    }
}
