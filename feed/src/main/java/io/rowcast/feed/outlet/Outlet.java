package io.rowcast.feed.outlet;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Hashing;
import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.Database;
import io.rowcast.database.LinkSession;
import io.rowcast.database.PublishingLink;
import io.rowcast.database.sqlite.PrivateFile;
import io.rowcast.store.RowFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** A folder or an endpoint as a target. To the loader and to a comparison it is the SQLite file that holds its copy. */
final class Outlet implements PublishingLink {
    private static final String ENGINE = "outlet";

    /** SQLite's own limit, less the outbox's columns. */
    private static final int MOST_COLUMNS = 1990;

    private final OutletSettings settings;
    private final PrivateFile file;
    private final Database database;
    private final Copy copy;
    private final Receiver receiver;
    private final FirstUse firstUse;
    private final ReentrantLock publishing = new ReentrantLock(true);

    Outlet(OutletSettings settings, Path state) {
        String name = "outlet-" + FileNames.safe(settings.link());
        this.settings = settings;
        this.file = new PrivateFile(settings.link(), state, name.replace("%", "~") + ".db");
        this.database = file.database();
        this.copy = new Copy(file);
        if (settings.place() instanceof OutletSettings.Folder folder) {
            // Several nodes may write into one folder.
            String draft = ".rowcast-" + Hashing.digest(file.path().normalize().toString());
            this.receiver = new FolderReceiver(settings, folder.path(), draft, copy::nextStamp);
        } else {
            this.receiver =
                    new EndpointReceiver(settings, (EndpointSettings) settings.place(), state.resolve(name + ".draft"));
        }
        this.firstUse =
                new FirstUse(settings.link(), copy, receiver, RowFile.named(state, settings.link(), "published"));
    }

    @Override
    public String engine() {
        return ENGINE;
    }

    @Override
    public String schema() {
        return database.schema();
    }

    @Override
    public TableName localName(TableName name) {
        return database.localName(name);
    }

    @Override
    public List<TableName> tableNames() {
        return copy.exists() ? database.tableNames() : List.of();
    }

    @Override
    public Map<TableName, Table> describe(Collection<TableName> names) {
        return database.describe(names);
    }

    @Override
    public Snapshot openSnapshot(List<Table> toRead) {
        return copy.exists() ? database.openSnapshot(toRead) : new NoRows();
    }

    @Override
    public List<Problem> checkTarget(List<Table> existing, List<Table> missing) {
        List<Problem> problems = new ArrayList<>();
        for (Table table : missing) {
            if (table.primaryKey().isEmpty()) {
                problems.add(new Problem(
                        about(table) + " has no key, so a store file or a delete file could not say which row it means",
                        "name the columns that identify a row with `key`, or exclude the table"));
            }
            problems.addAll(checkColumns(table));
        }
        problems.addAll(database.checkTarget(List.of(), missing));
        problems.addAll(receiver.check(
                Stream.concat(existing.stream(), missing.stream()).toList()));
        return problems;
    }

    private List<Problem> checkColumns(Table table) {
        if (table.columns().size() > MOST_COLUMNS) {
            return List.of(new Problem(
                    about(table) + " has " + table.columns().size() + " columns, and at most " + MOST_COLUMNS + " fit",
                    "choose its columns with `into`"));
        }
        Spelling.Speller speller = settings.spelling().speller();
        return table.columnNames().stream()
                .flatMap(name -> (name.toLowerCase(Locale.ROOT).startsWith(CopyTable.OWN_PREFIX)
                                ? Optional.of("begins with " + CopyTable.OWN_PREFIX + ", which is reserved")
                                : speller.obstacle(name).map(Problem::what))
                                .map(cause -> new Problem(
                                        about(table) + ": the name of column " + name + " " + cause,
                                        "give it another name with `into`"))
                                .stream())
                .toList();
    }

    private String about(Table table) {
        return "link " + settings.link() + ": table " + table.name();
    }

    @Override
    public List<Table> adopt(List<Table> tables) {
        return tables.stream().map(table -> CopyTable.adopt(table, ENGINE)).toList();
    }

    @Override
    public List<String> createStatements(List<Table> adopted) {
        return Stream.concat(
                        Copy.createStatements().stream(),
                        adopted.stream().flatMap(table -> CopyTable.createStatements(table).stream()))
                .toList();
    }

    @Override
    public List<String> alterStatements(Table table, List<Column> added, List<Column> widened) {
        return CopyTable.of(table)
                .addStatements(added.stream().map(Column::name).toList());
    }

    @Override
    public List<String> reshapeStatements(Table present, Table adopted) {
        List<String> key = adopted.primaryKey();
        if (key.size() != present.primaryKey().size()
                || key.stream()
                        .anyMatch(name -> Names.find(name, present.primaryKey(), each -> each)
                                .isEmpty())) {
            throw RowcastException.setup(
                    about(present) + " has been published by the key (" + String.join(", ", present.primaryKey())
                            + "), and its rules now give (" + String.join(", ", key) + ")",
                    "put the old key back; or, to begin afresh and delete nothing that was sent, stop the node, remove "
                            + file.path() + " and run `rowcast resync PIPE`");
        }
        List<Problem> problems = checkColumns(adopted);
        if (!problems.isEmpty()) {
            throw RowcastException.setup(problems);
        }
        List<Column> added = adopted.columns().stream()
                .filter(column -> Names.find(column.name(), present.columns(), Column::name)
                        .isEmpty())
                .toList();
        return alterStatements(present, added, List.of());
    }

    @Override
    public LinkSession openTarget() {
        return database.openTarget();
    }

    @Override
    public Duration interval() {
        return settings.interval();
    }

    @Override
    public void probe() {
        receiver.probe();
    }

    @Override
    public synchronized void enrol(StreamId stream, List<Destination> destinations) {
        if (copy.exists()) {
            firstUse.announce(destinations.stream().map(Destination::table).toList());
            copy.enrol(stream, destinations, settings.edition());
            firstUse.record();
        }
    }

    @Override
    public void publish(
            StreamId stream,
            List<Destination> destinations,
            Map<TableName, Set<TableName>> parents,
            Runnable meanwhile) {
        if (destinations.isEmpty()) {
            return;
        }
        List<Table> tables = destinations.stream().map(Destination::table).toList();
        publishing.lock();
        try {
            new Publication(settings, copy, receiver, stream, meanwhile)
                    .run(PublishingOrder.parentsFirst(tables, parents));
        } catch (IOException failure) {
            throw cannotWrite(failure);
        } catch (UncheckedIOException failure) {
            throw cannotWrite(requireNonNull(failure.getCause()));
        } finally {
            publishing.unlock();
        }
    }

    private RowcastException cannotWrite(IOException failure) {
        return new RowcastException(
                RowcastException.Kind.TRANSIENT,
                "link " + settings.link() + ": a file cannot be written ("
                        + failure.getClass().getSimpleName() + ": " + failure.getMessage() + ")",
                "see that the disk has space, and that Rowcast's user may write to the folder");
    }

    @Override
    public Unpublished unpublished(StreamId stream) {
        return copy.exists() ? copy.unpublished(stream) : Unpublished.NONE;
    }

    @Override
    public void close() {
        database.close();
    }
}
