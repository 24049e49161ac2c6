package io.rowcast.database.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.RowcastException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a file of its own. */
abstract class SandboxTest {
    @TempDir
    Path folder;

    Sandbox shop;

    @BeforeEach
    void openSandbox() {
        shop = new Sandbox(folder, "the shop #1.db");
    }

    @AfterEach
    void closeSandbox() throws SQLException {
        shop.close();
    }

    static void assertFails(Runnable work, RowcastException.Kind kind, String words) {
        assertThatThrownBy(work::run)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        RowcastException.class,
                        failure -> assertThat(failure.kind()).isEqualTo(kind));
    }
}
