package io.rowcast.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A module uses only those in rows below its own, so the four stages do not know one another. */
class ModuleOrderTest {
    private static final List<List<String>> ROWS = List.of(
            List.of("cli"),
            List.of("web", "embed"),
            List.of("node"),
            List.of("reconcile", "sites"),
            List.of("capture", "router", "transform", "loader", "kafka", "feed", "ldap"),
            List.of("database", "store", "script"),
            List.of("config"),
            List.of("core"));

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/io/rowcast/testkit/"))
            .importPackages("io.rowcast");

    private static final Pattern DEPENDENCY =
            Pattern.compile("<dependency>\\s*<groupId>io\\.rowcast</groupId>\\s*<artifactId>rowcast-(\\w+)<");

    static Stream<String> modules() {
        return ROWS.stream().flatMap(List::stream);
    }

    private static String[] packages(Stream<String> modules) {
        return modules.map(module -> "io.rowcast." + module + "..").toArray(String[]::new);
    }

    @ParameterizedTest
    @MethodSource("modules")
    void moduleIsUsedOnlyFromAbove(String module) {
        Stream<String> above =
                ROWS.stream().takeWhile(row -> !row.contains(module)).flatMap(List::stream);

        classes()
                .that()
                .resideInAnyPackage(packages(Stream.of(module)))
                .should()
                .onlyHaveDependentClassesThat()
                .resideInAnyPackage(packages(Stream.concat(above, Stream.of(module))))
                .allowEmptyShould(module.equals("embed"))
                .check(PRODUCT);
    }

    /** The program does not hold the Java API's classes, so for that module this is the only check. */
    @ParameterizedTest
    @MethodSource("modules")
    void moduleDependsOnlyOnThoseBelow(String module) throws IOException {
        Stream<String> below =
                ROWS.stream().dropWhile(row -> !row.contains(module)).skip(1).flatMap(List::stream);
        List<String> used = DEPENDENCY
                .matcher(Files.readString(Path.of("..", module, "pom.xml")))
                .results()
                .map(found -> found.group(1))
                .filter(name -> !name.equals("testkit"))
                .toList();

        assertThat(below).containsAll(used);
        assertThat(used.isEmpty()).isEqualTo(module.equals("core"));
    }

    /** The parent gives it to tests alone, which overrides the test kit's own scope, so no test would miss it. */
    @ParameterizedTest
    @ValueSource(strings = {"bench", "soak"})
    void programThatRunsTheTestKitHasItsAssertions(String module) throws IOException {
        assertThat(Files.readString(Path.of("..", module, "pom.xml")))
                .containsPattern("<artifactId>assertj-core</artifactId>\\s*<scope>compile</scope>");
    }

    @Test
    void everyClassBelongsToAModuleOfKnownRank() {
        classes().should().resideInAnyPackage(packages(modules())).check(PRODUCT);
    }
}
