package io.rowcast.node.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.rowcast.core.RowcastException;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.router.TablePattern;
import io.rowcast.transform.IntoSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeSettingsTest {
    private static final String LEAST = """
            links:
              shop:   {url: "jdbc:postgresql://db1/shop", user: rowcast, password: "${SHOP_PASSWORD}"}
              mirror: {url: "jdbc:sqlite:mirror.db"}
            pipes:
              orders: {from: shop, to: [mirror], tables: ["*"]}
            """;

    @TempDir
    Path folder;

    @Test
    void theLeastThatWorksGetsTheDefaults() throws IOException {
        NodeSettings settings = read(LEAST);

        assertThat(settings.state().folder()).isEqualTo(folder.resolve(".rowcast"));
        assertThat(settings.links().values())
                .extracting(LinkSettings::externalId)
                .containsExactly("shop", "mirror");
        assertThat(((Address.OfDatabase) settings.links().get("shop").address()).database())
                .isEqualTo(
                        new DatabaseSettings("shop", "jdbc:postgresql://db1/shop", "rowcast", "hunter2", null, folder));
        assertThat(settings.pipes().get("orders").load()).isEqualTo(PipeSettings.Load.AUTO);
        assertThat(settings.toString()).doesNotContain("hunter2");
    }

    @Test
    void readsEveryKeyOfAPipe() throws IOException {
        NodeSettings settings = read(LEAST + """
                  more:
                    from: shop
                    to: mirror
                    load: none
                    capture: trigger
                    on_error: stop
                    on_schema_change: stop
                    exclude: no
                    tables:
                      - "*"
                      - {name: customer, key: id, into: [{table: patient, on_delete: ignore}, archive]}
                state: var/state
                """);
        PipeSettings pipe = settings.pipes().get("more");
        TableSettings customer = pipe.tables().tables().get(1).settings();

        assertThat(settings.state().folder()).isEqualTo(folder.resolve("var/state"));
        assertThat(pipe.to()).containsExactly("mirror");
        assertThat(pipe.load()).isEqualTo(PipeSettings.Load.NONE);
        assertThat(pipe.tables().exclude()).extracting(TablePattern::text).containsExactly("no");
        assertThat(customer.mapping().key()).containsExactly("id");
        assertThat(customer.mapping().into()).extracting(IntoSettings::table).containsExactly("patient", "archive");
        assertThat(customer.mapping().location()).hasToString("rowcast.yaml:16");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:postgresql://db1 | postgres://me:hunter2@db1               | write jdbc:postgresql://HOST:PORT/DATABASE
            //db1                 | //me:hunter2@db1                        | has a user before its host
            jdbc:sqlite:mirror.db | mirror.db                               | write jdbc:sqlite:FILE
            user:                 | username:                               | the nearest valid key is `user`
            from: shop            | from: shpo                              | no link shpo; the nearest is shop
            from: shop            | from: "postgres://me:hunter2@db1"       | a URL stands where
            [mirror]              | [shop]                                  | both source and target
            [mirror]              | [mirror, mirror]                        | twice
            [mirror]              | []                                      | `to` is empty
            [mirror]              | clinics/local                           | this node takes none
            from:                 | hash_key: hunter2, from:                | short enough to guess
            from:                 | max_backlog: 1, from:                   | not a size
            from:                 | reconcile: [{cron: 0 5 * * *}], from:   | has no `repair`
            from:                 | reconcile: [{cron: 0 5 *, repair: true}], from: | `cron` has 3 fields
            from:                 | reconcile: [{cron: 0 25 * * *, repair: true}], from: | `cron` cannot be
            from:                 | reconcile: [{cron: 0 0 5 * * *, repair: true}], from: | for the day is `?`
            from:                 | reconcile: [{cron: 0 5 30 2 *, repair: true}], from: | never comes
            from:                 | reconcile: [{cron: 0 5 * * *, repair: true, mode: ful}], from: | nearest valid value is `full`
            from:                 | reconcile: [{cron: 0 5 * * *, repair: true, mode: incremental}], from: | needs `progress_column`
            from:                 | reconcile: [{cron: 0 5 * * *, repair: true, timezone: Europe/Pariss}], from: | nearest is Europe/Paris
            from:                 | load: non, from:                        | the nearest valid value is `none`
            "*"                   | "*", {name: "p*", filter: a > 1}        | put the narrower pattern first
            "*"                   | {name: t, conflict: x}                  | the nearest valid value is
            """)
    void refuses(String good, String bad, String message) {
        assertRefused(LEAST.replace(good, bad), message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {copy: a, const: 1}             | has both copy and const
            {key: true}                     | has none of copy, const, variable, script
            {copy: a, column: b}            | goes only with
            [a, {const: 1, when: update}]   | two rules for update
            {const: 1, when: delete}        | set `on_delete: update`
            """)
    void refusesARule(String rule, String message) {
        assertRefused(LEAST.replace("\"*\"", "{name: t, into: {columns: {c: " + rule + "}}}"), message);
    }

    private void assertRefused(String text, String message) {
        RowcastException failure = catchThrowableOfType(RowcastException.class, () -> read(text));

        assertThat(failure.problems())
                .singleElement()
                .asString()
                .contains(message)
                .doesNotContain("hunter2");
    }

    private NodeSettings read(String text) throws IOException {
        return NodeSettings.read(
                Files.writeString(folder.resolve("rowcast.yaml"), text), Map.of("SHOP_PASSWORD", "hunter2"));
    }
}
