package io.rowcast.core.type;

/** A value that a type cannot hold exactly. The message gives the reason and never the value. */
public final class InvalidValueException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InvalidValueException(String reason) {
        super(reason, null, false, false);
    }

    static InvalidValueException notA(String wanted, Object value) {
        return new InvalidValueException(Values.kindOf(value) + " that is not " + wanted);
    }
}
