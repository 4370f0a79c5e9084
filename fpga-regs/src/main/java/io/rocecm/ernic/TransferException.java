package io.rocecm.ernic;

import java.io.IOException;

/** An operation on a {@link DataPath} did not complete. The peer may have seen all of it, a part or nothing. */
public final class TransferException extends IOException {
    private static final long serialVersionUID = 1;

    private final Reason reason;

    /** Why it did not complete. In both cases the connection is over, or soon will be. */
    public enum Reason {
        /** The device completed it with an error. */
        FAILED,
        /** The connection ended first. */
        FLUSHED
    }

    TransferException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
