package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowcast.config.Location;
import io.rowcast.database.Json;
import io.rowcast.node.config.Edit;
import io.rowcast.node.config.Refusal;
import io.rowcast.node.config.Selection;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Named settings, with no node running. */
class ConfigCommandTest extends ConfigScenario {
    private static final String SECRETS = """
            links:
              shop: {url: "jdbc:postgresql://db1/shop?user=me&password=hunter1&ssl=true", password: hunter2}
              old: {url: "jdbc:h2:mem:x;USER=sa;PASSWORD=hunter3", user: "${WHO}", password: "${PASSWORD}"}
              bus:
                url: "kafka://broker"
                properties: {linger.ms: 5, sasl.jaas.config: 'x required password="hunter4";'}
            pipes:
              main:
                from: shop
                to: old
                hash_key: hunter5hunter5hunter5
                tables:
                  - "*"
                  - name: sales.order
                    filter: "note != 'a: b, #c'\\n"
                    into: [{columns: {a: {const: "5"}, b: {const: 5}, c: {const: null}, "d e": {const: "$${x}"}, f: {const: "${SALT}"}}}]
            admin: {token: hunter6hunter6hunter6}
            """;

    ConfigCommandTest() {
        super(Engine.SQLITE, Engine.SQLITE);
    }

    private static Edit overHttp(String body) {
        return Edit.fromJson(Json.read(body, JsonNode.class), "someone", null);
    }

    private static void assertRefused(Runnable request, Refusal.Reason reason) {
        assertThatThrownBy(request::run)
                .isInstanceOfSatisfying(
                        Refusal.class, refusal -> assertThat(refusal.reason()).isEqualTo(reason));
    }

    @Test
    void aSetValueWinsUntilItIsUnsetOrTheFileChangesIt() {
        pipe("tables: [t], max_deletes: 5");
        assertThat(command("config list").assertExit(0).out()).contains("link/source", "link/target", "pipe/main");
        assertThat(shown("pipe/main on_schema_change")).isEqualTo("add default");
        assertThat(command("config show pipe/main --part to").out())
                .contains("max_deletes")
                .doesNotContain("capture");
        assertThat(rowcast().state()).doesNotExist();

        set("max_deletes=25%", "extra_rows=keep", "t.chunk_size=7").assertExit(0);
        pipe("max_deletes: '5', load: none, tables: [u, {name: t}]");
        assertThat(shown("pipe/main max_deletes")).isEqualTo("25% set");
        assertThat(shown("pipe/main tables")).isEqualTo("[u, {name: t, chunk_size: 7}] file");

        pipe("tables: [t], max_deletes: 6");
        assertThat(shown("pipe/main max_deletes")).isEqualTo("6 file");
        pipe("tables: [t], max_deletes: 5");
        assertThat(shown("pipe/main max_deletes")).isEqualTo("5 file");

        command("config unset pipe/main extra_rows").assertExit(0);
        set("--default", "max_deletes", "tables=[{name: t, chunk_size: 8}]").assertExit(0);
        assertThat(shown("pipe/main chunk_size")).isEqualTo("8 set");
        assertThat(history())
                .containsExactly(
                        "set max_deletes 5 25%",
                        "set extra_rows delete keep",
                        "set tables.t.chunk_size 100000 7",
                        "lapse max_deletes 25% null",
                        "unset extra_rows keep delete",
                        "set tables [{name: t, chunk_size: 7}] [{name: t, chunk_size: 8}]",
                        "set max_deletes 5 10%");
        command("config unset pipe/main tables").assertExit(0);
        assertThat(shown("pipe/main chunk_size")).isEqualTo("7 set");
        assertThat(command("config history pipe/main").out()).contains(System.getProperty("user.name"));
    }

    @Test
    void tablesAreUnsetTogetherWithAnInputOfAnItemThatGoesWithThem() {
        pipe("tables: ['*']");
        set("tables=[t, '*']", "tables.t.chunk_size=7").assertExit(0);
        command("config unset pipe/main tables tables.t.chunk_size").assertExit(0);
        assertThat(shown("pipe/main tables")).endsWith(" file");
        set("tables=[t]").assertExit(0);
        assertThat(shown("pipe/main chunk_size")).endsWith(" default");
    }

