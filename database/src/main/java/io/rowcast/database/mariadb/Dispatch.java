package io.rowcast.database.mariadb;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Sql;
import io.rowcast.database.ChangeLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Hands each event of a committed transaction to the watches whose families have its table. */
final class Dispatch implements Transactions.Receiver, LoggedStatement.Effects {
    private final Server server;
    private final Scope scope;
    private final BinlogCheckpoint from;
    private final List<Watch> watches;
    private final Consumer<ChangeLog.Recorded> receiver;
    private final Map<String, List<Watch.Member>> members = new HashMap<>();
    private final Map<Long, Mapped> maps = new HashMap<>();
    private BinlogPlace end;
    private long epochMillis;
    private long sent;
    private @Nullable Predicate<String> reachesOtherTables;

    private record Mapped(BinlogEvent event, String table) {}

    Dispatch(
            Server server,
            Scope scope,
            BinlogCheckpoint from,
            List<Watch> watches,
            Consumer<ChangeLog.Recorded> receiver) {
        this.server = server;
        this.scope = scope;
        this.from = from;
        this.watches = watches;
        this.receiver = receiver;
        this.end = from.read();
        watches.stream()
                .flatMap(watch -> watch.members().stream())
                .sorted(Comparator.comparingInt(Watch.Member::distance))
                .forEach(member -> members.computeIfAbsent(
                                scope.fold(member.name().name()), unused -> new ArrayList<>())
                        .add(member));
    }

    boolean hasSentAny() {
        return sent > 0;
    }

    @Override
    public boolean watches(String table) {
        return members.containsKey(table);
    }

    @Override
    public void committed(Transactions.Transaction transaction, BinlogPlace place) {
        if (!place.isAfter(from.read())) {
            return;
        }
        end = place;
        maps.clear();
        transaction.forEach(event -> {
            epochMillis = event.epochMillis();
            switch (event.kind()) {
                case STATEMENT -> new LoggedStatement(event, scope).report(this);
                case TABLE_MAP ->
                    maps.put(
                            event.tableId(),
                            new Mapped(event, TableMap.nameIn(scope, event).orElseThrow()));
                default -> rows(requireNonNull(maps.get(event.tableId())), event);
            }
        });
    }

    private List<Watch.Member> heeding(String table) {
        List<Watch.Member> heeding = new ArrayList<>(members.getOrDefault(table, List.of()));
        heeding.removeIf(member -> !member.heeds(end));
        return heeding;
    }

    /** Row by row, so that a target with foreign keys loses children before their parent, and moves them after it. */
    private void rows(Mapped map, BinlogEvent event) {
        List<Watch.Member> heeding = heeding(map.table());
        if (event.kind() == BinlogEvent.Kind.DELETE) {
            Collections.reverse(heeding);
        }
        List<List<RowDecoder.Step>> steps = new ArrayList<>();
        int count = 0;
        for (Watch.Member member : heeding) {
            List<RowDecoder.Step> read = member.read(map.event(), event, scope.text());
            steps.add(read);
            count = Math.max(count, read.size());
        }
        boolean cascades = RowDecoder.hadForeignKeyChecks(event);
        for (int row = 0; row < count; row++) {
            for (int i = 0; i < heeding.size(); i++) {
                if (row < steps.get(i).size()) {
                    heeding.get(i).apply(steps.get(i).get(row), cascades, this::send);
                }
            }
        }
    }

    private void send(Change change) {
        if (end.isAfter(from.sent())) {
            receiver.accept(new ChangeLog.Recorded(change, ++sent, 0, epochMillis));
        }
    }

    @Override
    public void truncated(String table) {
        heeding(table).forEach(member -> member.truncate(this::send));
    }

    @Override
    public void lost(String table, String what) {
        heeding(table).forEach(member -> member.lose(what));
    }

    @Override
    public void databaseDropped() {
        loseAll("was dropped with its database, as by a restore");
    }

    private void loseAll(String what) {
        watches.stream().map(Watch::own).filter(member -> member.heeds(end)).forEach(member -> member.lose(what));
    }

    @Override
    public void altered(String table, Tokens clause, boolean strict) {
        heeding(table).forEach(member -> member.alter(clause.rest(), strict));
    }

    @Override
    public void written(Set<String> names, boolean byFunction) {
        String how = "a statement that the binlog has in place of its rows, since binlog_format was not ROW";
        names.forEach(name -> lost(name, "was named by " + how));
        if (!names.isEmpty() && (byFunction || names.stream().anyMatch(reachesOtherTables()))) {
            loseAll("may have been written through a trigger, view or function by " + how);
        }
    }

    /** To a user from whom the catalog hides some triggers, views or functions, any name may be one. */
    private Predicate<String> reachesOtherTables() {
        if (reachesOtherTables == null) {
            reachesOtherTables = server.call(connection -> {
                if (!new Privileges(server, connection).seesAllCode()) {
                    return name -> true;
                }
                Set<String> names = new HashSet<>(
                        Sql.list(connection, """
                        SELECT event_object_table FROM information_schema.triggers WHERE trigger_schema = database()
                        UNION SELECT routine_name FROM information_schema.routines WHERE routine_schema = database()
                        UNION SELECT table_name FROM information_schema.views WHERE table_schema = database()""", row -> row.getString(1).toLowerCase(Locale.ROOT)));
                return name -> names.contains(name.toLowerCase(Locale.ROOT));
            });
        }
        return reachesOtherTables;
    }
}
