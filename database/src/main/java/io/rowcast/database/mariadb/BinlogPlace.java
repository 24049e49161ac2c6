package io.rowcast.database.mariadb;

import java.util.regex.Pattern;

/** A place between two events of a binlog. */
record BinlogPlace(String file, long offset) {
    private static final Pattern NUMBERED = Pattern.compile("(?s).*\\.\\d{1,18}");

    /** Whether its file's name ends in a number, as all of a binlog's do. */
    boolean isNumbered() {
        return NUMBERED.matcher(file).matches();
    }

    boolean isAfter(BinlogPlace other) {
        return file.equals(other.file) ? offset > other.offset : number() > other.number();
    }

    BinlogPlace orLater(BinlogPlace other) {
        return other.isAfter(this) ? other : this;
    }

    private long number() {
        return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
    }

    @Override
    public String toString() {
        return file + ":" + offset;
    }
}
