package io.rowcast.database.jdbc;

import io.rowcast.core.RowcastException;
import io.rowcast.database.DatabaseSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Finds the driver for a URL: in the program, or in a jar of the folder {@code drivers}. */
final class Drivers {
    /** Jars are loaded once, since two copies of an embedded database would lock each other out. */
    private static final Map<List<Path>, ClassLoader> LOADERS = new ConcurrentHashMap<>();

    private Drivers() {}

    static Driver find(DatabaseSettings settings) {
        Path folder = settings.folder().resolve("drivers").toAbsolutePath().normalize();
        try {
            ClassLoader loader = LOADERS.computeIfAbsent(jars(folder), Drivers::loader);
            for (Driver driver : ServiceLoader.load(Driver.class, loader)) {
                if (driver.acceptsURL(settings.url())) {
                    return driver;
                }
            }
        } catch (IOException | SQLException | ServiceConfigurationError | LinkageError failure) {
            throw RowcastException.setup(
                    "link " + settings.link() + ": the drivers in " + folder + " cannot be loaded: "
                            + JdbcErrors.withoutSecrets(settings, failure.toString()),
                    "keep only readable jars there, built for this version of Java, with the jars that they need");
        }
        throw RowcastException.setup(
                "link " + settings.link() + ": no JDBC driver takes this URL, which begins with jdbc:"
                        + settings.url().split(":", 3)[1] + ":",
                "put the driver's jar in " + folder + ", or correct the URL");
    }

    private static List<Path> jars(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        }
    }

    private static ClassLoader loader(List<Path> jars) {
        URL[] urls = new URL[jars.size()];
        try {
            for (int i = 0; i < urls.length; i++) {
                urls[i] = jars.get(i).toUri().toURL();
            }
        } catch (MalformedURLException failure) {
            throw new UncheckedIOException(failure);
        }
        return new URLClassLoader(urls, Drivers.class.getClassLoader());
    }
}