    @Test
    void theHistoryGivesTheDefaultThatAnUnsetBringsBack() {
        pipe("tables: [t]");
        set("capture=none").assertExit(0);
        command("config unset pipe/main capture").assertExit(0);
        assertThat(history()).containsExactly("set capture trigger none", "unset capture none trigger");
    }

    @Test
    void aWellFormedScriptIsTakenWithoutALookAtItsTable() {
        pipe("tables: [t]");
        set(
                        "filter=`a b` != '$${x}' and not (like.startsWith('a') or n * 1.5 > 2)",
                        "into=[{columns: {script: a (b, v: {script: \"dml == 'delete' ? drop() : old.v ?? upper(v)\"}}}]")
                .assertExit(0);
    }

    @Test
    void aCopyOfTheFileTakesNoValueAwayAndAnUnfitOneCanBeUnset() throws IOException {
        addTarget("other");
        pipe("tables: [t]");
        set("max_deletes=1", "to=other").assertExit(0);
        String text = Files.readString(rowcast().configuration());
        Path copy = Files.writeString(folder.resolve("copy.yaml"), text.replace("tables:", "max_deletes: 2, tables:"));
        assertThat(rowcast()
                        .bare("config", "show", "pipe/main", "max_deletes", "-c", copy.toString())
                        .out())
                .contains("file  2");
        assertThat(shown("pipe/main max_deletes")).isEqualTo("1 set");

        rowcast().configure(text.replace("  other:", "  another:"));
        command("status").assertRefused("as changed by edit 2", "no link other", "config unset");
        command("config unset pipe/main to").assertExit(0);
        assertThat(shown("pipe/main to")).isEqualTo("[target] file");
    }

    @Test
    void badInputIsRefusedWithItsReasonAndChangesNothing() {
        pipe("tables: [t, {name: u, progress_column: n}]");
        String cases = """
                set pipe/mian load=none => the nearest is pipe/main
                show main => the nearest is pipe/main
                history link/none => there is no link or pipe
                set pipe/main max_delete=1 => the nearest is `max_deletes`
                unset pipe/main lod => the nearest is `load`
                set pipe/main load=none max_deletes=lots => pipe/main: `max_deletes` cannot be `lots`
                set pipe/main max_deletes= => cannot be ``
                set pipe/main on_error=pork => the nearest valid value is `park`
                set pipe/main max_backlog=5mb => not a size
                set pipe/main to=source => both source and target
                set pipe/main to=a,b => [a, b]
                set pipe/main tables=[t => the value of tables:1
                set pipe/main --default from => has no `from`
                set pipe/main chunk_size=5 => several tables
                set pipe/main tables.v.chunk_size=5 => must be added
                set pipe/main t.start_from=5 => add `progress_column`
                set pipe/main u.progress=5 => set tables.u.start_from
                unset pipe/main u.progress => the engine's own
                set pipe/main t.filter=id=1 => compare with ==
                set pipe/main t.route={"script":"(id"} => not one valid expression
                set pipe/main tables=[{"name":"t","into":[{"columns":{"v":[{"script":"uper(v)"}]}}]}] => the nearest is `upper`
                set pipe/main u.key=a tables.u.key=b => given twice
                set pipe/main load=none --if-version 0 => has changed since
                set pipe/main load=none --run 1 => past run
                set link/source hunter2 => NAME=VALUE
                unset link/source password=hunter2 => no input of that name
                set link/source --from-file password=hunter2 => cannot be read
                set link/source url=postgres://me:hunter2@db => does not begin with jdbc:
                set link/source linger.ms=5 => has no input
                set pipe/main => names no input
                show pipe/main --part middle => from, to and driver
                show pipe/main --run 9 => no run 9
                show => needs a link or a pipe
                export --json => takes no --json
                edit => list, show, set""";
        for (String line : cases.lines().toList()) {
            String[] parts = line.split(" => ", 2);
            assertThat(command("config " + parts[0]).assertRefused(parts[1]).printed())
                    .doesNotContain("hunter2");
        }
        set("u.filter=" + "x".repeat(50_001)).assertRefused("longer than");
        set("tables=" + "[".repeat(5000)).assertRefused("32 deep");
        assertThat(rowcast().state()).doesNotExist();

        pipe("tables: [{name: u, progress: 5}]");
        command("config list").assertRefused("unknown key `progress`");
    }

