package io.rowcast.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowcast.core.Hashing;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A file of the state that holds a heading and then entries of rows. It appears whole or not at all. */
public record RowFile(Path path, Shelf shelf) {
    private static final int FORMAT = 1;
    private static final int END = -1;
    private static final int BUFFER_BYTES = 1 << 16;

    /** Takes one entry. The tag is not negative. */
    @FunctionalInterface
    public interface Entries {
        void accept(int tag, List<Row> rows);
    }

    public RowFile(Path path) {
        this(path, new DiskShelf());
    }

    /** The file of one kind, a plain word, for a name of any spelling. */
    public static RowFile named(Path folder, String name, String kind) {
        return new RowFile(folder.resolve(nameOf(name, kind)));
    }

    static String nameOf(String name, String kind) {
        return Hashing.digest(name) + "." + kind;
    }

    /** The files whose folder this one's path is. */
    List<RowFile> within() {
        try {
            return shelf.list(path).stream()
                    .map(each -> new RowFile(each, shelf))
                    .toList();
        } catch (IOException failure) {
            throw StateStore.unusable(path, failure);
        }
    }

    public boolean exists() {
        return shelf.exists(path);
    }

    /** Replaces the file durably. */
    public void write(String heading, Consumer<Entries> content) {
        Path partial = path.resolveSibling(path.getFileName() + ".partial");
        try {
            shelf.replace(path, partial, stream -> {
                DataOutputStream out = new DataOutputStream(new BufferedOutputStream(stream, BUFFER_BYTES));
                out.writeInt(FORMAT);
                writeBytes(out, heading.getBytes(UTF_8));
                content.accept((tag, rows) -> writeEntry(out, tag, rows));
                out.writeInt(END);
                out.flush();
            });
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    private void writeEntry(DataOutputStream out, int tag, List<Row> rows) {
        ByteBuffer bytes =
                ByteBuffer.allocate(rows.stream().mapToInt(Row::storedSize).sum());
        rows.forEach(row -> row.writeTo(bytes));
        try {
            out.writeInt(tag);
            writeBytes(out, bytes.array());
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    public String heading() {
        try (DataInputStream in = open()) {
            return readHeading(in);
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    public void forEach(Entries receiver) {
        try (DataInputStream in = open()) {
            readHeading(in);
            for (int tag = in.readInt(); tag != END; tag = in.readInt()) {
                receiver.accept(tag, rowsOf(ByteBuffer.wrap(readBytes(in))));
            }
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    private List<Row> rowsOf(ByteBuffer bytes) {
        List<Row> rows = new ArrayList<>(2);
        try {
            while (bytes.hasRemaining()) {
                rows.add(Row.readFrom(bytes));
            }
        } catch (BufferUnderflowException cutShort) {
            throw damaged();
        }
        return rows;
    }

    private DataInputStream open() throws IOException {
        return new DataInputStream(new BufferedInputStream(shelf.read(path), BUFFER_BYTES));
    }

    private String readHeading(DataInputStream in) throws IOException {
        RowcastException.requireKnownFormat("the state's file " + path, in.readInt(), FORMAT);
        return new String(readBytes(in), UTF_8);
    }

    /** A length is believed only as far as the bytes come. */
    private byte[] readBytes(DataInputStream in) throws IOException {
        int length = in.readInt();
        byte[] bytes = in.readNBytes(Math.max(0, length));
        if (bytes.length != length) {
            throw damaged();
        }
        return bytes;
    }

    private RowcastException damaged() {
        return RowcastException.damagedState("the state's file " + path);
    }

    public void delete() {
        try {
            shelf.delete(path);
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    private RowcastException failed(IOException failure) {
        if (failure instanceof EOFException) {
            return damaged();
        }
        return new RowcastException(
                RowcastException.Kind.TRANSIENT,
                List.of(new Problem(
                        "cannot use the state's file " + path + ": " + failure,
                        "see that its disk has space, and that it is whole")),
                failure);
    }
}
