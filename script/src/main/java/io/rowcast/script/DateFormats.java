package io.rowcast.script;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes and reads dates by SQL's templates, such as {@code DD.MM.YYYY HH24:MI}. Names are English. */
final class DateFormats {
    private static final Map<String, String> FIELDS = Map.ofEntries(
            Map.entry("YYYY", "uuuu"),
            Map.entry("YY", "uu"),
            Map.entry("MONTH", "MMMM"),
            Map.entry("MON", "MMM"),
            Map.entry("MM", "MM"),
            Map.entry("DAY", "EEEE"),
            Map.entry("DY", "EEE"),
            Map.entry("DD", "dd"),
            Map.entry("HH24", "HH"),
            Map.entry("HH12", "hh"),
            Map.entry("AM", "a"),
            Map.entry("MI", "mm"),
            Map.entry("SS", "ss"),
            Map.entry("MS", "SSS"),
            Map.entry("US", "SSSSSS"));
    private static final Pattern PART = Pattern.compile(
            "(?i)\"(?<quoted>[^\"]*+)\"|(?<field>YYYY|YY|MONTH|MON|MM|DAY|DY|DD|HH24|HH12|AM|MI|SS|MS|US)|(?<stray>[a-z])|(?s:.)");

    private DateFormats() {}

    static void addTo(Functions all) {
        define(
                all,
                "to_char format_date",
                TextType.UNLIMITED,
                (format, given) -> format.format(
                        DateFunctions.temporal(given.get(0)) instanceof LocalTime time
                                ? time
                                : DateFunctions.wall(given.get(0))));
        define(all, "to_date parse_date", TemporalType.DATE, (format, given) -> LocalDate.parse(given.text(0), format));
        define(all, "to_timestamp parse_timestamp", TemporalType.TIMESTAMP, (format, given) -> {
            TemporalAccessor parsed = format.parse(given.text(0));
            boolean timed = parsed.isSupported(ChronoField.MINUTE_OF_HOUR);
            return LocalDate.from(parsed).atTime(timed ? LocalTime.from(parsed) : LocalTime.MIDNIGHT);
        });
    }

    private static void define(
            Functions all,
            String names,
            ColumnType type,
            BiFunction<DateTimeFormatter, Functions.Arguments, Object> body) {
        all.define(names, 2, 2, terms -> {
            DateTimeFormatter format = format(terms.get(1).requireLiteral("a date template"));
            return Functions.strict(type, terms, given -> body.apply(format, given));
        });
    }

    private static DateTimeFormatter format(String template) {
        DateTimeFormatterBuilder format = new DateTimeFormatterBuilder().parseCaseInsensitive();
        for (Matcher part = PART.matcher(template); part.find(); ) {
            if (part.group("stray") != null) {
                throw new ScriptException(
                        "has a date template with an unknown field at `" + template.substring(part.start()) + "`",
                        "use " + String.join(", ", new TreeSet<>(FIELDS.keySet()))
                                + ", and put other letters in double quotes");
            } else if (part.group("field") != null) {
                format.appendPattern(requireNonNull(FIELDS.get(part.group().toUpperCase(Locale.ROOT))));
            } else {
                format.appendLiteral(Objects.requireNonNullElse(part.group("quoted"), part.group()));
            }
        }
        return format.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
    }
}
