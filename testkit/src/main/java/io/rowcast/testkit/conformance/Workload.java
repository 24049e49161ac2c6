package io.rowcast.testkit.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Random transactions over so few keys that rows, keys and unique values are used again and again. */
final class Workload {
    private static final int KEYS = 12;

    private record Shape(String name, String definition, List<String> columns) {
        Shape(String name, String definition, String... columns) {
            this(name, definition, List.of(columns));
        }
    }

    private static final String KEY = "id integer PRIMARY KEY, ";
    private static final String CASCADE = " ON DELETE CASCADE ON UPDATE CASCADE";
    private static final List<Shape> SHAPES = List.of(
            new Shape("plain", KEY + "n integer", "id", "n"),
            new Shape("bag", "a integer, b integer", "a", "b"),
            new Shape("maker", KEY + "code integer UNIQUE", "id", "code"),
            new Shape("item", KEY + "maker integer REFERENCES maker (id), n integer", "id", "maker", "n"),
            new Shape("parent", KEY + "code integer UNIQUE, n integer", "id", "code", "n"),
            new Shape("child", KEY + "parent integer REFERENCES parent (id)" + CASCADE, "id", "parent"),
            new Shape(
                    "line",
                    "child integer NOT NULL REFERENCES child (id)" + CASCADE
                            + ", place integer NOT NULL, n integer, PRIMARY KEY (child, place)",
                    "child",
                    "place",
                    "n"),
            new Shape(
                    "tag",
                    KEY + "parent integer REFERENCES parent (id) ON DELETE SET NULL ON UPDATE CASCADE",
                    "id",
                    "parent"),
            new Shape("remark", "parent integer REFERENCES parent (id)" + CASCADE + ", n integer", "parent", "n"),
            new Shape("chain", KEY + "previous integer REFERENCES chain (id)", "id", "previous"),
            new Shape("tree", KEY + "boss integer REFERENCES tree (id)" + CASCADE + ", n integer", "id", "boss", "n"));

    private final Fixture source;
    private final Random random;

    /** Creates the tables. */
    Workload(Fixture source, int seed) {
        this.source = source;
        this.random = new Random(seed);
        SHAPES.forEach(shape -> source.execute("CREATE TABLE " + shape.name() + " (" + shape.definition() + ")"));
    }

    /**
     * Creates the same tables on a target, with other words in the place of each reference's actions. A table with no
     * key gets none, as the manual asks.
     */
    static void createOn(Fixture target, String actions) {
        for (Shape shape : SHAPES) {
            String words = shape.definition().contains("PRIMARY KEY") ? actions : "DEFERRABLE";
            String definition = shape.definition().replaceAll("( ON (DELETE|UPDATE) (CASCADE|SET NULL))+", " " + words);
            target.execute("CREATE TABLE " + shape.name() + " (" + definition + ")");
        }
    }

    /** Creates the same tables on a target that defers nothing. A table with no key gets no reference there. */
    static void createUndeferredOn(Fixture target) {
        for (Shape shape : SHAPES) {
            String definition = shape.definition().contains("PRIMARY KEY")
                    ? shape.definition()
                    : shape.definition().replaceAll(" REFERENCES [^,]*", "");
            target.execute("CREATE TABLE " + shape.name() + " (" + definition + ")");
        }
    }

    List<String> tables() {
        return SHAPES.stream().map(Shape::name).toList();
    }

    /** Runs transactions, and gives the statements that the source accepted. */
    List<String> run(int transactions) {
        List<String> accepted = new ArrayList<>();
        for (int i = 0; i < transactions; i++) {
            source.execute("BEGIN");
            accepted.add("BEGIN");
            for (int left = 1 + random.nextInt(12); left > 0; left--) {
                String statement = statement(pick(SHAPES));
                if (attempt(statement)) {
                    accepted.add(statement);
                }
            }
            String end = random.nextInt(10) == 0 ? "ROLLBACK" : "COMMIT";
            source.execute(end);
            accepted.add(end);
        }
        return accepted;
    }

    private boolean attempt(String statement) {
        try {
            source.execute("SAVEPOINT attempt", statement, "RELEASE SAVEPOINT attempt");
            return true;
        } catch (Session.Refused refused) {
            // Any other refusal would be capture getting in the application's way.
            assertThat(refused).hasMessageContaining("constraint").hasMessageNotContaining("rowcast");
            source.execute("ROLLBACK TO SAVEPOINT attempt", "RELEASE SAVEPOINT attempt");
            return false;
        }
    }

    private String statement(Shape shape) {
        String table = shape.name();
        String column = pick(shape.columns());
        String where = " WHERE " + pick(shape.columns()) + (random.nextInt(6) == 0 ? " > " : " = ") + key();
        int dice = random.nextInt(200);
        if (dice < 100) {
            return "INSERT INTO " + table + " VALUES ("
                    + shape.columns().stream().map(this::value).collect(joining(", ")) + ")";
        } else if (dice < 155) {
            return "UPDATE " + table + " SET " + column + " = " + value(column) + where;
        } else if (dice < 170) {
            return "UPDATE %s SET %2$s = (%2$s + %3$d) %% %4$d%5$s".formatted(table, column, key(), KEYS, where);
        }
        return dice < 199 ? "DELETE FROM " + table + where : source.truncate(table);
    }

    private String value(String column) {
        return !column.equals("id") && random.nextInt(6) == 0 ? "NULL" : Integer.toString(key());
    }

    private int key() {
        return random.nextInt(KEYS);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
