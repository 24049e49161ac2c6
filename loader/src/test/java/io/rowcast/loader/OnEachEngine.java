package io.rowcast.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.database.Database;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.Databases;
import io.rowcast.database.TargetSession;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** A real target, with rows written as {@code "1 a - ?"}: a dash is NULL and a question mark is unset. */
@ParameterizedClass
@MethodSource("engines")
abstract class OnEachEngine {
    static final Position AT = new Position("epoch", 0, 0, Map.of(), OptionalLong.empty());

    @Parameter
    Engine engine;

    @TempDir
    Path folder;

    Fixture fixture;
    Database database;
    final Map<Write, String> refused = new LinkedHashMap<>();
    final BatchTarget.Refusals listener =
            (write, problem) -> assertThat(refused.put(write, problem.what())).isNull();

    private final List<BatchTarget> targets = new ArrayList<>();

    static Stream<Engine> engines() {
        return Stream.of(Engine.POSTGRESQL, Engine.SQLITE);
    }

    @BeforeEach
    void connect() {
        fixture = engine.create("target", folder);
        database = Databases.open(new DatabaseSettings(
                "target",
                fixture.url(),
                fixture.credentials().get("user"),
                fixture.credentials().get("password"),
                null,
                folder));
    }

    @AfterEach
    void disconnect() {
        targets.forEach(BatchTarget::close);
        database.close();
        fixture.close();
    }

    Destination destination(String name, Traits traits) {
        Table table = database.describe(List.of(TableName.of(name))).get(TableName.of(name));
        return new Destination(table, table.columnNames(), table.key(), table.columnNames(), traits);
    }

    BatchTarget target(Destination... destinations) {
        return target(new Limits(1 << 20, new Scratch(folder)), destinations);
    }

    BatchTarget target(Limits limits, Destination... destinations) {
        StreamId stream = new StreamId("pipe", "source" + targets.size(), "target");
        TargetSession session = database.openTarget();
        DatabaseTarget.move(stream, session, null, AT);
        session.commit();
        targets.add(new DatabaseTarget(stream, session, List.of(destinations), limits));
        return targets.get(targets.size() - 1);
    }

    boolean apply(BatchTarget target, List<? extends Write> writes) {
        return target.apply(writes::forEach, listener, AT, AT);
    }

    static Row row(Destination destination, String text) {
        RowBuilder builder = new RowBuilder();
        Iterator<Column> columns = destination.columns().iterator();
        for (String field : text.split(" ", -1)) {
            Column column = columns.next();
            if (field.equals("?")) {
                builder.addUnset();
            } else if (field.equals("-")) {
                builder.add(null);
            } else {
                builder.add(
                        destination.traits().additive().contains(column.name())
                                ? field
                                : column.type().encode(field));
            }
        }
        return builder.build();
    }

    static Write insert(Destination destination, String row) {
        return new Write.Insert(destination, row(destination, row));
    }

    static Write upsert(Destination destination, String row) {
        return new Write.Upsert(destination, row(destination, row));
    }

    static Write delete(Destination destination, String row) {
        return new Write.Delete(destination, row(destination, row));
    }

    static Write update(Destination destination, String before, String after) {
        return new Write.Update(destination, row(destination, before), row(destination, after));
    }
}
