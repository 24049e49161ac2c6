package io.rowcast.bench;

import io.rowcast.testkit.PostgresDatabase;
import java.util.List;

/** PostgreSQL's logical replication of some tables of a pair. Its slot exists from the start; it runs once enabled. */
final class Subscription implements AutoCloseable {
    static final String NAME = "logical replication";

    private final Pair pair;
    private final PostgresDatabase subscriber;

    Subscription(Pair pair, List<String> tables, Start start) {
        this.pair = pair;
        subscriber = pair.target().asSuperuser();
        PostgresDatabase publisher = pair.source().asSuperuser();
        publisher.execute("CREATE PUBLICATION bench FOR TABLE " + String.join(", ", tables));
        subscriber.execute("""
                CREATE SUBSCRIPTION bench
                CONNECTION 'host=%s port=%s dbname=%s user=%s password=%s'
                PUBLICATION bench WITH (enabled = false, copy_data = %s)
                """.formatted(
                        publisher.server().host(),
                        publisher.server().port(),
                        publisher.name(),
                        publisher.user(),
                        publisher.password(),
                        start == Start.LOAD));
    }

    void enable() {
        subscriber.execute("ALTER SUBSCRIPTION bench ENABLE");
    }

    /** Enables it, and returns when the query finds a row at the target. */
    void runUntil(String query) {
        enable();
        Waits.forRow(subscriber, query, Rig.PATIENCE);
    }

    /** Returns when the copy has been committed; the hand-over to streaming that follows is not waited for. */
    void load() {
        runUntil("SELECT FROM pg_subscription_rel HAVING bool_and(srsubstate IN ('f', 's', 'r'))");
    }

    @Override
    public void close() {
        subscriber.execute("DROP SUBSCRIPTION bench");
        pair.source().asSuperuser().execute("DROP PUBLICATION bench");
    }
}
