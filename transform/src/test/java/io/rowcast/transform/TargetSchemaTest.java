package io.rowcast.transform;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TargetSchemaTest extends Fixture {
    private static final Table VISIT = new Table(
            TableName.of("visit"),
            "postgresql",
            List.of(
                    Column.of("id", INT, false),
                    Column.of("customer_id", INT, false),
                    new Column("twice", INT, "integer", true, Column.Origin.COMPUTED, "id * 2")),
            List.of("id"),
            List.of(),
            List.of(reference("visit_customer", "visit", "customer_id", "customer", "id")));

    @Test
    void aPlainCopyWantsTheSourceTables() {
        assertThat(wanted("", "")).containsExactly(CUSTOMER, VISIT);
    }

    @Test
    void inventedColumnsGetTheTypesOfTheirRules() {
        Table patient = wanted(PATIENT, "").get(0);

        assertThat(patient.primaryKey()).containsExactly("id");
        assertThat(patient.columns())
                .containsExactly(
                        CUSTOMER.column("id"),
                        CUSTOMER.column("first_name"),
                        Column.of("full_name", TextType.UNLIMITED, true),
                        Column.of("created_at", TemporalType.INSTANT, true),
                        Column.of("last_updated", TemporalType.INSTANT, true),
                        Column.of("active", new BooleanType(), true));
    }

    @Test
    void indexesAndReferencesFollowTheNewNames() {
        List<Table> tables = wanted(
                "{table: patient, columns: {number: id, mail: email}}",
                "{table: stay, other_columns: copy, columns: {patient: customer_id}}");

        assertThat(tables.get(0).indexes()).containsExactly(new Index("patient_email", true, List.of("mail"), null));
        assertThat(tables.get(1).foreignKeys())
                .containsExactly(reference("stay_customer", "stay", "patient", "patient", "number"));
        assertThat(tables.get(1).column("twice"))
                .isEqualTo(new Column("twice", INT, "integer", true, Column.Origin.PLAIN, null));
    }

    @Test
    void whatKeptRowsWouldViolateIsLeftOut() {
        List<Table> keptParents = wanted("on_delete: ignore", "");

        assertThat(keptParents.get(0).indexes()).extracting(Index::name).containsExactly("lowered");
        assertThat(keptParents.get(1).foreignKeys()).hasSize(1);
        assertThat(wanted("", "on_delete: ignore").get(1).foreignKeys()).isEmpty();
    }

    @Test
    void aReferenceNeedsItsParentsKey() {
        assertThat(wanted("columns: {id: {script: id + 1, key: true}}", "")
                        .get(1)
                        .foreignKeys())
                .isEmpty();
        assertThat(wanted(mappings(VISIT, "")).get(0).foreignKeys()).isEmpty();
    }

    @Test
    void theFormerKeyStaysUniqueUnderAnother() {
        Table table = wanted(mappings(CUSTOMER, "crm.people", "EMAIL")).get(0);

        assertThat(table.name()).isEqualTo(new TableName("crm", "people"));
        assertThat(table.primaryKey()).containsExactly("email");
        assertThat(table.column("email").nullable()).isFalse();
        assertThat(table.indexes()).contains(new Index("people_id_unique", true, List.of("id"), null));
    }

    @Test
    void aKeyThatAddsToTheSourcesLeavesNoIndexBehind() {
        Table contact = wanted("columns: {id: {copy: id, key: true}, kind: {const: email, key: true}}", "")
                .get(0);

        assertThat(contact.primaryKey()).containsExactly("id", "kind");
        assertThat(contact.indexes()).isEmpty();
    }

    @Test
    void twoMappingsWantOneTableWithTheColumnsOfBoth() {
        List<Table> tables = wanted("both", "both");

        assertThat(tables).hasSize(1);
        assertThat(tables.get(0).columnNames())
                .containsExactly("id", "first_name", "last_name", "email", "customer_id", "twice");
        assertThat(tables.get(0).columns())
                .filteredOn(column -> !column.nullable())
                .extracting(Column::name)
                .containsExactly("id");
    }

    @Test
    void aReferenceHoldsWhenBothEndsAreHashed() {
        String parent = "columns: {id: {hash: true}}";

        assertThat(wanted(parent, "columns: {id: id, customer_id: {hash: true}}")
                        .get(1)
                        .foreignKeys())
                .isEqualTo(VISIT.foreignKeys());
        assertThat(wanted(parent, "").get(1).foreignKeys()).isEmpty();
    }

    @Test
    void anOriginJoinsUniqueIndexesAndReferences() {
        List<Mapping> customers = entry(CUSTOMER, "origin_column: store");
        List<Table> tables = wanted(both(customers, entry(VISIT, "origin_column: site")));
        ForeignKey reference = tables.get(1).foreignKeys().get(0);

        assertThat(tables.get(0).indexes())
                .contains(new Index("customer_email", true, List.of("store", "email"), null));
        assertThat(reference.columns()).containsExactly("site", "customer_id");
        assertThat(reference.parentColumns()).containsExactly("store", "id");
        assertThat(wanted(both(customers, mappings(VISIT, ""))).get(1).foreignKeys())
                .isEmpty();
    }

    private List<Table> wanted(String customerInto, String visitInto) {
        List<Mapping> all = new ArrayList<>(mappings(CUSTOMER, customerInto));
        all.addAll(mappings(VISIT, visitInto));
        return wanted(all);
    }

    private static ForeignKey reference(String name, String child, String column, String parent, String parentColumn) {
        return new ForeignKey(
                name,
                TableName.of(child),
                List.of(column),
                TableName.of(parent),
                List.of(parentColumn),
                ForeignKey.Action.CASCADE,
                ForeignKey.Action.NO_ACTION,
                ForeignKey.Timing.IMMEDIATE);
    }
}
