package io.rowcast.transform;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;
import io.rowcast.script.CommonType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The definitions that a plan's columns should have in a table created for it.
 *
 * @param queryTypes gives the type of a query's result
 */
record WantedColumns(Plan plan, Function<RowQuery, Optional<ColumnType>> queryTypes) {
    /** An unlimited decimal, except that SQLite would keep one as text, which it cannot add to. */
    private static final ColumnType ANY_NUMBER = new DynamicType(DynamicType.Affinity.NUMERIC, DecimalType.UNLIMITED);

    /** With {@code alone}, every row of the table is one source row of this mapping, so the source's rules hold. */
    Column of(PlannedColumn planned, boolean inKey, boolean alone) {
        Set<Value> values = new HashSet<>(planned.values().values());
        Value only = values.size() == 1 ? values.iterator().next() : null;
        boolean exact = planned.fitting().isExact();
        if (planned.fitting().type() != null || !(only instanceof Value.Copied copied)) {
            boolean required = alone
                    && exact
                    && planned.standsFor().filter(source -> !source.nullable()).isPresent();
            ColumnType type = type(planned);
            String declared = type instanceof OpaqueType opaque ? opaque.name() : "";
            return new Column(planned.name(), type, declared, !inKey && !required, Column.Origin.PLAIN, null);
        }
        Column source = copied.column();
        boolean alwaysWritten = alone && planned.repeatable().isPresent();
        boolean keepsOrigin = alwaysWritten
                && (source.origin() == Column.Origin.PLAIN || plan.generated().isEmpty())
                && (source.origin() != Column.Origin.COMPUTED
                        || (plan.keepsEveryName() && source.name().equals(planned.name())));
        return new Column(
                planned.name(),
                source.type(),
                source.declared(),
                !inKey && (source.nullable() || !alwaysWritten || !exact),
                keepsOrigin ? source.origin() : Column.Origin.PLAIN,
                keepsOrigin ? source.expression() : null);
    }

    static Column generated(ColumnSettings settings) {
        ColumnType type = Objects.requireNonNullElse(settings.fitting().type(), new IntegerType(Long.SIZE));
        return new Column(settings.name(), type, "", false, Column.Origin.COUNTER, null);
    }

    /** One column for what two mappings write. */
    static Column common(Column one, Column other) {
        return one.type().equals(other.type())
                ? one
                : Column.of(
                        one.name(), requireNonNull(CommonType.of(List.of(one.type(), other.type()))), one.nullable());
    }

    private ColumnType type(PlannedColumn planned) {
        List<@Nullable ColumnType> types = new ArrayList<>();
        planned.values().values().forEach(value -> addTypes(value, types));
        if (planned.fitting().type() != null) {
            return planned.fitting().type();
        } else if (planned.values().values().stream().allMatch(Value.Hashed.class::isInstance)) {
            return Hasher.WHOLE;
        } else if (planned.adds()) {
            // A sum outgrows its terms.
            return CommonType.of(types) instanceof IntegerType ? new IntegerType(Long.SIZE) : ANY_NUMBER;
        }
        return Objects.requireNonNullElse(CommonType.of(types), TextType.UNLIMITED);
    }

    /** Adds null for a value that is always NULL. */
    private void addTypes(Value value, List<@Nullable ColumnType> types) {
        if (value instanceof Value.Copied copied) {
            types.add(copied.column().type());
        } else if (value instanceof Value.Old old) {
            addTypes(old.from(), types);
        } else if (value instanceof Value.IfChanged changed) {
            addTypes(changed.from(), types);
        } else if (value instanceof Value.Added added) {
            addTypes(added.from(), types);
        } else if (value instanceof Value.Scripted scripted) {
            types.add(scripted.script().type().orElse(null));
        } else if (value instanceof Value.Fixed fixed) {
            types.add(typeOfConstant(fixed.value()));
        } else if (value instanceof Value.Mapped mapped) {
            Rule.Constant otherwise = mapped.map().otherwise();
            mapped.map().values().values().forEach(each -> types.add(typeOfConstant(each.value())));
            types.add(otherwise == null ? mapped.from().column().type() : typeOfConstant(otherwise.value()));
        } else if (value instanceof Value.LookedUp lookedUp) {
            types.add(queryTypes.apply(lookedUp.query()).orElse(TextType.UNLIMITED));
            types.add(typeOfConstant(lookedUp.otherwise().value()));
        } else if (value instanceof Value.Queried queried) {
            types.add(queryTypes.apply(queried.query()).orElse(TextType.UNLIMITED));
        } else if (value instanceof Value.Labelled labelled) {
            labelled.labels().forEach(label -> types.add(typeOfConstant(label)));
        } else if (value instanceof Value.ColumnValue) {
            plan.columnsToRows().forEach(from -> addTypes(from, types));
        } else {
            types.add(value instanceof Value.Named named ? typeOfVariable(named.variable()) : Hasher.WHOLE);
        }
    }

    private static @Nullable ColumnType typeOfVariable(Variable variable) {
        return switch (variable) {
            case SYSTEM_DATE -> TemporalType.DATE;
            case SYSTEM_TIMESTAMP, BATCH_START_TIME -> TemporalType.INSTANT;
            case SYSTEM_TIMESTAMP_UTC -> TemporalType.TIMESTAMP;
            case BATCH_ID -> new IntegerType(Long.SIZE);
            case NULL -> null;
            default -> TextType.UNLIMITED;
        };
    }

    private static @Nullable ColumnType typeOfConstant(@Nullable Object constant) {
        if (constant instanceof Boolean) {
            return new BooleanType();
        } else if (constant instanceof Long) {
            return new IntegerType(Long.SIZE);
        } else if (constant instanceof BigDecimal) {
            return DecimalType.UNLIMITED;
        }
        return constant == null ? null : TextType.UNLIMITED;
    }
}
