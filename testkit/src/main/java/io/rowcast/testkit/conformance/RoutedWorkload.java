package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Fixture;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Random changes to a routed and transformed schema, and the SQL that says what each target should then hold. */
final class RoutedWorkload {
    static final String TABLES = """
            tables: [
              {name: customer, route: {lookup: {table: area, column: zone, key: zone, external_id: site}},
               into: [{table: client, columns: {id: id, twice: {script: 'n * 2'}}},
                      {table: tally, columns: {zone: {copy: zone, key: true}, total: {additive: n}}}]},
              {name: sale, route: {parent: customer}, into: [{columns: {id: id, client: customer, n: n}}]},
              {name: line, route: {parent: sale}, filter: 'n != 0'},
              {name: note, route: {column: site}, filter: 'n < 8'}]""";

    private static final List<String> SITES = List.of("'target'", "'second'", "'third'", "'nowhere'", "NULL");

    private final Fixture source;
    private final Random random;
    private final List<String> history = new ArrayList<>();
    private int lastId;

    RoutedWorkload(Fixture source, int seed) {
        this.source = source;
        random = new Random(seed * 7919L);
        source.execute(
                "CREATE TABLE area (id integer PRIMARY KEY, zone integer, site varchar(10))",
                "CREATE TABLE customer (id integer PRIMARY KEY, zone integer NOT NULL, n integer NOT NULL)",
                """
                CREATE TABLE sale (id integer PRIMARY KEY,
                    customer integer REFERENCES customer (id) ON UPDATE CASCADE ON DELETE CASCADE, n integer)""",
                """
                CREATE TABLE line (id integer PRIMARY KEY,
                    sale integer REFERENCES sale (id) ON UPDATE CASCADE ON DELETE CASCADE, n integer)""",
                "CREATE TABLE note (site varchar(10), n integer)");
    }

    void run(int transactions) {
        history.add("-- drained");
        for (int done = 0; done < transactions; done++) {
            execute("BEGIN");
            for (int left = random.nextInt(5); left >= 0; left--) {
                execute(statement());
            }
            execute(random.nextInt(12) == 0 ? "ROLLBACK" : "COMMIT");
        }
    }

    void assertShareOf(Fixture target) {
        String site = "site = '" + target.link() + "'";
        String customers = "customer WHERE zone IN (SELECT zone FROM area WHERE " + site + ")";
        String sales = "sale WHERE customer IN (SELECT id FROM " + customers + ")";
        assertSame(target, "client", "SELECT id, n * 2 FROM " + customers);
        assertSame(target, "sale", "SELECT * FROM " + sales);
        assertSame(target, "line", "SELECT * FROM line WHERE n <> 0 AND sale IN (SELECT id FROM " + sales + ")");
        assertSame(target, "note", "SELECT * FROM note WHERE n < 8 AND " + site);
        assertSame(
                target,
                "tally WHERE total <> 0",
                "SELECT zone, sum(n) FROM " + customers + " GROUP BY zone HAVING sum(n) <> 0");
    }

    private void assertSame(Fixture target, String table, String query) {
        assertThat(target.rows(table))
                .as(() -> table + " on " + target.link() + ", after:\n" + String.join(";\n", history))
                .containsExactlyInAnyOrderElementsOf(source.query(query));
    }

    private void execute(String statement) {
        history.add(statement);
        source.execute(statement);
    }

    private String statement() {
        int id = ++lastId;
        int zone = random.nextInt(4);
        int n = random.nextInt(10);
        String site = SITES.get(random.nextInt(SITES.size()));
        return switch (random.nextInt(26)) {
            case 0, 1, 2 -> "INSERT INTO area VALUES (%s, %s, %s)".formatted(id, zone, site);
            case 3 -> update("area", "site = " + site);
            case 4 -> update("area", "zone = " + zone);
            case 5, 6, 7 -> "INSERT INTO customer VALUES (%s, %s, %s)".formatted(id, zone, n);
            case 8 -> update("customer", "zone = " + zone);
            case 9 -> update("customer", "id = " + id + ", zone = " + zone);
            case 10, 11, 12 -> "INSERT INTO sale VALUES (%s, %s, %s)".formatted(id, anyId("customer"), n);
            case 13 -> update("sale", "customer = " + anyId("customer"));
            case 14, 15, 16 -> "INSERT INTO line VALUES (%s, %s, %s)".formatted(id, anyId("sale"), n % 4);
            case 17 -> update("line", "sale = " + anyId("sale"));
            case 18 -> update(oneOf("customer", "sale", "line"), "n = " + n % 3);
            case 19 -> update(oneOf("area", "customer", "sale", "line"), "id = " + id);
            case 20, 21 -> delete(oneOf("area", "area", "customer", "sale", "line"));
            case 22, 23 -> "INSERT INTO note VALUES (%s, %s)".formatted(site, n);
            case 24 -> "UPDATE note SET site = %s, n = %s WHERE n %% 4 = %s".formatted(site, n, zone);
            default ->
                n < 3
                        ? source.truncate(oneOf("area", "customer", "sale", "line", "note"))
                        : "DELETE FROM note WHERE n = " + n;
        };
    }

    private String update(String table, String assignments) {
        return "UPDATE " + table + " SET " + assignments + " WHERE id = " + anyId(table);
    }

    private String delete(String table) {
        return "DELETE FROM " + table + " WHERE id = " + anyId(table);
    }

    private String anyId(String table) {
        List<String> ids = source.query("SELECT id FROM " + table + " ORDER BY id");
        return ids.isEmpty() ? "NULL" : ids.get(random.nextInt(ids.size()));
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
