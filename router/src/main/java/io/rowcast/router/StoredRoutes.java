package io.rowcast.router;

import io.rowcast.core.StreamId;
import io.rowcast.store.Backlog;
import io.rowcast.store.RouteFile;
import io.rowcast.store.StatePlace;
import java.util.Optional;
import java.util.OptionalLong;

/** What a pipe's router keeps in the state, whether or not it is open. Any process may ask; only the node's may change it. */
public record StoredRoutes(StatePlace state, String pipe, String sourceLink) {
    public static StoredRoutes of(StatePlace state, StreamId stream) {
        return new StoredRoutes(state, stream.pipe(), stream.source());
    }

    /** The bytes of changes that the parts hold. */
    public long bytesHeld() {
        return bytesAfter(-1);
    }

    public long bytesAfter(long batch) {
        return RouteFile.bytesAfter(state, pipe, sourceLink, batch);
    }

    /** The last batch that is routed. Empty if the router has no file, or has never been built. */
    public OptionalLong cursor() {
        return RouteFile.head(state, pipe, sourceLink).stream()
                .filter(head -> !head.epoch().isEmpty())
                .mapToLong(RouteFile.Head::cursor)
                .findFirst();
    }

    /** The routed batches after this one that hold something for the id. Empty if the router has no file. */
    public Optional<Backlog> backlog(String externalId, long after) {
        return RouteFile.backlog(state, pipe, sourceLink, externalId, after);
    }

    /** {@link PipeRouter#purge} and {@link PipeRouter#reclaim}. The router must not be open. */
    public void reclaim(long upTo) {
        RouteFile.reclaim(state, pipe, sourceLink, upTo);
    }

    /** The router must not be open. */
    public void delete() {
        RouteFile.delete(state, pipe, sourceLink);
    }
}
