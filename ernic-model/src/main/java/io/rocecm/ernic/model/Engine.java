package io.rocecm.ernic.model;

import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.map.Registers;

/** Moves the packets of one kind of queue pair, given only its registers. Called with the chip's lock held. */
interface Engine {
    /** Software has set or cleared the enable bit, so the queue pair starts afresh. */
    void switched(Registers queuePair);

    /** Software has written SQPI or RQCI, a stall has ended, or the queue pair was made fatal. */
    void doorbell(Registers queuePair);

    /** A frame for this queue pair has passed the drop rules. */
    void received(Registers queuePair, Frame frame);

    /** Whether all that software has posted is complete. */
    boolean isDrained(Registers queuePair);
}
