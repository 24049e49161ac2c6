package io.rowcast.store;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Path;

/** Makes what the system has accepted outlast a loss of power. */
public final class Durable {
    private Durable() {}

    /** Of a folder, this keeps the creation, renaming and removal of its files. */
    public static void sync(Path path) throws IOException {
        // Any other channel would be closed by the interrupt that stops a node, and so turn the stop into a failure.
        try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(path)) {
            channel.force(true);
        }
    }
}
