package io.rowcast.config;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ScalarEvent;

/** Jackson's parser, opened up: its tokens alone lose a scalar's anchor, its quoting and its spelling. */
final class EventParser extends YAMLParser {
    private EventParser(IOContext context, Reader reader) {
        super(context, 0, 0, null, null, reader);
    }

    static EventParser of(String text) throws IOException {
        YAMLFactory factory = new YAMLFactory() {
            @Override
            protected YAMLParser _createParser(Reader reader, IOContext context) {
                return new EventParser(context, reader);
            }
        };
        return (EventParser) factory.createParser(new StringReader(text));
    }

    /** The event behind the current token. */
    Event event() {
        return _lastEvent;
    }

    int line() {
        return _lastEvent == null ? 1 : _lastEvent.getStartMark().getLine() + 1;
    }

    @Override
    protected JsonToken _decodeScalar(ScalarEvent scalar) {
        return JsonToken.VALUE_STRING;
    }
}
