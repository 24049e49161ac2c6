package io.rowcast.sites;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.rowcast.core.RowcastException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.BufferUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A hub's HTTPS server. Only it and {@link Listening} name Javalin or Jetty, so a node that does not listen never loads them. */
final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    /** A site in contact keeps one waiting for news, and takes another while it pushes. */
    private static final int MOST_THREADS = 4096;

    private static final int WAITING_CONNECTIONS = 1024;
    private static final Duration IDLE = Duration.ofSeconds(60);
    private static final long BETWEEN_WARNINGS_NANOS = Duration.ofSeconds(10).toNanos();

    private final Desk desk;
    private final Javalin javalin;
    private final AtomicLong lastWarningNanos = new AtomicLong(System.nanoTime() - BETWEEN_WARNINGS_NANOS);

    Server(InetSocketAddress address, Identity identity, Desk desk) {
        this.desk = desk;
        SSLContext tls = identity.context();
        javalin = Javalin.create(config -> configure(config, address, tls));
        String where = address.getHostString() + ":" + address.getPort();
        try {
            javalin.start();
        } catch (RuntimeException failure) {
            Throwable cause = RowcastException.rootOf(failure);
            throw RowcastException.setup(
                    "cannot listen at " + where + " ("
                            + Objects.requireNonNullElse(cause.getMessage(), "the host is unknown") + ")",
                    "give `listen` an address of this machine and a free port");
        }
        LOG.info("Listening at {}", where);
    }

    private void configure(JavalinConfig config, InetSocketAddress address, SSLContext tls) {
        Listening.quietly(config, "hub", MOST_THREADS);
        config.jetty.addConnector((server, defaults) -> {
            ServerConnector connector = Listening.connector(server, defaults, Optional.of(tls));
            connector.setHost(address.getHostString());
            connector.setPort(address.getPort());
            connector.setIdleTimeout(IDLE.toMillis());
            connector.setAcceptQueueSize(WAITING_CONNECTIONS);
            return connector;
        });
        config.routes.get(Protocol.HEALTH, context -> context.result("ok\n"));
        config.routes.post("*", this::serve);
        config.routes.get("*", this::serve);
    }

    private void serve(Context context) {
        JettyCall call = new JettyCall(
                context,
                ServletContextRequest.getServletContextRequest(context.req())
                        .getConnectionMetaData()
                        .getConnection()
                        .getEndPoint());
        context.header(Protocol.VERSION_HEADER, String.valueOf(Protocol.VERSION));
        // Otherwise the JDK drops a connection after five idle seconds, and each push costs a handshake.
        context.header("Keep-Alive", "timeout=" + IDLE.toSeconds() / 2);
        try {
            desk.serve(call);
        } catch (Desk.Refusal refusal) {
            refuse(call, refusal.status(), refusal);
        } catch (Blocks.Damaged damage) {
            refuse(
                    call,
                    400,
                    RowcastException.setup(
                            "the request is malformed: " + damage.getMessage(),
                            "check what lies between the two nodes"));
        } catch (IOException | InterruptedException over) {
            if (context.res().isCommitted()) {
                call.hangUp();
            }
            context.status(Protocol.OUT_OF_STEP);
        } catch (RowcastException failure) {
            refuse(call, 503, failure);
        } catch (RuntimeException | OutOfMemoryError | LinkageError failure) {
            refuse(call, 500, LiveNetwork.unexpected(failure));
        }
    }

    private void refuse(JettyCall call, int status, RowcastException why) {
        Context context = call.context();
        long last = lastWarningNanos.get();
        // Anyone can be refused, so no one may fill the log that way.
        if (System.nanoTime() - last >= BETWEEN_WARNINGS_NANOS
                && lastWarningNanos.compareAndSet(last, System.nanoTime())) {
            LOG.warn("Refused a request from {}: {}", context.req().getRemoteAddr(), why.getMessage());
        }
        if (context.res().isCommitted()) {
            call.hangUp();
        } else {
            context.res().resetBuffer();
            context.status(status)
                    .contentType("text/plain; charset=utf-8")
                    .result(String.valueOf(why.getMessage()).getBytes(UTF_8));
        }
    }

    @Override
    public void close() {
        boolean interrupted = Thread.interrupted();
        try {
            javalin.stop();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private record JettyCall(Context context, EndPoint connection) implements Call {
        @Override
        public String path() {
            return context.path();
        }

        @Override
        public String header(String name) {
            return Objects.requireNonNullElse(context.header(name), "");
        }

        @Override
        public InputStream request() throws IOException {
            return context.req().getInputStream();
        }

        @Override
        public OutputStream answer() throws IOException {
            return context.contentType("application/octet-stream").res().getOutputStream();
        }

        /** Jetty does not read while a request is being served, so it would not notice. */
        @Override
        public boolean isAbandoned() {
            try {
                return connection.fill(BufferUtil.allocate(1)) != 0;
            } catch (IOException broken) {
                return true;
            }
        }

        @Override
        public boolean isConnected() {
            return connection.isOpen();
        }

        @Override
        public void hangUp() {
            connection.close();
        }
    }
}
