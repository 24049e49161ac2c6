package io.rowcast.testkit;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDirFactory;

/** Puts tests' folders in memory where there is plenty, since a node syncs its state at every step. */
public final class MemoryFolders implements TempDirFactory {
    private static final Path MEMORY = Path.of("/dev/shm");
    private static final long ROOM_BYTES = 8L << 30;

    /** The usual temporary folder where memory is short. */
    static final Path PARENT = isRoomy() && runsPrograms() ? MEMORY : Folders.usual();

    private static boolean isRoomy() {
        // Unlike the folder's own figure, this one heeds a container's limit.
        long memory =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        return MEMORY.toFile().getUsableSpace() >= ROOM_BYTES && memory >= 2 * ROOM_BYTES;
    }

    /** Native libraries are unpacked into a test's folder. */
    private static boolean runsPrograms() {
        try {
            Path probe = Files.createTempFile(
                    MEMORY,
                    "rowcast",
                    "",
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            boolean runs = Files.isExecutable(probe);
            Files.delete(probe);
            return runs;
        } catch (IOException closedToThisUser) {
            return false;
        }
    }

    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext extension) throws IOException {
        return Files.createTempDirectory(PARENT, "junit-");
    }
}
