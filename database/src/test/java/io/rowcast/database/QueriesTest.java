package io.rowcast.database;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Column;
import io.rowcast.core.NamedSql;
import io.rowcast.core.Row;
import io.rowcast.core.RowException;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("engines")
class QueriesTest {
    private static final Column ID = Column.of("id", new IntegerType(32), true);
    private static final Column NOTE = Column.of("note", TextType.UNLIMITED, true);

    @Parameter
    Engine engine;

    private Fixture fixture;
    private Database database;

    static Stream<Engine> engines() {
        return Stream.of(Engine.POSTGRESQL, Engine.SQLITE);
    }

    @BeforeEach
    void open(@TempDir Path folder) {
        open(engine, folder);
    }

    private void open(Engine chosen, Path folder) {
        fixture = chosen.create("shop", folder);
        fixture.execute(
                "CREATE TABLE t (id integer PRIMARY KEY, name text, sold boolean, day date)",
                "INSERT INTO t VALUES (1, 'a?', true, '2020-01-02'), (2, 'b', false, NULL), (3, NULL, NULL, NULL)");
        Map<String, String> login = fixture.credentials();
        database = Databases.open(
                new DatabaseSettings("shop", fixture.url(), login.get("user"), login.get("password"), null, folder));
    }

    @AfterEach
    void close() {
        database.close();
        fixture.close();
    }

    private static List<String> shown(Queries.Query query, int most, Row... parameters) {
        return query.run(List.of(parameters), most).stream()
                .map(rows -> rows.stream()
                        .map(row -> row.fields().text(0))
                        .map(text -> text == null
                                ? "null"
                                : query.columns().get(0).type().show(text))
                        .collect(joining(",")))
                .toList();
    }

    private Queries.Query query(String sql, Column... parameters) {
        return database.queries().prepare(NamedSql.parse(sql), List.of(parameters));
    }

    @Test
    void answersEachRowInTheOrderOfTheQuery() {
        Queries.Query query =
                query("SELECT name FROM t WHERE id <= :id OR (:id IS NULL AND name = 'a?') ORDER BY id DESC; ", ID);

        assertThat(shown(query, 2, Row.of("3"), Row.of("0"), Row.of((String) null), Row.of("2")))
                .containsExactly("null,b", "", "a?", "b,a?");
        assertThat(shown(query("SELECT count(*) FROM t -- all"), 1, Row.of(), Row.of()))
                .containsExactly("3", "3");
    }

    @Test
    void takesParametersOfEitherEngineAndTypesItsResult() {
        Column day = Column.of("day", new DynamicType(DynamicType.Affinity.NUMERIC, TemporalType.DATE), true);
        Queries.Query query = query(
                "SELECT sold, id, day FROM t WHERE day = :day AND sold = :sold",
                day,
                Column.of("sold", new BooleanType(), true));

        for (int run = 0; run < 8; run++) {
            Row found = query.run(List.of(Row.of("t2020-01-02", "t")), 1).get(0).get(0);
            assertThat(found)
                    .isEqualTo(
                            engine == Engine.SQLITE
                                    ? Row.of("i1", "i1", "t2020-01-02")
                                    : Row.of("t", "1", "2020-01-02"));
        }
        assertThat(query.columns())
                .extracting(
                        column -> column.type() instanceof DynamicType dynamic ? dynamic.suggested() : column.type())
                .containsExactly(
                        new BooleanType(), new IntegerType(engine == Engine.SQLITE ? 64 : 32), TemporalType.DATE);
    }

    @Test
    void refusesWhatIsNotOneSelect() {
        for (String sql : List.of(
                "DELETE FROM t",
                "SELECT 1; DELETE FROM t",
                "SELECT 1) a, (SELECT 2",
                "SELECT 1 FROM absent",
                "SELECT ?",
                "WITH gone AS (DELETE FROM t RETURNING id) SELECT * FROM gone")) {
            assertThatThrownBy(() -> query(sql))
                    .as(sql)
                    .hasMessageStartingWith("the query is not valid: ")
                    .hasMessageNotContaining("link shop");
        }
        assertThat(shown(query("SELECT count(*) FROM t"), 1, Row.of())).containsExactly("3");
    }

    @Test
    void sessionSeesItsWritesAndOutlivesAFailedQuery() {
        try (TargetSession session = database.openTarget()) {
            session.create(List.of("INSERT INTO t (id) VALUES (4)"));
            String sql = engine == Engine.SQLITE ? "SELECT json_extract('{}', :note)" : "SELECT :note::integer";
            Queries.Query failing = session.prepare(NamedSql.parse(sql), List.of(NOTE));

            assertThatThrownBy(() -> failing.run(List.of(Row.of("private")), 1))
                    .isInstanceOf(RowException.class)
                    .hasMessageNotContaining("private")
                    .hasNoCause();
            assertThatThrownBy(() -> session.prepare(NamedSql.parse("SELECT nothing at all"), List.of()))
                    .hasMessageContaining("not valid");

            assertThat(shown(session.prepare(NamedSql.parse("SELECT max(id) FROM t"), List.of()), 1, Row.of()))
                    .containsExactly("4");
            session.create(List.of("INSERT INTO t (id) VALUES (5)"));
            session.commit();
        }
        assertThat(fixture.count("t")).isEqualTo(5);
    }

    @Test
    void postgresqlTakesItsOwnTypesAndOperatorsButNoFunctionThatWrites(@TempDir Path folder) {
        close();
        open(Engine.POSTGRESQL, folder);
        fixture.execute("CREATE SEQUENCE s");
        Queries.Query query = query(
                "SELECT :doc ? :mood",
                Column.of("doc", new OpaqueType("jsonb"), true),
                Column.of("mood", new OpaqueType("mood"), true));

        assertThat(shown(query, 1, Row.of("{\"sad\": 1}", "sad"))).containsExactly("t");
        assertThatThrownBy(() -> shown(query("SELECT nextval('s')"), 1, Row.of()))
                .hasMessageContaining("only reads");
    }

    @Test
    void readerScansAgainAfterAScanClosedEarly() {
        Table table = database.describe(List.of(TableName.of("t"))).get(TableName.of("t"));
        try (RowReader reader = database.openReader()) {
            for (int scans = 0; scans < 3; scans++) {
                try (RowReader.Scan scan = reader.scan(table, List.of(table.column("name")))) {
                    assertThat(scan.next().toString()).endsWith("a?");
                }
            }
        }
        assertThat(fixture.rowcastObjects()).isEmpty();
        assertThat(fixture.url()).contains("/" + database.catalog());
    }

    @Test
    void losingTheRaceToCreateATableIsTransient() {
        try (TargetSession session = database.openTarget()) {
            assertThatThrownBy(() -> session.create(List.of("CREATE TABLE t (id integer)")))
                    .isInstanceOfSatisfying(
                            RowcastException.class,
                            failure -> assertThat(failure.kind()).isEqualTo(RowcastException.Kind.TRANSIENT));
        }
    }
}
