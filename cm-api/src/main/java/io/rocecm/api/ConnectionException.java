package io.rocecm.api;

import java.io.IOException;

/**
 * A connection was not made. It is the cause of the {@code ExecutionException} or {@code CompletionException} from the
 * future of {@code connect} or {@code accept}. Branch on {@link #reason()}; the message is for people and may change.
 * Only the message survives serialization.
 */
public final class ConnectionException extends IOException {
    private static final long serialVersionUID = 1;

    private final transient Ending ending;

    public ConnectionException(Ending ending) {
        super(ending.text());
        this.ending = ending;
    }

    public ConnectionException(EndReason reason, String text) {
        this(Ending.of(reason, text));
    }

    public EndReason reason() {
        return ending.reason();
    }

    public Ending ending() {
        return ending;
    }
}
