package io.rowcast.capture;

import io.rowcast.core.Capture;
import io.rowcast.database.CaptureMethod;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.NoCapture;
import io.rowcast.store.Journal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Whatever captures a source, in any way and for any state folder, held open so that it can be removed. */
public final class Installed implements AutoCloseable {
    private final Source source;
    private final Map<Capture, ChangeLog> logs = new EnumMap<>(Capture.class);

    private Installed(Source source) {
        this.source = source;
    }

    /** Fails if another process is capturing the source, or a newer Rowcast has. */
    public static Installed open(Source source) {
        Installed installed = new Installed(source);
        try {
            for (Capture capture : Capture.values()) {
                CaptureMethod method = source.method(capture);
                if (!(method instanceof NoCapture)) {
                    ChangeLog log = method.open();
                    installed.logs.put(capture, log);
                    log.epoch();
                }
            }
            return installed;
        } catch (RuntimeException failure) {
            installed.close();
            throw failure;
        }
    }

    /** Stops capturing every table of a journal but those that have these ids. */
    public void retainOnly(Journal journal, Set<Long> tableIds) {
        journal.source()
                .map(known -> logs.get(known.capture()))
                .ifPresent(log -> CapturedTables.retainOnly(log, journal, tableIds));
    }

    /** Gives what was {@link CaptureMethod#installed}. */
    public List<String> remove() {
        List<String> removed = new ArrayList<>();
        logs.forEach((capture, log) -> {
            if (log.epoch().isPresent()) {
                removed.add(source.method(capture).installed());
            }
            log.uninstall();
        });
        return removed;
    }

    @Override
    public void close() {
        logs.values().forEach(ChangeLog::close);
    }
}
