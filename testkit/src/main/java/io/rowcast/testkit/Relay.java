package io.rowcast.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** A bad link on loopback: it passes connections on to one port, counts their bytes, and cuts them when told. */
public final class Relay implements AutoCloseable {
    private final int target;
    private final ServerSocket server;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicLong up = new AtomicLong();
    private final AtomicLong down = new AtomicLong();
    private long allowance = Long.MAX_VALUE;
    private volatile String answerToLose = "";
    private final List<String> held = new CopyOnWriteArrayList<>();
    private volatile Predicate<String> toHold = request -> false;
    private volatile CompletableFuture<?> release = CompletableFuture.completedFuture(true);

    public Relay(int targetPort) {
        target = targetPort;
        server = listen();
        start(this::accept);
    }

    /** A port of loopback that is free at this moment. */
    public static int freePort() {
        return PostgresServer.freePort();
    }

    private static ServerSocket listen() {
        try {
            return new ServerSocket(0, 512, InetAddress.getLoopbackAddress());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public int port() {
        return server.getLocalPort();
    }

    /** From those that dial to the target. */
    public long bytesUp() {
        return up.get();
    }

    public long bytesDown() {
        return down.get();
    }

    public long bytes() {
        return up.get() + down.get();
    }

    /** Cuts the connections that are open. New ones pass. */
    public void cut() {
        sockets.forEach(this::drop);
    }

    /** Cuts all connections, now and until {@link #restore}. */
    public void block() {
        blockAfter(0);
        cut();
    }

    /** Passes this many more bytes, both ways together, and then blocks. */
    public synchronized void blockAfter(long bytes) {
        allowance = bytes;
    }

    /** The target's next answer that holds these words is not passed on, and its connection is cut. */
    public void loseAnswer(String words) {
        answerToLose = words;
    }

    public boolean hasLostAnswer() {
        return answerToLose.isEmpty();
    }

    private boolean loses(byte[] answer, int length) {
        boolean loses = !hasLostAnswer() && new String(answer, 0, length, ISO_8859_1).contains(answerToLose);
        if (loses) {
            answerToLose = "";
        }
        return loses;
    }

    /** Requests that pass this test wait until {@link #release}. Each byte is a character of the text. */
    public void hold(Predicate<String> request) {
        release = new CompletableFuture<>();
        toHold = request;
    }

    public List<String> held() {
        return List.copyOf(held);
    }

    public void release() {
        release.complete(null);
    }

    private void awaitRelease(byte[] request, int length) {
        if (!release.isDone()) {
            String text = new String(request, 0, length, ISO_8859_1);
            if (toHold.test(text)) {
                held.add(text);
                release.join();
            }
        }
    }

    public synchronized boolean isBlocked() {
        return allowance == 0;
    }

    public void restore() {
        blockAfter(Long.MAX_VALUE);
    }

    private synchronized int allow(int bytes) {
        int allowed = (int) Math.min(bytes, allowance);
        allowance -= allowed;
        return allowed;
    }

    private void accept() {
        while (!server.isClosed()) {
            try {
                Socket caller = server.accept();
                start(() -> connect(caller));
            } catch (IOException closed) {
                return;
            }
        }
    }

    private void connect(Socket caller) {
        sockets.add(caller);
        try (Socket callee = new Socket(InetAddress.getLoopbackAddress(), target)) {
            sockets.add(callee);
            start(() -> pass(callee, caller, down));
            pass(caller, callee, up);
        } catch (IOException targetIsAway) {
            drop(caller);
        }
    }

    private void pass(Socket from, Socket to, AtomicLong count) {
        byte[] buffer = new byte[32 * 1024];
        try {
            to.setTcpNoDelay(true);
            InputStream in = from.getInputStream();
            OutputStream out = to.getOutputStream();
            for (int read = in.read(buffer); read > 0; read = in.read(buffer)) {
                if (count == down && loses(buffer, read)) {
                    return;
                } else if (count == up) {
                    awaitRelease(buffer, read);
                }
                int allowed = allow(read);
                count.addAndGet(allowed);
                out.write(buffer, 0, allowed);
                if (isBlocked()) {
                    cut();
                }
            }
        } catch (IOException cut) {
            // Either end going away ends the other.
        } finally {
            drop(from);
            drop(to);
        }
    }

    private void drop(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void start(Runnable work) {
        Thread thread = new Thread(work, "test-relay");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        try {
            server.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        block();
        release();
    }
}
