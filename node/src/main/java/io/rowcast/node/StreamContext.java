package io.rowcast.node;

import io.rowcast.core.StreamId;
import io.rowcast.loader.Limits;
import io.rowcast.store.Streams;

/** What one stream works with, for as long as the node runs. */
record StreamContext(
        StreamId id,
        Planner planner,
        Links links,
        SourceRunner source,
        Streams streams,
        Control control,
        Limits limits,
        LoadListener listener) {}
