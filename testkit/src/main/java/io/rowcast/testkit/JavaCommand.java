package io.rowcast.testkit;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The command line of another JVM of this one's Java. */
public record JavaCommand(List<String> options, String classPath, String mainClass) {
    /** Compiles for a quick start rather than for speed. */
    public static final String QUICK = "-XX:TieredStopAtLevel=1";

    /** On this JVM's class path, with the launcher's collector. The JVM's own choice varies, and G1 cannot move large arrays. */
    public static JavaCommand of(String mainClass) {
        return plain(mainClass).with("-XX:+UseSerialGC");
    }

    public static JavaCommand of(Class<?> mainClass) {
        return of(mainClass.getName());
    }

    /** On this JVM's class path, with no option. */
    public static JavaCommand plain(String mainClass) {
        return new JavaCommand(List.of(), System.getProperty("java.class.path"), mainClass);
    }

    public JavaCommand on(String otherClassPath) {
        return new JavaCommand(options, otherClassPath, mainClass);
    }

    public JavaCommand with(String... more) {
        return with(List.of(more));
    }

    public JavaCommand with(List<String> more) {
        return new JavaCommand(Stream.concat(options.stream(), more.stream()).toList(), classPath, mainClass);
    }

    public List<String> line(List<String> arguments) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return Stream.of(List.of(java), options, List.of("-cp", classPath, mainClass), arguments)
                .flatMap(List::stream)
                .toList();
    }

    public ProcessBuilder process(String... arguments) {
        return new ProcessBuilder(line(List.of(arguments)));
    }
}
