package io.rocecm.api;

import java.util.OptionalInt;

/**
 * How an attempt or a connection ended.
 *
 * @param text one line for people, which names the cause
 * @param rejectReason the reason code of the RoCE REJ that was received or sent, if there was one
 * @param privateData what came with a rejection
 */
public record Ending(EndReason reason, String text, OptionalInt rejectReason, PrivateData privateData) {
    /** An ending without a rejection. */
    public static Ending of(EndReason reason, String text) {
        return new Ending(reason, text, OptionalInt.empty(), PrivateData.EMPTY);
    }

    @Override
    public String toString() {
        return text;
    }
}
