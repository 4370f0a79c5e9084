package io.rocecm.api;

import java.util.OptionalInt;

/**
 * How an attempt or a connection ended. Immutable.
 *
 * @param reason what a program should branch on
 * @param text one line for people, which names the cause; its wording may change
 * @param rejectReason the code of the RoCE REJ with which the peer or we refused; empty if we only withdrew
 * @param privateData what came with a rejection, on RoCE filled with zeros if the peer sent it; otherwise empty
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
