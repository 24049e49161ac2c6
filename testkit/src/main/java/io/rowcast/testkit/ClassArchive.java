package io.rowcast.testkit;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.sqlite.util.LibraryLoaderUtil;

/** This JVM's class path with the program's classes archived, as the launcher has them. A JVM starts sooner from it. */
public final class ClassArchive {
    private static final Map<String, ClassArchive> BY_MAIN_CLASS = new ConcurrentHashMap<>();

    private final Path folder = Folders.temporary("rowcast-classes");
    private final Path archive = folder.resolve("classes.jsa");
    private final JavaCommand java;

    private ClassArchive(Program program) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Folders.delete(folder)));
        unpackSqlite();
        // Most of these JVMs live for a second, and would spend a quarter of it compiling.
        java = JavaCommand.of(program.mainClass())
                .on(packedClassPath(folder))
                .with("-Xlog:disable", "-XX:CompileThresholdScaling=5", "-Dorg.sqlite.lib.path=" + folder);
        try (Rehearsal rehearsal = new Rehearsal(program, folder)) {
            rehearsal.perform(java.with(
                    "-XX:ArchiveClassesAtExit=" + archive, JavaCommand.QUICK, "-Djava.io.tmpdir=" + folder)::line);
        }
    }

    /** As the launcher does, since the driver would otherwise do it at every start. */
    private void unpackSqlite() {
        String name = LibraryLoaderUtil.getNativeLibName();
        try (InputStream library = LibraryLoaderUtil.class.getResourceAsStream(
                LibraryLoaderUtil.getNativeLibResourcePath() + "/" + name)) {
            Files.copy(requireNonNull(library), folder.resolve(name));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** It is made once. */
    public static ClassArchive of(Program program) {
        return BY_MAIN_CLASS.computeIfAbsent(program.mainClass(), unused -> new ClassArchive(program));
    }

    /** This JVM's class path, with its folders packed into jars in this folder. Classes are archived only from jars. */
    public static String packedClassPath(Path folder) {
        List<String> jars = new ArrayList<>();
        for (String entry : Pattern.compile(File.pathSeparator).split(System.getProperty("java.class.path"), 0)) {
            jars.add(Files.isDirectory(Path.of(entry)) ? pack(entry, folder.resolve(jars.size() + ".jar")) : entry);
        }
        return String.join(File.pathSeparator, jars);
    }

    private static String pack(String classes, Path jar) {
        ToolProvider packer = ToolProvider.findFirst("jar").orElseThrow();
        if (packer.run(System.out, System.err, "cf0M", jar.toString(), "-C", classes, ".") != 0) {
            throw new IllegalStateException("cannot pack " + classes);
        }
        return jar.toString();
    }

    /** The command that runs the program. */
    public List<String> command(List<String> javaOptions, List<String> arguments) {
        return java.with("-XX:SharedArchiveFile=" + archive).with(javaOptions).line(arguments);
    }
}
