package io.rowcast.testkit;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One database of a server, reached as one role. */
public record PostgresDatabase(PostgresServer server, String name, String user, String password) {
    /** The JDBC URL, without credentials. */
    public String url() {
        return "jdbc:postgresql://" + server.host() + ":" + server.port() + "/" + name;
    }

    public String urlWithLogin() {
        return url() + "?user=" + user + "&password=" + password;
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), user, password);
    }

    /** Runs each statement in a transaction of its own. */
    public void execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }

    public PostgresDatabase mayReplicate() {
        server.administer("ALTER ROLE " + user + " REPLICATION");
        return this;
    }

    public PostgresDatabase asSuperuser() {
        PostgresDatabase superuser = server.superuser();
        return new PostgresDatabase(server, name, superuser.user, superuser.password);
    }

    /** A client program, such as psql, pgbench or pg_dump, aimed at this database and not yet started. */
    public ProcessBuilder client(String program, String... arguments) {
        List<String> command = new ArrayList<>(server.client(program));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        // Variables such as PGHOSTADDR would aim the program at another server.
        builder.environment().keySet().removeIf(variable -> variable.startsWith("PG"));
        builder.environment().putAll(Map.of("PGDATABASE", name, "PGUSER", user, "PGPASSWORD", password));
        return builder;
    }

    /** Runs a client program to its end, and gives what it printed. */
    public String run(String program, String... arguments) {
        return Programs.run(client(program, arguments));
    }

    /** The server takes a moment to notice that a slot's reader has gone. One that stays fails the test. */
    public void awaitIdleSlots() {
        String readers = "SELECT slot_name FROM pg_replication_slots WHERE active AND database = '" + name + "'";
        eventually(() -> assertThat(server.inspect(readers)).isEmpty());
    }

    public void drop() {
        awaitIdleSlots();
        server.administer("DROP DATABASE " + name + " WITH (FORCE)");
    }
}
