package io.rowcast.transform;

/** What becomes of a target row when its source row goes. */
enum Removal {
    DELETE,
    /** The delete rules are written to it. */
    MARK,
    /** The mapping's own columns become NULL. */
    CLEAR,
    /** It is cleared, and deleted once no mapping has a part in it. */
    RELEASE,
    /** What the source row added is taken back. */
    SUBTRACT,
    IGNORE
}
