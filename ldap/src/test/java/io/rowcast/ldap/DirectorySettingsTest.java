package io.rowcast.ldap;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.config.ConfigFile;
import io.rowcast.config.Input;
import io.rowcast.config.Section;
import io.rowcast.config.Shape;
import io.rowcast.config.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DirectorySettingsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ldap://directory.example.org     |                  | START_TLS
            ldap://127.0.0.1.example.org     |                  | START_TLS
            ldap://directory.example.org     | start_tls: false | NONE
            LDAPS://directory.example.org    |                  | LDAPS
            ldap://localhost:1389/dc=example |                  | NONE
            ldap://[::1]                     |                  | NONE
            ldap://127.0.0.1                 | ca_file: ca.pem  | START_TLS
            """)
    void onlyLoopbackIsReachedInTheClearUnasked(String url, String more, DirectorySettings.Security security)
            throws IOException {
        Path file = Files.writeString(
                folder.resolve("link.yaml"),
                "url: \"" + url + "\"\nuser: cn=a\npassword: b\n" + Objects.toString(more, ""));
        DirectorySettings settings = ConfigFile.open(file).read(Map.of(), root -> {
            Section link = root.section(
                    Shape.Keys.of("", "", List.of(Input.of("url", Type.NAME, "")), DirectorySettings.Server.KEYS));
            return DirectorySettings.readServer("corp", link, link.required("url"), folder);
        });
        assertThat(((DirectorySettings.Server) settings).security()).isEqualTo(security);
    }
}
