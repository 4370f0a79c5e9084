package io.rocecm.testkit.sim;

import io.rocecm.api.QueuePairPort;
import io.rocecm.codec.frame.Frame;

/** Defects that tests plant around the product, to show that the checks can fail. */
interface Sabotage {
    Sabotage NONE = new Sabotage() {};

    default Frame frame(Frame sent) {
        return sent;
    }

    /** How many bytes of an append reach the disk. */
    default int journalBytes(int appended) {
        return appended;
    }

    /** A driver that has been tampered with need not be able to adopt. */
    default boolean allowsJournals() {
        return equals(NONE);
    }

    default QueuePairPort driver(QueuePairPort real) {
        return real;
    }
}