    @Test
    void noSecretIsShownAndAnExportReadsBackGivenThem() throws IOException {
        Map<String, String> environment =
                new HashMap<>(Map.of("WHO", "hunter7", "PASSWORD", "hunter8", "SALT", "hunter9", "NEXT", "hunter0"));
        environment.forEach(rowcast()::secret);
        rowcast().configure(SECRETS);
        Path secret = Files.writeString(folder.resolve("secret"), "\uFEFFhunter ${new}: #\r\n");
        StringBuilder printed = new StringBuilder();
        Stream.of(
                        command("config set link/shop --from-file password=" + secret),
                        command("config set link/old", "password=${NEXT}"),
                        command("config set link/bus", "properties={linger.ms: 9, sasl.jaas.config: '********'}"),
                        command(
                                "config set link/shop",
                                "url=jdbc:postgresql://db1/shop?user=me&password=********&ssl=true"),
                        set("hash_key=********", "exclude=*_log"))
                .forEach(outcome -> printed.append(outcome.assertExit(0).printed()));
        for (String input : List.of(
                "link/old schema=${PASSWORD}",
                "pipe/main max_deletes=${SALT}",
                "link/old url=jdbc:h2:${WHO}",
                "link/bus properties={\"client.id\":\"${SALT}\"}",
                "pipe/main sales.order.filter=${SALT}")) {
            command("config set " + input).assertRefused("can name a variable");
        }
        command("config set link/shop", "url=jdbc:postgresql://db2/shop?password=********")
                .assertRefused("otherwise unchanged");
        for (String entity : List.of("link/shop", "link/old", "link/bus", "pipe/main")) {
            printed.append(command("config show " + entity).out())
                    .append(command("config show --json " + entity).out());
        }
        String exported = command("config export").assertExit(0).out();
        assertThat(printed + exported + history()).doesNotContain("hunter");
        assertThat(history()).as("what was sent back masked is no change").hasSize(4);
        assertThat(shown("link/old url")).isEqualTo("jdbc:h2:mem:x;USER=sa;PASSWORD=******** file");

        NodeSettings edited = NodeSettings.read(rowcast().configuration(), environment);
        environment.putAll(Map.of(
                "ROWCAST_SHOP_URL", "hunter1",
                "ROWCAST_SHOP_PASSWORD", "hunter ${new}: #",
                "ROWCAST_OLD_URL", "hunter3",
                "ROWCAST_BUS_SASL_JAAS_CONFIG", "x required password=\"hunter4\";",
                "ROWCAST_MAIN_HASH_KEY", "hunter5hunter5hunter5",
                "ROWCAST_ADMIN_TOKEN", "hunter6hunter6hunter6"));
        NodeSettings back =
                NodeSettings.asWritten(Files.writeString(folder.resolve("exported.yaml"), exported), environment);
        edited.links()
                .forEach((name, link) ->
                        assertThat(back.links().get(name).address()).isEqualTo(link.address()));
        assertThat(back.admin()).isEqualTo(edited.admin());
        assertThat(back.pipes().get("main").hashKey()).contains("hunter5hunter5hunter5");
        assertThat(back.pipes().get("main").tables())
                .usingRecursiveComparison()
                .ignoringFieldsOfTypes(Location.class)
                .isEqualTo(edited.pipes().get("main").tables());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:mariadb://db:3306/x?user=a@b&PASSWORD=hunter&hunter;hunter",
                "jdbc:postgresql://db/x?sslpassword=hunter&password=hunter",
                "jdbc:h2:tcp://me:hunter/@hunter@db/x",
                "jdbc:hsqldb:hsql://db/x;pwd={hunter;a=hunter};user=a",
                "jdbc:h2:x;password=hunter;hunter;user=a"
            })
    void aPasswordInAUrlIsHiddenHoweverItIsWritten(String url) {
        rowcast().link("target", "{url: '" + url + "'}", Map.of());
        pipe("tables: [t]");
        assertThat(shown("link/target url")
                        + command("config export").assertExit(0).out())
                .doesNotContain("hunter")
                .contains(url.substring(0, 9));
    }

    @Test
    void anEditOverHttpCannotReachTheMachineNorRedirectASecret() {
        rowcast()
                .configure(SECRETS.replace("${WHO}", "a")
                        .replace("${PASSWORD}", "b")
                        .replace("${SALT}", "c"));
        assertRefused(
                () -> named().edit("link/shop", overHttp("{\"url\": \"jdbc:postgresql://db2/shop\"}")),
                Refusal.Reason.READ_ONLY);
        assertRefused(
                () -> named().edit("link/shop", overHttp("{\"url\": \"jdbc:postgresql://db1/shop?socketFactory=x\"}")),
                Refusal.Reason.READ_ONLY);
        assertRefused(
                () -> named().edit("link/old", overHttp("{\"url\": \"jdbc:sqlite:other.db\"}")),
                Refusal.Reason.READ_ONLY);
        assertRefused(
                () -> named().edit("link/bus", overHttp("{\"properties\": {\"ssl.keystore.location\": \"x\"}}")),
                Refusal.Reason.READ_ONLY);
        assertRefused(() -> named().edit("link/shop", overHttp("{\"password\": \"${HOME}\"}")), Refusal.Reason.INVALID);
        assertRefused(() -> named().edit("link/shop", overHttp("{\"user\": [1]}")), Refusal.Reason.INVALID);
        for (String entity : List.of("link/shop", "link/bus", "pipe/main")) {
            assertThat(named().edit(entity, overHttp(Json.write(named().show(entity, Selection.ALL))))
                            .changes())
                    .isEmpty();
        }
        named().edit("link/shop", overHttp("{\"url\": \"jdbc:postgresql://db1/store\"}"));
        named().edit("pipe/main", overHttp("{\"exclude\": [\"a\", \"b\"], \"max_deletes\": 5, \"load\": null}"));
        assertThat(history()).hasSize(3).contains("set exclude null [\"a\", \"b\"]", "set max_deletes 10% 5");
    }

    @Test
    void editsAtOnceLoseNothingAndOnlyOneOfThoseForOneVersionPasses() {
        List<String> inputs = List.of("load=none", "on_error=park", "extra_rows=keep", "keep_undo=1d");
        assertThat(together(inputs)).containsOnly(0);
        assertThat(history()).hasSize(4);

        String version = command("config show pipe/main --json")
                .json()
                .required("version")
                .asText();
        assertThat(together(List.of("max_deletes=1", "max_deletes=2", "max_backlog=1GB"), "--if-version=" + version))
                .containsExactlyInAnyOrder(0, 2, 2);
        assertThat(history()).hasSize(5);
    }

    private List<Integer> together(List<String> changes, String... options) {
        CyclicBarrier start = new CyclicBarrier(changes.size());
        List<Background<Integer>> edits = changes.stream()
                .map(change -> new Background<>(() -> {
                    start.await();
                    return command("config set pipe/main " + change, options).status();
                }))
                .toList();
        return edits.stream().map(Background::finish).toList();
    }

    @Test
    void startFromOverridesTheMarkOnceAndEachRunKeepsItsValues() {
        source().execute(
                        "CREATE TABLE t (id integer PRIMARY KEY, n integer)",
                        "INSERT INTO t SELECT g, g FROM " + source().series(9));
        rowcast().captureBy("none");
        pipe("tables: [{name: t, progress_column: n, start_from: 8}]");
        String incremental = "resync main --mode incremental";
        command(incremental).assertExit(0);
        assertThat(target().count("t")).isEqualTo(2);
        assertThat(shown("pipe/main progress")).isEqualTo("9 engine");

        for (int again = 0; again < 2; again++) {
            set("start_from=5").assertExit(0);
            command(incremental).assertExit(0);
            assertThat(target().count("t")).isEqualTo(5);
            target().execute("DELETE FROM t");
            command(incremental).assertExit(0);
            assertThat(target().count("t")).isZero();
        }
        command("config unset pipe/main start_from").assertExit(0);
        command(incremental).assertExit(0);
        assertThat(target().count("t")).as("the file's value has had its turn").isZero();

        assertThat(shown("pipe/main start_from --run 1")).isEqualTo("8 file");
        assertThat(shown("pipe/main progress --run 1")).isEqualTo("null engine");
        assertThat(shown("pipe/main start_from --run 2")).isEqualTo("5 set");
        assertThat(shown("pipe/main progress --run 2")).isEqualTo("9 engine");
        assertThat(shown("link/target url --run 2")).startsWith("jdbc:sqlite:");
    }
}
